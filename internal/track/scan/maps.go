package scan

import (
	"reflect"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// copied holds the entries of a map, which have no address of their own.
type copied struct {
	// values is a slice with room for them.
	values reflect.Value
	// order has their positions, in the order of their keys.
	order []int32
	// count and sum are of all its entries, skipped or not. The sum owes nothing to their order.
	count int
	sum   uint64
	// hasPointerKeys is set if the order depends on the rest of the state.
	hasPointerKeys bool
}

// reserve makes room for a run, and returns its address. It lets go of what was there before.
func (c *copied) reserve(r shape.Run) unsafe.Pointer {
	if c.values.IsValid() && c.values.Len() >= r.Count {
		c.values.Clear()
	} else {
		room := r.Count + r.Count/4
		c.values = reflect.MakeSlice(reflect.SliceOf(r.Shape.GoType), room, room)
	}
	return c.values.UnsafePointer()
}

// position returns where in its memory a span has a value. A map's entries count in the order of their keys.
func (sp *Span) position(index int) int {
	if sp.Role == graph.Entries {
		return int(sp.copied.order[index])
	}
	return index
}

// Element returns the address of one of the span's values.
func (sp *Span) Element(index int) unsafe.Pointer { return sp.Shape.At(sp.Start, sp.position(index)) }

func (sc *scanner) findMap(identity unsafe.Pointer, entry *shape.Shape, p place) target {
	if identity == nil {
		return target{}
	}
	if isBelowMemory(identity) || uint(shape.MapLen(identity)) > graph.MaxBytes {
		sc.refuseMemory(p.span, p.slot)
		return target{}
	}
	if ref, ok := sc.Constants.findMap(identity, sc.constLimit); ok {
		return sc.Constants.meet(ref)
	}
	r := shape.Run{Shape: entry}
	cell := sc.cell(spanKey{identity, r})
	if *cell == 0 {
		sc.list(cell, sc.add(r, graph.Entries, nil, identity))
	}
	return target{span: *cell}
}

// visitMap is visit for a map. One that has changed in any way is read anew.
func (sc *scanner) visitMap(index int32) {
	sp := &sc.Spans[index]
	isSame := sp.isRead && (sc.isChecked(sp) || sc.isSameMap(sp))
	if !isSame {
		sc.copyMap(sp)
	}
	if sp.IsFiltered {
		all := shape.Run{Shape: sp.Shape, Count: sp.copied.count}
		sc.Unfiltered = append(sc.Unfiltered, Span{Run: all, Identity: sp.Identity, Start: sp.Start})
	}
	if isSame && (sp.copied == nil || !sp.copied.hasPointerKeys) {
		sc.keepLinks(index, sc.links.at(sp.links))
		return
	}
	sc.unread(sp)
	if sp.Count == 0 || sc.orderNow(index) {
		sc.read(index)
	}
}

// copyMap copies the entries of a span's map. Those that are skipped come last, and do not count.
func (sc *scanner) copyMap(sp *Span) {
	sp.Count, sp.IsFiltered = shape.MapLen(sp.Identity), false
	if sp.copied == nil && sp.Count == 0 {
		return
	}
	if sp.copied == nil {
		sp.copied = new(copied)
	}
	c, s := sp.copied, sp.Shape
	sp.Start = c.reserve(sp.Run)
	shape.CopyEntries(c.values, 0, s.MapAt(&sp.Identity))
	c.count, c.sum, c.hasPointerKeys = sp.Count, 0, false
	for i := range sp.Count {
		c.sum += xxh3.Hash(shape.BytesAt(s.At(sp.Start, i), s.Size.Memory))
	}
	sc.filterEntries(sp)
}

// isSameMap reports whether a span's map has the entries that were copied. It hashes what is left
// out of them too, because a snapshot takes that from the copy.
func (sc *scanner) isSameMap(sp *Span) bool {
	count := shape.MapLen(sp.Identity)
	if sp.copied == nil {
		return count == 0
	}
	if count != sp.copied.count {
		return false
	}
	s := sp.Shape
	entry, entries, i := sc.Scratch.Borrow(s)
	key, value := entries.Index(i).Field(0), entries.Index(i).Field(1)
	var sum uint64
	var cursor reflect.MapIter
	for cursor.Reset(s.MapAt(&sp.Identity)); cursor.Next(); {
		key.SetIterKey(&cursor)
		value.SetIterValue(&cursor)
		sum += xxh3.Hash(shape.BytesAt(entry, s.Size.Memory))
	}
	return sum == sp.copied.sum && sc.hasSamePrinted(sp)
}
