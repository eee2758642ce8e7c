package scan

import (
	"maps"
	"sync"
	"unsafe"
	"weak"

	"github.com/laige-go/laige/internal/track/linked"
)

// Setup may point to a table that other worlds use too, and a load must not overwrite
// that. So the process remembers each object that a Setup has led to, for as long as the object
// lives. Whether the other world still runs plays no part, since only the collector knows that.

// A family is the worlds that track the same root, such as a package variable. They take
// turns, so what they share is theirs to change.
type family uint64

// A setupRecord is what the process remembers of one object.
type setupRecord struct {
	// alive leads to nothing once the object is gone. It is not set for memory outside the heap, which stays.
	alive    weak.Pointer[byte]
	isOnHeap bool
	size     uintptr

	// family is the family of the first world to have the object, and isShared is set once another has had it.
	family   family
	isShared bool
}

func (r setupRecord) isGone() bool { return r.isOnHeap && r.alive.Value() == nil }

var setups struct {
	sync.Mutex
	byAddress map[uintptr]setupRecord
	families  family

	// sweepAt is the number of records at which to drop the records of objects that are gone.
	sweepAt int
}

// extent returns the bytes of an object. A map counts as its first.
func (o Object) extent() uintptr {
	if o.Shape.MapType != nil {
		return 1
	}
	return uintptr(o.Size().Memory)
}

// RecordSetup gives the tracker its family, and remembers the objects of its Setup.
func (v *Values) RecordSetup() {
	setups.Lock()
	defer setups.Unlock()
	if len(setups.byAddress) >= setups.sweepAt {
		maps.DeleteFunc(setups.byAddress, func(_ uintptr, r setupRecord) bool { return r.isGone() })
		setups.sweepAt = 2*len(setups.byAddress) + 1024
	}
	if setups.byAddress == nil {
		setups.byAddress = map[uintptr]setupRecord{}
	}
	setups.families++
	v.family = setups.families
	for _, root := range v.Pointers {
		if r, ok := setups.byAddress[uintptr(root)]; ok && !r.isGone() {
			v.family = r.family
		}
	}
	for _, object := range v.Setup.Objects {
		if object.Shape != nil {
			v.recordObject(object)
		}
	}
}

func (v *Values) recordObject(object Object) {
	r, ok := setups.byAddress[uintptr(object.Identity)]
	if !ok || r.isGone() {
		r = setupRecord{family: v.family, isOnHeap: linked.IsOnHeap(object.Identity)}
		if r.isOnHeap {
			r.alive = weak.Make((*byte)(object.Identity))
		}
	}
	r.size = max(r.size, object.extent())
	r.isShared = r.isShared || r.family != v.family
	setups.byAddress[uintptr(object.Identity)] = r
}

// SharedObjects returns the identities of Setup's objects of which a world of another family has had any part.
func (v *Values) SharedObjects() map[unsafe.Pointer]bool {
	shared := map[unsafe.Pointer]bool{}
	if v.isAlone {
		return shared
	}
	setups.Lock()
	defer setups.Unlock()
	for identity := range v.Setup.maps {
		shared[identity] = setups.byAddress[uintptr(identity)].isShared
	}
	for start, r := range setups.byAddress {
		if r.family == v.family && !r.isShared {
			continue
		}
		for i := v.Setup.lastAtOrBefore(start + r.size - 1); i >= 0; i-- {
			object := v.Setup.Objects[v.Setup.byAddress[i].Index]
			if uintptr(object.Identity)+object.extent() <= start || r.isGone() {
				break
			}
			shared[object.Identity] = true
		}
	}
	return shared
}
