// Package linked finds the types and the package variables that the linker has put in this
// program. That is the only way to learn of those which another package does not export.
package linked

import (
	"reflect"
	"sync"
	"unsafe"
)

// Package reflect has promised to keep these two functions for code like this.

//go:linkname typelinks reflect.typelinks
func typelinks() (sections []unsafe.Pointer, offsets [][]int32)

//go:linkname toType reflect.toType
func toType(unsafe.Pointer) reflect.Type

// Types returns the pointers, slices, maps and other unnamed types of the program,
// and the named types that its pointers lead to. Do not change the result.
var Types = sync.OnceValue(func() (types []reflect.Type) {
	sections, offsets := typelinks()
	for i, section := range sections {
		for _, offset := range offsets[i] {
			t := toType(unsafe.Add(section, offset))
			types = append(types, t)
			if t.Kind() == reflect.Pointer && t.Elem().Name() != "" {
				types = append(types, t.Elem())
			}
		}
	}
	return types
})
