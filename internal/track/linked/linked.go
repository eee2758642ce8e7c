// Package linked finds the types and the package variables that the linker has put in this
// program. That is the only way to learn of those which another package does not export.
package linked

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// Package reflect has promised to keep these two functions for code like this. Go 1.27
// calls typelinks obsolete, and closes its successor to all but the standard library.
//
// If typelinks goes, programs fail to link; none gets a wrong list. Two users of [Types]
// can do without it: package shape can take every Skip rule for one that may name a type,
// which only slows scans, and can read the path of package main from the build information.
// But sim.TypeNames could then find only the types that an interface has held in this
// process, so a game would have to give sim.Types a value of each of the others.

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

// Members lists the fields of all the structs that the program's types lead to, as Type.Field.
func Members() (members []string) {
	seen := map[reflect.Type]bool{}
	for queue := slices.Clone(Types()); len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if seen[t] {
			continue
		}
		seen[t] = true
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			queue = append(queue, t.Elem())
		case reflect.Struct:
			owner, _, _ := strings.Cut(t.Name(), "[")
			for f := range t.Fields() {
				members, queue = append(members, owner+"."+f.Name), append(queue, f.Type)
			}
		}
	}
	return members
}
