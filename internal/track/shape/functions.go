package shape

import (
	"reflect"
	"slices"
	"unsafe"
)

// A function is no state, because nothing can compare or store what a closure has
// captured. But it can be recognised within one world, by its address. Here,
// a slice, a map or a pointer that holds only functions counts as one.

// These IDs stand for the lack of a function.
const (
	NoFunctionID = 0
	EmptyMapID   = 1
)

// FunctionID returns a number that stays the same while the function at an address does.
func FunctionID(s *Shape, slot unsafe.Pointer) uint64 {
	if s.GoType.Kind() == reflect.Func {
		return uint64(*(*uintptr)(slot))
	}
	return ContainerID(s.Value(slot))
}

// ContainerID takes a value that is addressable.
func ContainerID(v reflect.Value) uint64 {
	const mixer = 0x9e3779b97f4a7c15
	var id uint64
	switch kind := v.Kind(); {
	case kind == reflect.Func:
		id = uint64(*(*uintptr)(v.Addr().UnsafePointer()))
	case kind != reflect.Array && v.IsNil():
	case kind == reflect.Pointer:
		id = (ContainerID(v.Elem()) + 1) * mixer
	case kind == reflect.Map && v.Len() == 0:
		id = EmptyMapID
	case kind == reflect.Map:
		// Another goroutine may be adding a listener, and to range over the map then would end the program.
		id = uint64(v.Pointer())*mixer + uint64(v.Len())
	default:
		for i := range v.Len() {
			id = (id + ContainerID(v.Index(i)) + 1) * mixer
		}
	}
	return id
}

// CloneFunctions gives a slice of functions an array of its own. It returns any other value as it is.
func CloneFunctions(v reflect.Value) reflect.Value {
	if v.Kind() != reflect.Slice {
		return v
	}
	clone := reflect.New(v.Type()).Elem()
	clone.Set(reflect.AppendSlice(clone, v))
	return clone
}

// holdsFunction reports whether a type is a function, or has one within the given number of levels of lists and structs.
func holdsFunction(t reflect.Type, levels int) bool {
	switch kind := t.Kind(); {
	case kind == reflect.Func || levels == 0:
		return kind == reflect.Func
	case kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		return holdsFunction(t.Elem(), levels-1)
	case kind == reflect.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return holdsFunction(f.Type, levels-1) })
	}
	return false
}
