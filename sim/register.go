package sim

import (
	"fmt"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/internal/state/layout"
	"github.com/laige-go/laige/internal/track/scan"
)

// A componentType describes a registered type to code that is not generic.
type componentType struct {
	*layout.Layout
	typ  reflect.Type
	name string

	// A singleton's column has one value, whatever the slot.
	singleton bool
}

// Register declares T as the world's next component type and returns its
// handle. Before edition 2, the order of registration is part of a replay's
// identity.
//
// T must be plain data: sized integers, bools, floats, and arrays and structs
// of them. Any other T, or the same T twice, ends Setup with an error.
// Register panics outside Setup.
//
// The world reserves room for a T in every slot, so prefer [Singleton] for a
// large value of which there is one.
func Register[T any](w *World) *Component[T] { return register[T](w, false) }

// Lookup returns the handle that [Register] returned, for code outside Setup
// such as a renderer. It panics if T is not a registered component.
func Lookup[T any](w *World) *Component[T] {
	c := find[T](w)
	if c == nil || w.components[c.index].singleton {
		panic(fmt.Sprintf("sim: Lookup[%v] needs a type that Setup gave to Register", reflect.TypeFor[T]()))
	}
	return c
}

// Singleton returns the world's one value of type T, for things like a score
// or a map. The pointer stays valid as long as the world, across restores.
//
// The first call must be in Setup, or it panics. That call registers T and
// creates an ordinary entity with a zero T, which takes a slot.
func Singleton[T any](w *World) *T {
	c := find[T](w)
	if c == nil {
		c = register[T](w, true)
		e, err := w.Create()
		if err == nil {
			err = w.toggle(e.Slot(), c.index)
		}
		if err != nil {
			refuse(err)
		}
	}
	if !w.components[c.index].singleton {
		panic(fmt.Sprintf("sim: %v is a component, not a singleton; use Lookup", reflect.TypeFor[T]()))
	}
	return &c.values[0]
}

// find returns the handle for T, or nil if T is not registered.
func find[T any](w *World) *Component[T] {
	for _, h := range w.handles {
		if c, ok := h.(*Component[T]); ok {
			return c
		}
	}
	return nil
}

func register[T any](w *World, singleton bool) *Component[T] {
	typ := reflect.TypeFor[T]()
	w.mustBeInSetup("registering " + typ.String())
	if find[T](w) != nil {
		refuse(fault.Invalid.Errorf("%v is registered twice; declare a second type for a second use", typ))
	}
	if len(w.components) == maxComponents {
		refuse(fault.Budget.Errorf("cannot register %v: a world has at most %d component types", typ, maxComponents))
	}
	shape, err := layout.Of(typ)
	if err != nil {
		refuse(fault.Invalid.Errorf("cannot register %v: %w", typ, err))
	}

	w.reserve(typ, shape, singleton)

	c := &Component[T]{index: uint8(len(w.components))}
	c.loop = loop{world: w, want: signature{}.toggled(c.index)}
	if singleton {
		c.values = make([]T, 1)
	} else {
		c.values = make([]T, w.config.Capacity)
		c.staged = make([]T, 0, min(stagedRoom, w.config.Capacity))
	}
	w.components = append(w.components, componentType{Layout: shape, typ: typ, name: w.nameFor(typ), singleton: singleton})
	w.columns = append(w.columns, layout.Memory(c.values))
	w.handles = append(w.handles, c)
	w.plan.Reserved = append(w.plan.Reserved, scan.Reserved{Name: w.components[c.index].name, Memory: w.columns[c.index]})
	// If Setup has hashed already, the hasher's buffer has no room for a T.
	w.hasher = nil
	// Growing the list now keeps With from allocating during a tick.
	w.stagers = slices.Grow(w.stagers, len(w.handles))
	return c
}

// maxWorldBytes bounds the columns of one world: 4 GiB, or 1 GiB on a target
// that can address no more than 4. The runtime cannot recover from running out
// of memory, so a mistake has to be caught before the allocation.
func maxWorldBytes() int64 {
	if strconv.IntSize == 32 || runtime.GOARCH == "wasm" {
		return 1 << 30
	}
	return 4 << 30
}

// reserve ends Setup with an error unless the world has room for a type's column.
func (w *World) reserve(typ reflect.Type, shape *layout.Layout, singleton bool) {
	slots := int64(w.config.Capacity)
	if singleton {
		slots = 1
	}
	w.reserved += slots * int64(shape.Size)
	if w.reserved > maxWorldBytes() {
		refuse(fault.Budget.Errorf("cannot register %v: its %d bytes in each of %d slots would bring the world to %d MiB, over the limit of %d MiB; "+
			"lower Config.Capacity, shrink the type, or use sim.Singleton if there is only one", typ, shape.Size, slots, w.reserved>>20, maxWorldBytes()>>20))
	}
}

// nameFor returns a name without spaces that no earlier component has.
func (s *schema) nameFor(typ reflect.Type) string {
	if s.edition == ecs.Named {
		return s.stableNameFor(typ)
	}
	// Type arguments are cut off because they carry whole import paths.
	name, _, _ := strings.Cut(typ.Name(), "[")
	if !s.isFree(name) {
		return fmt.Sprintf("%s#%d", name, len(s.components)+1)
	}
	return name
}

// unstableParts matches what type arguments must lose: their packages, and the
// numbers of local types. Most games never need it, and a sync test needs it often.
var unstableParts = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN_./~%-]*\.|·\d+|[\s"]`) })

// stableNameFor is nameFor for edition 2, where the name is in the checksum.
// It depends on no other component, unless that has the very same name.
func (s *schema) stableNameFor(typ reflect.Type) string {
	base := typ.Name()
	if strings.Contains(base, "[") {
		base = unstableParts().ReplaceAllString(base, "")
	}
	name := base
	for n := 2; !s.isFree(name); n++ {
		name = fmt.Sprintf("%s#%d", base, n)
	}
	return name
}

// isFree reports whether a component can take a name. Fields already prints a
// "generation" for every entity.
func (s *schema) isFree(name string) bool {
	return name != "" && name != "generation" && !slices.ContainsFunc(s.components, func(c componentType) bool { return c.name == name })
}

// ComponentInfo describes a registered type. Size and Align apply to its
// canonical bytes: the 64-bit C layout, little-endian, with padding as zero.
type ComponentInfo struct {
	// ID counts from 1, in order of registration.
	ID          int
	Name        string
	Size, Align int
}

// Components lists the registered types, singletons included, by ID.
func (w *World) Components() []ComponentInfo {
	infos := make([]ComponentInfo, len(w.components))
	for i, c := range w.components {
		infos[i] = ComponentInfo{ID: i + 1, Name: c.name, Size: c.Size, Align: c.Align}
	}
	return infos
}
