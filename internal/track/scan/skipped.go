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

	// Unfiltered has the lists and maps of this scan that hold skipped values, as
	// they really are. A rollback puts those back.
	Unfiltered []Span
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

// addList is addMemory for a list of interfaces. One in which nothing counts is
// nil, because a list that only ever holds skipped values stays nil on a server.
func (sc *scanner) addList(start unsafe.Pointer, r shape.Run, parent int32, slot unsafe.Pointer) int32 {
	if ref, ok := sc.Constants.find(start, r, sc.constLimit); ok {
		return sc.constTarget(ref)
	}
	sc.reading = place{parent, slot}
	kept, copied := sc.filter(r, start, start, func(element unsafe.Pointer) bool { return sc.holdsSkipped(r.Shape, element) })
	switch {
	case kept.Count == 0:
		return nilTarget
	case kept == r:
		return sc.addMemory(start, r, parent, slot)
	}
	return sc.addFiltered(kept, graph.Memory, copied, start, parent, slot)
}

// addFilteredMap is addMap for one whose keys or values are interfaces.
func (sc *scanner) addFilteredMap(identity unsafe.Pointer, r shape.Run, m reflect.Value, parent int32, slot unsafe.Pointer) int32 {
	key, value := r.Shape.Fields[0], r.Shape.Fields[1]
	kept, entries := sc.filter(r, sc.Copies.CopyEntries(r, m), identity, func(entry unsafe.Pointer) bool {
		return sc.holdsSkipped(key.Shape, entry) || sc.holdsSkipped(value.Shape, unsafe.Add(entry, value.Offset.Memory))
	})
	index := sc.addFiltered(kept, graph.Entries, entries, identity, parent, slot)
	sc.Spans[index].IsFiltered = kept != r
	return index
}

func (sc *scanner) addFiltered(r shape.Run, role graph.Role, start, identity unsafe.Pointer, parent int32, slot unsafe.Pointer) int32 {
	if index, ok := sc.reserve(identity, r); ok {
		return index
	}
	index := sc.add(r, role, start, identity, parent, slot)
	sc.Spans[index].IsFiltered = true
	return index
}

// filter returns the values of a run that are not skipped. They are a copy, unless they are all.
func (sc *scanner) filter(r shape.Run, start, identity unsafe.Pointer, skips func(unsafe.Pointer) bool) (shape.Run, unsafe.Pointer) {
	first := 0
	for first < r.Count && !skips(r.Shape.At(start, first)) {
		first++
	}
	if first == r.Count {
		return r, start
	}
	sc.Unfiltered = append(sc.Unfiltered, Span{Run: r, Identity: identity, Start: start})
	copied, _, _ := sc.Copies.Take(r)
	kept := shape.Run{Shape: r.Shape}
	for i := range r.Count {
		if from := r.Shape.At(start, i); !skips(from) {
			shape.Run{Shape: r.Shape, Count: 1}.CopyWhole(r.Shape.At(copied, kept.Count), from)
			kept.Count++
		}
	}
	return kept, copied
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
