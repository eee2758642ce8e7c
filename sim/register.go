package sim

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/layout"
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
// handle. The order of registration is part of a replay's identity.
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
	// If Setup has hashed already, the hasher's buffer has no room for a T.
	w.hasher = nil
	// Growing the list now keeps With from allocating during a tick.
	w.stagers = slices.Grow(w.stagers, len(w.handles))
	return c
}

// nameFor returns a name without spaces that no earlier component has.
func (s *schema) nameFor(typ reflect.Type) string {
	// Type arguments are cut off because they carry whole import paths.
	name, _, _ := strings.Cut(typ.Name(), "[")
	taken := slices.ContainsFunc(s.components, func(c componentType) bool { return c.name == name })
	// Fields already prints a "generation" for every entity.
	if name == "" || name == "generation" || taken {
		return fmt.Sprintf("%s#%d", name, len(s.components)+1)
	}
	return name
}

// ComponentInfo describes a registered type. Size and Align are those of its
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
