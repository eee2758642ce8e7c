package track

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"
	"weak"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/state/graph"
)

// A setupState lists the objects and the functions that a world had when its Setup
// ended. Two worlds with the same sum list them in the same order, so a save can
// refer to them by number. It keeps them alive, and never changes.
type setupState struct {
	// sum covers the first image, and the names of its functions.
	sum uint64

	// objects has one for each block of that image.
	objects []setupObject

	// byAddress has the objects that a load may fill, apart from maps.
	byAddress []item
	maps      map[unsafe.Pointer]int

	// functionAt and functionByID give indexes of functions.
	functions    []savedFunction
	functionAt   map[unsafe.Pointer]int
	functionByID map[uint64]int

	times knownTimes
}

// A setupObject is a map, or memory with its spare capacity. The zero value is
// for a block that no load may fill.
type setupObject struct {
	run
	identity unsafe.Pointer
}

// describeSetup takes what the latest scan found as the work of Setup.
func (sc *scanner) describeSetup() *setupState {
	s := &setupState{
		sum: sc.functionsSum, objects: make([]setupObject, len(sc.blocks)),
		maps: map[unsafe.Pointer]int{}, functionAt: map[unsafe.Pointer]int{}, functionByID: map[uint64]int{},
	}
	for _, part := range sc.image {
		s.sum = xxh3.HashSeed(part, s.sum)
	}
	for block, index := range sc.blocks {
		sp := &sc.spans[index]
		if sp.role == graph.Memory && !sp.isFiltered || sp.role == graph.Entries {
			s.objects[block] = setupObject{sp.run, sp.identity}
		}
		if sp.role == graph.Entries {
			s.maps[sp.identity] = block
		}
	}
	for _, it := range sc.byAddress {
		if sp := &sc.spans[it.index]; sp.host == it.index {
			s.byAddress = append(s.byAddress, item{it.key, sp.block})
		}
	}
	var copies arena
	sc.eachHint(func(sp *span, o *op, slot unsafe.Pointer) {
		switch o.kind {
		case opSlice:
			s.addCapacity(o, (*sliceHeader)(slot))
		case opFunction:
			s.addFunction(saveFunction(o.shape, slot, &copies), sp.role == graph.Memory)
		default:
			s.times.add(o.shape.codec, slot)
		}
	})
	s.byAddress = slices.DeleteFunc(s.byAddress, func(it item) bool { return s.objects[it.index].shape == nil })
	return s
}

// addCapacity extends the object that a slice leads to by the slice's spare capacity.
func (s *setupState) addCapacity(o *op, header *sliceHeader) {
	elem := o.shape.elem
	if header.len == 0 || elem.size.memory == 0 || header.cap == header.len && !o.appendOnly {
		return
	}
	i := s.lastAtOrBefore(uintptr(header.data))
	if i < 0 {
		return
	}
	object := &s.objects[s.byAddress[i].index]
	switch {
	case object.shape == nil || uintptr(header.data)-uintptr(object.identity) >= uintptr(object.size().memory):
		// The slice leads to a constant, or to a list of which the image has a filtered copy.
	case o.appendOnly:
		*object = setupObject{}
	case object.shape == elem:
		first := int(uintptr(header.data)-uintptr(object.identity)) / elem.size.memory
		object.count = max(object.count, first+header.cap)
	}
}

func (s *setupState) addFunction(f savedFunction, hasSlot bool) {
	f.value = cloneFunctions(f.value)
	if hasSlot {
		s.functionAt[f.slot] = len(s.functions)
	}
	if _, ok := s.functionByID[f.id]; !ok {
		s.functionByID[f.id] = len(s.functions)
	}
	s.functions = append(s.functions, f)
}

// lastAtOrBefore returns the index in byAddress of the last object that starts at
// or before an address, or -1.
func (s *setupState) lastAtOrBefore(address uintptr) int { return lastAtOrBefore(s.byAddress, address) }

func lastAtOrBefore(items []item, address uintptr) int {
	after, _ := slices.BinarySearchFunc(items, uint64(address)+1, func(it item, key uint64) int { return cmp.Compare(it.key, key) })
	return after - 1
}

// has reports whether Setup's objects include some of another world's object.
func (s *setupState) has(other setupObject) bool {
	if other.shape.mapType != nil {
		_, ok := s.maps[other.identity]
		return ok
	}
	start := uintptr(other.identity)
	i := s.lastAtOrBefore(start + uintptr(other.size().memory) - 1)
	if i < 0 {
		return false
	}
	own := s.objects[s.byAddress[i].index]
	return uintptr(own.identity)+uintptr(own.size().memory) > start
}

// recent holds the latest trackers of the process. A table that all worlds share
// is in each of them, so a few are enough to recognise it.
var recent struct {
	sync.Mutex
	trackers [8]weak.Pointer[Tracker]
	next     int
}

func (t *Tracker) addToRecent() {
	recent.Lock()
	defer recent.Unlock()
	recent.trackers[recent.next] = t.self
	recent.next = (recent.next + 1) % len(recent.trackers)
}

// AssumeAlone makes the tracker load as the only world of a process would, for a
// check that will never run its other worlds again.
func (t *Tracker) AssumeAlone() { t.isAlone = true }

// otherSetups returns those of the recent worlds that may run beside this one. A
// world that has one of the same roots is not among them, because the two take turns.
func (t *Tracker) otherSetups() []*setupState {
	if t.isAlone {
		return nil
	}
	recent.Lock()
	defer recent.Unlock()
	var others []*setupState
	for _, pointer := range recent.trackers {
		other := pointer.Value()
		if other != nil && !slices.ContainsFunc(other.pointers, func(p unsafe.Pointer) bool { return slices.Contains(t.pointers, p) }) {
			others = append(others, other.setup)
		}
	}
	return others
}
