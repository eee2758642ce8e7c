package scan

import (
	"reflect"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// A heldType is a type that an interface holds.
type heldType struct {
	shape *shape.Shape
	// isInline is set if the value is the interface's second word, as a pointer is.
	isInline bool
}

// addBox makes a span for what the interface in a slot holds, or returns 0 if it holds nothing.
func (sc *scanner) addBox(s *shape.Shape, p place) int32 {
	held, start := sc.unbox(s, p.slot, p)
	if held == nil {
		return 0
	}
	if len(held.RefOps) > 0 && sc.Spans[p.span].Role == graph.Box {
		sc.checkNesting(p.span)
	}
	return sc.add(shape.Run{Shape: held, Count: 1}, graph.Box, start, nil)
}

// unbox returns the shape and the address of what an interface holds. The shape is nil
// if it holds nothing, or nothing that can be tracked. The error for that names a place.
func (sc *scanner) unbox(s *shape.Shape, value unsafe.Pointer, p place) (*shape.Shape, unsafe.Pointer) {
	words := (*shape.InterfaceWords)(value)
	if words[0] == nil {
		return nil, nil
	}
	held, ok := sc.held[words[0]]
	if !ok {
		held = sc.meetHeld(s, value, p)
	}
	switch {
	case held.shape == nil:
		return nil, nil
	case held.isInline:
		return held.shape, unsafe.Pointer(&words[1])
	case uintptr(words[1]) < firstAddress:
		sc.refuseMemory(p.span, p.slot)
		return nil, nil
	}
	return held.shape, words[1]
}

// meetHeld is for an interface whose first word is not among the held types.
func (sc *scanner) meetHeld(s *shape.Shape, value unsafe.Pointer, p place) heldType {
	word := (*shape.InterfaceWords)(value)[0]
	if isBelowMemory(word) {
		sc.refuseMemory(p.span, p.slot)
		return heldType{}
	}
	if sc.holdsSkipped(s, value) {
		return heldType{}
	}
	t := s.Value(value).Elem().Type()
	held, ok := sc.Boxed[t]
	if !ok {
		var err error
		held, err = sc.declare(t, sc.pathTo(p.span, p.slot), sc.ownersOf(p.span, p.slot))
		if err != nil {
			sc.Fail(err)
			return heldType{}
		}
	}
	sc.held[word] = heldType{held, shape.LiesInInterface(t)}
	return sc.held[word]
}

// declare makes known a type that an interface holds, or may come to hold.
func (sc *scanner) declare(t reflect.Type, path string, owners []owner) (*shape.Shape, error) {
	s := sc.planner.PlanBoxed(t)
	if err := sc.Known.add(s, path+".("+s.Image.Name+")", owners); err != nil || s.Skipped {
		return s, err
	}
	if err := sc.Names.add(s, path); err != nil {
		return nil, err
	}
	sc.Boxed[t] = s
	return s, nil
}
