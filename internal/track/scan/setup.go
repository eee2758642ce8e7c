package scan

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// A setupState lists the objects and the functions that a world had when its Setup
// ended. Two worlds with the same sum list them in the same order, so a save can
// refer to them by number. It keeps them alive, and never changes.
type setupState struct {
	// Sum covers the first image, and the names of its functions.
	Sum uint64

	objectSet

	// FunctionAt and FunctionByID give indexes of functions.
	Functions    []SavedFunction
	functionAt   map[unsafe.Pointer]int
	FunctionByID map[uint64]int

	Times KnownTimes
}

// An objectSet has the objects that a scan found, one for each block of its image.
type objectSet struct {
	Objects []Object

	// byAddress has the objects that a load may fill, apart from maps.
	byAddress []Item
	maps      map[unsafe.Pointer]int
}

// A Object is a map, or memory with its spare capacity. The zero value is
// for a block that no load may fill.
type Object struct {
	shape.Run
	Identity unsafe.Pointer
}

// objects returns the objects that the latest scan has found.
func (sc *scanner) objects() objectSet {
	s := objectSet{Objects: make([]Object, len(sc.Blocks)), maps: map[unsafe.Pointer]int{}}
	for block, index := range sc.Blocks {
		sp := &sc.Spans[index]
		if (sp.Role == graph.Memory && !sp.IsFiltered) || sp.Role == graph.Entries {
			s.Objects[block] = Object{sp.Run, sp.Identity}
		}
		if sp.Role == graph.Entries {
			s.maps[sp.Identity] = block
		}
	}
	for _, it := range sc.byAddress {
		if sp := &sc.Spans[it.Index]; sp.Host == it.Index && !sp.IsFiltered {
			s.byAddress = append(s.byAddress, Item{it.Key, sp.block})
		}
	}
	return s
}

// Locate returns the index of the object in which another lies, and its offset in the image of that.
func (s *objectSet) Locate(inner Object) (index, offset int, ok bool) {
	if inner.Shape.MapType != nil {
		index, ok = s.maps[inner.Identity]
		return index, 0, ok
	}
	i := lastAtOrBefore(s.byAddress, uintptr(inner.Identity))
	if i < 0 {
		return 0, 0, false
	}
	index = int(s.byAddress[i].Index)
	offset, ok = s.Objects[index].offsetOf(inner)
	return index, offset, ok
}

// offsetOf returns where in an object's image some memory lies, which starts at or after the object.
func (o Object) offsetOf(inner Object) (offset int, ok bool) {
	distance := uintptr(inner.Identity) - uintptr(o.Identity)
	switch {
	case distance >= uintptr(o.Size().Memory):
		return 0, false
	case distance == 0 && inner.Shape == o.Shape && inner.Count <= o.Count:
		return 0, true
	}
	found, ok := o.Find(inner.Run, int(distance), shape.InMemory)
	return found.Image, ok
}

// describeSetup takes what the latest scan found as the work of Setup.
func (sc *scanner) describeSetup() *setupState {
	s := &setupState{Sum: sc.functionsSum, objectSet: sc.objects(), functionAt: map[unsafe.Pointer]int{}, FunctionByID: map[uint64]int{}}
	for _, part := range sc.Image {
		s.Sum = xxh3.HashSeed(part, s.Sum)
	}
	var copies shape.Arena
	sc.EachHint(func(sp *Span, o *shape.Op, slot unsafe.Pointer) {
		switch o.Kind {
		case shape.OpSlice:
			s.addCapacity(o, (*shape.SliceHeader)(slot))
		case shape.OpFunction:
			s.addFunction(saveFunction(o.Shape, slot, &copies), sp.Role == graph.Memory)
		default:
			s.Times.Add(o.Shape.Codec, slot)
		}
	})
	s.byAddress = slices.DeleteFunc(s.byAddress, func(it Item) bool { return s.Objects[it.Index].Shape == nil })
	return s
}

// addCapacity extends the object that a slice leads to by the slice's spare capacity.
func (s *setupState) addCapacity(o *shape.Op, header *shape.SliceHeader) {
	elem := o.Shape.Elem
	if header.Len == 0 || elem.Size.Memory == 0 || (header.Cap == header.Len && !o.AppendOnly) {
		return
	}
	i := s.lastAtOrBefore(uintptr(header.Data))
	if i < 0 {
		return
	}
	object := &s.Objects[s.byAddress[i].Index]
	switch {
	case object.Shape == nil || uintptr(header.Data)-uintptr(object.Identity) >= uintptr(object.Size().Memory):
		// The slice leads to a constant, or to a list of which the image has a filtered copy.
	case o.AppendOnly:
		*object = Object{}
	case object.Shape == elem:
		first := int(uintptr(header.Data)-uintptr(object.Identity)) / elem.Size.Memory
		object.Count = max(object.Count, first+header.Cap)
	}
}

func (s *setupState) addFunction(f SavedFunction, hasSlot bool) {
	f.Value = shape.CloneFunctions(f.Value)
	if hasSlot {
		s.functionAt[f.Slot] = len(s.Functions)
	}
	if _, ok := s.FunctionByID[f.ID]; !ok {
		s.FunctionByID[f.ID] = len(s.Functions)
	}
	s.Functions = append(s.Functions, f)
}

// lastAtOrBefore returns the index in byAddress of the last object that starts at
// or before an address, or -1.
func (s *setupState) lastAtOrBefore(address uintptr) int { return lastAtOrBefore(s.byAddress, address) }

func lastAtOrBefore(items []Item, address uintptr) int {
	after, _ := slices.BinarySearchFunc(items, uint64(address)+1, func(it Item, key uint64) int { return cmp.Compare(it.Key, key) })
	return after - 1
}
