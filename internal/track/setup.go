package track

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/state/graph"
)

// A setupState lists the objects and the functions that a world had when its Setup
// ended. Two worlds with the same sum list them in the same order, so a save can
// refer to them by number. It keeps them alive, and never changes.
type setupState struct {
	// sum covers the first image, and the names of its functions.
	sum uint64

	objectSet

	// functionAt and functionByID give indexes of functions.
	functions    []savedFunction
	functionAt   map[unsafe.Pointer]int
	functionByID map[uint64]int

	times knownTimes
}

// An objectSet has the objects that a scan found, one for each block of its image.
type objectSet struct {
	objects []setupObject

	// byAddress has the objects that a load may fill, apart from maps.
	byAddress []item
	maps      map[unsafe.Pointer]int
}

// A setupObject is a map, or memory with its spare capacity. The zero value is
// for a block that no load may fill.
type setupObject struct {
	run
	identity unsafe.Pointer
}

// objects returns those of the latest scan.
func (sc *scanner) objects() objectSet {
	s := objectSet{objects: make([]setupObject, len(sc.blocks)), maps: map[unsafe.Pointer]int{}}
	for block, index := range sc.blocks {
		sp := &sc.spans[index]
		if (sp.role == graph.Memory && !sp.isFiltered) || sp.role == graph.Entries {
			s.objects[block] = setupObject{sp.run, sp.identity}
		}
		if sp.role == graph.Entries {
			s.maps[sp.identity] = block
		}
	}
	for _, it := range sc.byAddress {
		if sp := &sc.spans[it.index]; sp.host == it.index && !sp.isFiltered {
			s.byAddress = append(s.byAddress, item{it.key, sp.block})
		}
	}
	return s
}

// locate returns the index of the object in which another lies, and its offset in the image of that.
func (s *objectSet) locate(inner setupObject) (index, offset int, ok bool) {
	if inner.shape.mapType != nil {
		index, ok = s.maps[inner.identity]
		return index, 0, ok
	}
	i := lastAtOrBefore(s.byAddress, uintptr(inner.identity))
	if i < 0 {
		return 0, 0, false
	}
	index = int(s.byAddress[i].index)
	offset, ok = s.objects[index].offsetOf(inner)
	return index, offset, ok
}

// offsetOf returns where in an object's image some memory lies, which starts at or after the object.
func (o setupObject) offsetOf(inner setupObject) (offset int, ok bool) {
	distance := uintptr(inner.identity) - uintptr(o.identity)
	switch {
	case distance >= uintptr(o.size().memory):
		return 0, false
	case distance == 0 && inner.shape == o.shape && inner.count <= o.count:
		return 0, true
	}
	found, ok := o.find(inner.run, int(distance), inMemory)
	return found.image, ok
}

// describeSetup takes what the latest scan found as the work of Setup.
func (sc *scanner) describeSetup() *setupState {
	s := &setupState{sum: sc.functionsSum, objectSet: sc.objects(), functionAt: map[unsafe.Pointer]int{}, functionByID: map[uint64]int{}}
	for _, part := range sc.image {
		s.sum = xxh3.HashSeed(part, s.sum)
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
	if header.len == 0 || elem.size.memory == 0 || (header.cap == header.len && !o.appendOnly) {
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
