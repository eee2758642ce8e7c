package scan

import (
	"sort"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// A link is a slot of a span whose bytes in the image depend on where other
// things lie there: a reference or a text. A reference that has always been nil needs none.
type link struct {
	op *shape.Op
	// keep stops the collector from giving the address in the slot to another object, which
	// would hide a change. For a value with a codec, it is a copy of that.
	keep unsafe.Pointer
	target
	// slot is the offset in the span's memory, and at the offset in its block.
	slot, at int32
}

// A target is where a link leads.
type target struct {
	// ref is what the image has in the slot. It is fixed for a reference that leads to no span.
	ref uint64
	// span is 0 for a text, and for a reference that is nil, empty or to a constant.
	span int32
	// isPut is set if the image has ref, and whatever else belongs in the slot.
	isPut bool
	// isList is set for a list that may hold skipped values. Where that leads depends on its elements.
	isList bool
}

// A reader collects the links of one span.
type reader struct {
	span  int32
	start unsafe.Pointer
	// If the span has been read before, saved is its memory as it was then, and old has the links that are still to come.
	saved []byte
	old   []link
	// hasPrinted is as in a [Span].
	hasPrinted bool
}

// read makes a span's links and its copy anew, and reaches what it leads to.
func (sc *scanner) read(index int32) {
	sp := &sc.Spans[index]
	if !sc.hasRoomFor(sp.Run) {
		sc.Fail(errTooLarge)
		return
	}
	r := reader{span: index, start: sp.Start}
	if sp.isRead {
		r.saved, r.old = sc.memory.at(sp.saved), sc.links.at(sp.links)
	}
	first, s, count := len(sc.links.all), sp.Shape, sp.Count
	for i := sc.keepFirst(&r, sp); i < count && len(s.LinkOps) > 0; i++ {
		sc.follow(&r, s, shape.Extent{Memory: sc.Spans[index].position(i) * s.Size.Memory, Image: i * s.Size.Image})
	}
	sc.endRead(&r, first)
}

// keepFirst keeps the links of the first values of a list, as far as those have not changed
// at all, and returns how many that are. Most lists grow and shrink at their end.
func (sc *scanner) keepFirst(r *reader, sp *Span) (count int) {
	if len(r.old) < longSlice || sp.Shape.Partial || sp.hasPrinted {
		return 0
	}
	// The last link shows how far the span has been read.
	size := sp.Shape.Size.Memory
	end := min(len(r.saved), int(r.old[len(r.old)-1].slot))
	count = sharedLen(r.saved[:end], shape.BytesAt(r.start, end)) / size
	kept := sort.Search(len(r.old), func(i int) bool { return int(r.old[i].slot) >= count*size })
	if sp.isResized {
		for i := range kept {
			sc.keepLink(&r.old[i], r.span, r.start)
		}
	} else {
		sc.keepLinks(r.span, r.old[:kept])
	}
	sc.links.all, r.old = append(sc.links.all, r.old[:kept]...), r.old[kept:]
	return count
}

// endRead gives the reader's span the links from first on.
func (sc *scanner) endRead(r *reader, first int) {
	sp := &sc.Spans[r.span]
	sp.links = sc.links.replace(sp.links, first)
	sp.isRead, sp.isResized, sp.hasPrinted = true, false, r.hasPrinted
	sc.reading = place{span: r.span}
	sc.save(sp)
}

// unread drops a span's links and its copy.
func (sc *scanner) unread(sp *Span) {
	clear(sc.links.at(sp.links))
	sc.links.release(&sp.links)
	sc.memory.release(&sp.saved)
	sp.isRead, sp.isWritten = false, false
}

// follow adds the links of the value at an offset in the reader's span.
func (sc *scanner) follow(r *reader, s *shape.Shape, value shape.Extent) {
	for i := range s.LinkOps {
		o := &s.LinkOps[i]
		offset := value.Plus(o.Offset)
		if o.Kind == shape.OpArray {
			for j := range o.Count {
				sc.follow(r, o.Shape, offset.Plus(o.Shape.Size.Times(j)))
			}
			continue
		}
		var old *link
		if len(r.old) > 0 && int(r.old[0].slot) == offset.Memory {
			old, r.old = &r.old[0], r.old[1:]
		}
		r.hasPrinted = r.hasPrinted || o.Kind == shape.OpPrinted
		slot := unsafe.Add(r.start, offset.Memory)
		switch {
		case old != nil && old.isSame(slot, r.saved[offset.Memory:]):
			sc.keepLink(old, r.span, r.start)
			sc.links.all = append(sc.links.all, *old)
		case old != nil || o.Kind < shape.OpPointer || *(*unsafe.Pointer)(slot) != nil:
			sc.links.all = append(sc.links.all, link{op: o, slot: int32(offset.Memory), at: int32(offset.Image)})
			sc.resolve(&sc.links.all[len(sc.links.all)-1], old, place{r.span, slot})
		case o.Kind == shape.OpSlice && *(*shape.SliceHeader)(slot) != shape.SliceHeader{}:
			sc.refuseMemory(r.span, slot)
		}
	}
}

// isSame reports whether a link's slot holds what it did when it was saved.
func (l *link) isSame(slot unsafe.Pointer, saved []byte) bool {
	if l.op.Kind == shape.OpPrinted {
		return l.op.Shape.Codec.Same(slot, l.keep)
	}
	return sameMemory(slot, unsafe.Pointer(&saved[0]), l.op.Shape.Size.Memory)
}

// keepLinks reaches the targets of some links of a span, which have not changed.
func (sc *scanner) keepLinks(index int32, links []link) {
	start := sc.Spans[index].Start
	for i := range links {
		switch l := &links[i]; {
		case l.isList:
			sc.keepLink(l, index, start)
		case l.span != 0:
			// The span has not moved, so this is all that keepLink would do.
			sc.reach(l.span, index, unsafe.Add(start, l.slot))
		}
	}
}

// keepLink is for a link of the span parent, which starts at start.
func (sc *scanner) keepLink(l *link, parent int32, start unsafe.Pointer) {
	slot := unsafe.Add(start, l.slot)
	switch {
	case l.isList:
		old := *l
		sc.resolve(l, &old, place{parent, slot})
		if l.span == old.span && (l.span != 0 || l.ref == old.ref) {
			l.target = old.target
		}
	case l.span != 0:
		if l.op.Kind == shape.OpInterface && sc.Spans[l.span].Start != l.keep {
			// The value lies in the slot, which has moved if its slice has grown.
			sc.Spans[l.span].Start = unsafe.Pointer(&(*shape.InterfaceWords)(slot)[1])
		}
		sc.reach(l.span, parent, slot)
	}
}

// resolve finds and reaches what a link's slot leads to now. old is the link that the slot had, or nil.
func (sc *scanner) resolve(l, old *link, p place) {
	sc.reading = p
	s := l.op.Shape
	switch l.op.Kind {
	case shape.OpString:
		l.keep = unsafe.Pointer(unsafe.StringData(*(*string)(p.slot)))
	case shape.OpPrinted:
		if old != nil {
			l.keep = old.keep
		} else {
			l.keep = s.NewValues(1)
		}
		s.Codec.Assign(l.keep, p.slot)
	case shape.OpPointer:
		l.target = sc.findMemory(*(*unsafe.Pointer)(p.slot), shape.Run{Shape: s.Elem, Count: 1}, p)
		l.isList = sc.filters(s.Elem)
	case shape.OpSlice:
		l.target = sc.findSlice((*shape.SliceHeader)(p.slot), s.Elem, p)
		l.isList = sc.filters(s.Elem) && *(*unsafe.Pointer)(p.slot) != nil
	case shape.OpMap:
		l.target = sc.findMap(*(*unsafe.Pointer)(p.slot), s.Elem, p)
	case shape.OpInterface:
		l.keep = (*shape.InterfaceWords)(p.slot)[1]
		l.target = target{span: sc.addBox(s, p)}
	}
	if l.span == 0 {
		return
	}
	if old != nil && old.span != 0 && l.op.Kind == shape.OpSlice {
		sc.inherit(l.span, old.span)
	}
	sc.reach(l.span, p.span, p.slot)
}

// inherit lets a new slice take over from the one that its slot had, which most
// often has only another length. Then just the elements that differ need to be read.
func (sc *scanner) inherit(index, from int32) {
	sp, old := &sc.Spans[index], &sc.Spans[from]
	if isNew := sp.rank == 0; !isNew || sc.isReached(from) {
		return
	}
	sp.block = old.block
	if !old.isRead || len(sp.Shape.LinkOps) == 0 || !sc.hasRoomFor(sp.Run) {
		return
	}
	sp.isRead, sp.isResized = true, true
	sp.links, old.links = old.links, region{}
	sp.saved = sc.memory.take(sp.Size().Memory)
	copy(sc.memory.at(sp.saved), sc.memory.at(old.saved))
	sc.unread(old)
}

func (sc *scanner) findSlice(header *shape.SliceHeader, elem *shape.Shape, p place) target {
	r := shape.Run{Shape: elem, Count: header.Len}
	switch {
	case uint(header.Len) > uint(header.Cap):
		sc.refuseMemory(p.span, p.slot)
		return target{}
	case header.Data != nil && sc.filters(elem):
		return sc.findList(header.Data, r, p)
	}
	return sc.findMemory(header.Data, r, p)
}

func (sc *scanner) findMemory(start unsafe.Pointer, r shape.Run, p place) target {
	switch {
	case start == nil:
		return target{}
	case r.Count == 0 || r.Shape.Size.Memory == 0:
		return target{ref: graph.Empty}
	}
	if ref, ok := sc.Constants.find(start, r, sc.constLimit); ok {
		return sc.Constants.meet(ref)
	}
	if isBelowMemory(start) || r.Count > graph.MaxBytes {
		sc.refuseMemory(p.span, p.slot)
		return target{}
	}
	cell := sc.cellOfMemory(start, r, false)
	if *cell == 0 {
		sc.list(cell, sc.add(r, graph.Memory, start, start))
	}
	return target{span: *cell}
}

// cellOfMemory is cell for a span that may be a filtered list. One that an earlier scan has made in the other way is of no use.
func (sc *scanner) cellOfMemory(identity unsafe.Pointer, r shape.Run, isFiltered bool) *int32 {
	cell := sc.cell(spanKey{identity, r})
	if index := *cell; index != 0 && sc.Spans[index].IsFiltered != isFiltered && !sc.isReached(index) {
		sc.unlist(index)
		return sc.cell(spanKey{identity, r})
	}
	return cell
}

// RootSpan returns the span of one of the tracked values.
func (sc *scanner) RootSpan(root int) *Span {
	return &sc.Spans[sc.links.at(sc.Spans[0].links)[root].span]
}
