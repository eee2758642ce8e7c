package shape

import (
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/state/layout"
)

// This file sorts Go's types into those that are tracked, left out or refused.

// numberKinds gives int and uint 64 bits on every target.
var numberKinds = map[reflect.Kind]layout.Kind{
	reflect.Bool: layout.Bool, reflect.Float32: layout.Float32, reflect.Float64: layout.Float64,
	reflect.Int8: layout.Int8, reflect.Int16: layout.Int16, reflect.Int32: layout.Int32, reflect.Int64: layout.Int64, reflect.Int: layout.Int64,
	reflect.Uint8: layout.Uint8, reflect.Uint16: layout.Uint16, reflect.Uint32: layout.Uint32, reflect.Uint64: layout.Uint64, reflect.Uint: layout.Uint64,
}

// numberKind returns 0 for a type that is no number. Our scalars are structs,
// and count as numbers.
func numberKind(t reflect.Type) layout.Kind {
	if t.Kind() == reflect.Struct && t.Size() == 4 {
		if l, err := layout.Of(t); err == nil && l.Type.Kind.IsLeaf() {
			return l.Type.Kind
		}
	}
	return numberKinds[t.Kind()]
}

// refKind returns 0 for a type that is no pointer, slice or map.
func refKind(t reflect.Type) graph.Kind {
	switch {
	case t.Kind() == reflect.Pointer || isAtomicPointer(t):
		return graph.Pointer
	case t.Kind() == reflect.Slice:
		return graph.Slice
	case t.Kind() == reflect.Map:
		return graph.Map
	}
	return 0
}

// isAtomicPointer reports whether t is an atomic.Pointer, which lies in memory as a plain one.
func isAtomicPointer(t reflect.Type) bool {
	return t.PkgPath() == "sync/atomic" && BareName(t) == "Pointer"
}

// target returns the type that a pointer or a slice leads to.
func target(t reflect.Type) reflect.Type {
	if isAtomicPointer(t) {
		// Its first field is a [0]*T.
		return t.Field(0).Type.Elem().Elem()
	}
	return t.Elem()
}

// isLeftOut reports whether a type holds no state of the game: it is a function,
// a channel, a lock or a handle of the world, or holds nothing but those.
func isLeftOut(t reflect.Type) bool {
	t = innermostType(t)
	return t.Kind() == reflect.Func || t.Kind() == reflect.Chan || slices.Contains(leftOutTypes[t.PkgPath()], BareName(t))
}

// innermostType returns what a type's pointers, slices, arrays and maps lead to.
func innermostType(t reflect.Type) reflect.Type {
	// The bound is for a type such as "type List []List".
	for range 15 {
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			t = t.Elem()
		default:
			return t
		}
	}
	return t
}

var leftOutTypes = map[string][]string{
	"sync":                          {"Mutex", "RWMutex", "Cond", "WaitGroup", "Locker", "Pool"},
	"github.com/laige-go/laige/sim": {"World", "Engine", "Component", "Query1", "Query2", "Query3", "Query4"},
}

// isOpaque reports whether a type's fields would lie about it: its pointers lead to
// more than their types say, or it counts by its address.
func isOpaque(t reflect.Type) bool {
	switch t.PkgPath() {
	case "sync":
		return t.Name() == "Map"
	case "reflect", "runtime", "unique", "weak", "internal/abi", "internal/poll", "internal/sync":
		return t.Kind() == reflect.Struct && t.Name() != "Mutex"
	}
	return false
}

// IsStandard reports whether a type is from the standard library, whose fields no game should have to skip.
func IsStandard(t reflect.Type) bool {
	path := t.PkgPath()
	first, _, _ := strings.Cut(path, "/")
	if path == "" || path == "main" || strings.Contains(first, ".") {
		return false
	}
	// A module that is never published may have a name without a dot too.
	info, ok := debug.ReadBuildInfo()
	return !ok || !slices.ContainsFunc(append(info.Deps, &info.Main), func(m *debug.Module) bool { return strings.HasPrefix(path+"/", m.Path+"/") })
}

// IsOfMainModule reports whether the package with a path belongs to the program itself.
func IsOfMainModule(path string) bool {
	info, ok := debug.ReadBuildInfo()
	return path == "main" || !ok || strings.HasPrefix(path+"/", info.Main.Path+"/")
}
