package track

import (
	"reflect"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
)

// A field of a skipped type is left out when its struct is planned. This file is
// for the skipped values that interfaces hold. Such an interface counts as nil, and
// in a list or a map it does not count at all. So a client with sparks among its
// units has the image of a server without any.

// skipping is the part of a scanner that passes over such values.
type skipping struct {
	// skipsTypes is set if some rule leaves out a type, and so may apply to an interface.
	skipsTypes bool

	// isSkipped says so of a type, by the first word of an interface.
	isSkipped map[unsafe.Pointer]bool

	// unfiltered has the lists and maps of this scan that hold skipped values, as
	// they really are. A rollback puts those back.
	unfiltered []savedBlock
}

// filters reports whether the elements of a shape may be skipped ones.
func (sc *scanner) filters(elem *shape) bool {
	return sc.skipsTypes && elem.image.Kind == graph.Interface
}

// holdsSkipped reports whether the value at an address is an interface with a skipped value.
func (sc *scanner) holdsSkipped(s *shape, p unsafe.Pointer) bool {
	if !sc.filters(s) || (*interfaceWords)(p)[0] == nil {
		return false
	}
	word := (*interfaceWords)(p)[0]
	skipped, ok := sc.isSkipped[word]
	if !ok {
		held := sc.planner.plan(s.value(p).Elem().Type())
		skipped, sc.isSkipped[word] = held.skipped, held.skipped
		if skipped {
			sc.known[held] = true
		}
	}
	return skipped
}

// addList is addMemory for a list of interfaces. One in which nothing counts is
// nil, because a list that only ever holds skipped values stays nil on a server.
func (sc *scanner) addList(start unsafe.Pointer, r run, parent int32, slot unsafe.Pointer) int32 {
	if ref, ok := sc.constants.find(start, r, sc.constLimit); ok {
		return sc.constTarget(ref)
	}
	sc.reading = place{parent, slot}
	kept, copied := sc.filter(r, start, start, func(element unsafe.Pointer) bool { return sc.holdsSkipped(r.shape, element) })
	switch {
	case kept.count == 0:
		return nilTarget
	case kept == r:
		return sc.addMemory(start, r, parent, slot)
	}
	return sc.addFiltered(kept, graph.Memory, copied, start, parent, slot)
}

// addFilteredMap is addMap for one whose keys or values are interfaces.
func (sc *scanner) addFilteredMap(identity unsafe.Pointer, r run, m reflect.Value, parent int32, slot unsafe.Pointer) int32 {
	key, value := r.shape.fields[0], r.shape.fields[1]
	kept, entries := sc.filter(r, sc.copies.copyEntries(r, m), identity, func(entry unsafe.Pointer) bool {
		return sc.holdsSkipped(key.shape, entry) || sc.holdsSkipped(value.shape, unsafe.Add(entry, value.offset.memory))
	})
	index := sc.addFiltered(kept, graph.Entries, entries, identity, parent, slot)
	sc.spans[index].isFiltered = kept != r
	return index
}

func (sc *scanner) addFiltered(r run, role graph.Role, start, identity unsafe.Pointer, parent int32, slot unsafe.Pointer) int32 {
	if index, ok := sc.reserve(identity, r); ok {
		return index
	}
	index := sc.add(r, role, start, identity, parent, slot)
	sc.spans[index].isFiltered = true
	return index
}

// filter returns the values of a run that are not skipped. They are a copy, unless they are all.
func (sc *scanner) filter(r run, start, identity unsafe.Pointer, skips func(unsafe.Pointer) bool) (run, unsafe.Pointer) {
	first := 0
	for first < r.count && !skips(r.shape.at(start, first)) {
		first++
	}
	if first == r.count {
		return r, start
	}
	sc.unfiltered = append(sc.unfiltered, savedBlock{run: r, identity: identity, saved: start})
	copied, _, _ := sc.copies.take(r)
	kept := run{shape: r.shape}
	for i := range r.count {
		if from := r.shape.at(start, i); !skips(from) {
			run{r.shape, 1}.copyWhole(r.shape.at(copied, kept.count), from)
			kept.count++
		}
	}
	return kept, copied
}

// A keptValue is what an interface, or a list of them, holds now of skipped values.
// No save has those, so a load puts them back in the slot that takes its place.
type keptValue struct {
	slot, value reflect.Value
}

// findSkipped returns the skipped values that a load would otherwise drop.
func (l *loader) findSkipped() (kept []keptValue) {
	for block := 1; block < len(l.loaded) && l.skipsTypes; block++ {
		b := &l.loaded[block]
		if l.graph.Blocks[block].Role != graph.Memory || b.shape.image.Kind == graph.Interface {
			continue
		}
		for i := 0; i < b.count && len(b.shape.refOps) > 0; i++ {
			to := b.shape.at(b.identity, i)
			from := to
			if !b.inPlace {
				from = l.counterpart(block, i)
			}
			run{b.shape, 1}.eachRef(0, func(o *op, offset int) {
				if from == nil {
					return
				}
				if value := l.skippedAt(o, unsafe.Add(from, offset)); value.IsValid() {
					kept = append(kept, keptValue{o.shape.value(unsafe.Add(to, offset)), value})
				}
			})
		}
	}
	return kept
}

// skippedAt returns the skipped value of an interface, or a slice of those of a list, if there are any.
func (sc *scanner) skippedAt(o *op, slot unsafe.Pointer) (found reflect.Value) {
	if sc.holdsSkipped(o.shape, slot) {
		return o.shape.value(slot).Elem()
	}
	if o.kind != opSlice || !sc.filters(o.shape.elem) {
		return found
	}
	list := o.shape.value(slot)
	for i := range list.Len() {
		if sc.holdsSkipped(o.shape.elem, list.Index(i).Addr().UnsafePointer()) {
			if !found.IsValid() {
				found = reflect.Zero(list.Type())
			}
			found = reflect.Append(found, list.Index(i))
		}
	}
	return found
}

// putBack comes after the load has filled the slot.
func (k keptValue) putBack() {
	switch {
	case k.slot.Kind() == reflect.Slice:
		n := k.slot.Len()
		k.slot.Set(reflect.AppendSlice(k.slot.Slice3(0, n, n), k.value))
	case k.slot.IsNil():
		k.slot.Set(k.value)
	}
}
