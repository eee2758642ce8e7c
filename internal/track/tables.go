package track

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

	// family is that of the first world to have the object, and isShared is set once another has had it.
	family   family
	isShared bool
}

func (r setupRecord) isGone() bool { return r.isOnHeap && r.alive.Value() == nil }

var setups struct {
	sync.Mutex
	byAddress map[uintptr]setupRecord
	families  family

	// sweepAt is the number of records at which to drop those of objects that are gone.
	sweepAt int
}

// extent returns the bytes of an object. A map counts as its first.
func (o setupObject) extent() uintptr {
	if o.shape.mapType != nil {
		return 1
	}
	return uintptr(o.size().memory)
}

// recordSetup gives the tracker its family, and remembers the objects of its Setup.
func (t *Tracker) recordSetup() {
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
	t.family = setups.families
	for _, root := range t.pointers {
		if r, ok := setups.byAddress[uintptr(root)]; ok && !r.isGone() {
			t.family = r.family
		}
	}
	for _, object := range t.setup.objects {
		if object.shape != nil {
			t.recordObject(object)
		}
	}
}

func (t *Tracker) recordObject(object setupObject) {
	r, ok := setups.byAddress[uintptr(object.identity)]
	if !ok || r.isGone() {
		r = setupRecord{family: t.family, isOnHeap: linked.IsOnHeap(object.identity)}
		if r.isOnHeap {
			r.alive = weak.Make((*byte)(object.identity))
		}
	}
	r.size = max(r.size, object.extent())
	r.isShared = r.isShared || r.family != t.family
	setups.byAddress[uintptr(object.identity)] = r
}

// sharedObjects returns the identities of Setup's objects of which a world of another family has had any part.
func (t *Tracker) sharedObjects() map[unsafe.Pointer]bool {
	shared := map[unsafe.Pointer]bool{}
	if t.isAlone {
		return shared
	}
	setups.Lock()
	defer setups.Unlock()
	for identity := range t.setup.maps {
		shared[identity] = setups.byAddress[uintptr(identity)].isShared
	}
	for start, r := range setups.byAddress {
		if r.family == t.family && !r.isShared {
			continue
		}
		for i := t.setup.lastAtOrBefore(start + r.size - 1); i >= 0; i-- {
			object := t.setup.objects[t.setup.byAddress[i].index]
			if uintptr(object.identity)+object.extent() <= start || r.isGone() {
				break
			}
			shared[object.identity] = true
		}
	}
	return shared
}
