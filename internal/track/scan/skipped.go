package scan

import (
	"reflect"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// A field of a skipped type is left out when its struct is planned. This file is
// for the skipped values that interfaces hold. Such an interface counts as nil, and
// in a list or a map it does not count at all. So a client with sparks among its
// units has the image of a server without any.

// skipping is the part of a scanner that passes over such values.
type skipping struct {
	// SkipsTypes is set if some rule leaves out a type, and so may apply to an interface.
	SkipsTypes bool

	// isSkipped says so of a type, by the first word of an interface.
	isSkipped map[unsafe.Pointer]bool
	// kept is scratch space for the elements of a list that count.
	kept []shape.InterfaceWords
}

// filters reports whether the elements of a shape may be skipped ones.
func (sc *scanner) filters(elem *shape.Shape) bool {
	return sc.SkipsTypes && elem.Image.Kind == graph.Interface
}

// holdsSkipped reports whether the value at an address is an interface with a skipped value.
func (sc *scanner) holdsSkipped(s *shape.Shape, p unsafe.Pointer) bool {
	if !sc.filters(s) || (*shape.InterfaceWords)(p)[0] == nil {
		return false
	}
	word := (*shape.InterfaceWords)(p)[0]
	skipped, ok := sc.isSkipped[word]
	if !ok {
		held := sc.planner.Plan(s.Value(p).Elem().Type())
		skipped, sc.isSkipped[word] = held.Skipped, held.Skipped
		if skipped {
			sc.Known[held] = true
		}
	}
	return skipped
}

// findList is findMemory for a list of interfaces. One in which nothing counts is
// nil, because a list that only ever holds skipped values stays nil on a server.
func (sc *scanner) findList(start unsafe.Pointer, r shape.Run, p place) target {
	if ref, ok := sc.Constants.find(start, r, sc.constLimit); ok {
		return sc.Constants.meet(ref)
	}
	sc.kept = sc.kept[:0]
	for i := range r.Count {
		if element := r.Shape.At(start, i); !sc.holdsSkipped(r.Shape, element) {
			sc.kept = append(sc.kept, *(*shape.InterfaceWords)(element))
		}
	}
	kept := shape.Run{Shape: r.Shape, Count: len(sc.kept)}
	if kept != r {
		sc.Unfiltered = append(sc.Unfiltered, Span{Run: r, Identity: start, Start: start})
	}
	switch {
	case kept.Count == 0:
		return target{}
	case kept == r:
		return sc.findMemory(start, r, p)
	}
	cell := sc.cellOfMemory(start, kept, true)
	if *cell == 0 {
		sc.list(cell, sc.add(kept, graph.Memory, r.Shape.NewValues(kept.Count), start))
		sc.Spans[*cell].IsFiltered = true
	}
	if !sc.isReached(*cell) {
		copy(unsafe.Slice((*shape.InterfaceWords)(sc.Spans[*cell].Start), kept.Count), sc.kept)
	}
	return target{span: *cell}
}

// filterEntries moves the skipped entries of a map's copy to its end, and shortens the span by them.
func (sc *scanner) filterEntries(sp *Span) {
	key, value := sp.Shape.Fields[0], sp.Shape.Fields[1]
	if !sc.filters(key.Shape) && !sc.filters(value.Shape) {
		return
	}
	for i := sp.Count - 1; i >= 0; i-- {
		entry := sp.Shape.At(sp.Start, i)
		if sc.holdsSkipped(key.Shape, entry) || sc.holdsSkipped(value.Shape, unsafe.Add(entry, value.Offset.Memory)) {
			sp.Count--
			sp.IsFiltered = true
			one, last := shape.Run{Shape: sp.Shape, Count: 1}, sp.Shape.At(sp.Start, sp.Count)
			spare, _, _ := sc.Scratch.Borrow(sp.Shape)
			one.CopyWhole(spare, entry)
			one.CopyWhole(entry, last)
			one.CopyWhole(last, spare)
		}
	}
}

// SkippedAt returns the skipped value of an interface, or a slice of a list's skipped values, if there are any.
func (sc *scanner) SkippedAt(o *shape.Op, slot unsafe.Pointer) (found reflect.Value) {
	if sc.holdsSkipped(o.Shape, slot) {
		return o.Shape.Value(slot).Elem()
	}
	if o.Kind != shape.OpSlice || !sc.filters(o.Shape.Elem) {
		return found
	}
	list := o.Shape.Value(slot)
	for i := range list.Len() {
		if sc.holdsSkipped(o.Shape.Elem, list.Index(i).Addr().UnsafePointer()) {
			if !found.IsValid() {
				found = reflect.Zero(list.Type())
			}
			found = reflect.Append(found, list.Index(i))
		}
	}
	return found
}
