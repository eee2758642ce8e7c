package track

import (
	"reflect"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
)

// A function is no state, because nothing can compare or store what a closure has
// captured. But it can be recognised within one world, by its address. In this
// package, a slice, a map or a pointer that holds only functions counts as one.

// These IDs stand for the lack of a function.
const (
	noFunctionID = 0
	emptyMapID   = 1
)

// functionID returns a number that stays the same while the function at an address does.
func functionID(s *shape, slot unsafe.Pointer) uint64 {
	if s.goType.Kind() == reflect.Func {
		return uint64(*(*uintptr)(slot))
	}
	return containerID(s.value(slot))
}

// containerID takes a value that is addressable.
func containerID(v reflect.Value) uint64 {
	const mixer = 0x9e3779b97f4a7c15
	var id uint64
	switch kind := v.Kind(); {
	case kind == reflect.Func:
		id = uint64(*(*uintptr)(v.Addr().UnsafePointer()))
	case kind != reflect.Array && v.IsNil():
	case kind == reflect.Pointer:
		id = (containerID(v.Elem()) + 1) * mixer
	case kind == reflect.Map && v.Len() == 0:
		id = emptyMapID
	case kind == reflect.Map:
		// Another goroutine may be adding a listener, and to range over the map then would end the program.
		id = uint64(v.Pointer())*mixer + uint64(v.Len())
	default:
		for i := range v.Len() {
			id = (id + containerID(v.Index(i)) + 1) * mixer
		}
	}
	return id
}

// A savedFunction is what one function was at some moment.
type savedFunction struct {
	shape *shape
	id    uint64

	// value is a copy of it, and slot is where it lay. One in a map or an
	// interface has no slot.
	value reflect.Value
	slot  unsafe.Pointer

	// It lay so many bytes into a run of owners, which is a block of that moment's image.
	owner         *shape
	block, offset int
}

// appendFunctions appends the functions of a span that is a block, with copies in an arena.
func (sp *span) appendFunctions(list []savedFunction, block int, copies *arena) []savedFunction {
	sp.eachHintOp(extent{}, func(o *op, offset extent) {
		if o.kind == opFunction {
			f := saveFunction(o.shape, unsafe.Add(sp.start, offset.memory), copies)
			f.owner, f.block, f.offset = sp.shape, block, offset.memory
			list = append(list, f)
		}
	})
	return list
}

func saveFunction(s *shape, slot unsafe.Pointer, copies *arena) savedFunction {
	_, values, i := copies.take(run{s, 1})
	value := values.Index(i)
	value.Set(s.value(slot))
	return savedFunction{shape: s, id: functionID(s, slot), value: value, slot: slot}
}

func (f *savedFunction) hasChanged() bool { return functionID(f.shape, f.slot) != f.id }

// restoreFunctions puts back the functions that a restore leaves alone.
func (s *Snapshot) restoreFunctions() {
	for i := range s.functions {
		if f := &s.functions[i]; f.hasChanged() {
			f.shape.value(f.slot).Set(f.value)
		}
	}
}

// changedFunctions names the functions that are no longer what they were in the snapshot.
func (s *Snapshot) changedFunctions() []Loss {
	var losses lossList
	for i := range s.functions {
		f := &s.functions[i]
		if !f.hasChanged() {
			continue
		}
		if losses.graph == nil {
			// A tracker of this process has made the image, so it is sound.
			losses.graph, _ = graph.Parse(s.Image)
		}
		losses.addFunction(f.block, f.owner, f.offset, notRolledBack)
	}
	return losses.all
}

// cloneFunctions gives a slice of functions an array of its own. It returns any other value as it is.
func cloneFunctions(v reflect.Value) reflect.Value {
	if v.Kind() != reflect.Slice {
		return v
	}
	clone := reflect.New(v.Type()).Elem()
	clone.Set(reflect.AppendSlice(clone, v))
	return clone
}
