package scan

import (
	"sort"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// An editor brings the block of one span up to date with its numbers.
type editor struct {
	*scanner
	start unsafe.Pointer
	// saved is the span's copy. block is nil if the span has none of its own.
	saved, block []byte
	// data is where the block starts in the image.
	data int
	// hasNewLink is set once a reference or a string differs from the copy.
	hasNewLink bool
}

// edit writes the numbers of a span that have changed to its block and its copy.
// It returns false if more than numbers has changed.
func (sc *scanner) edit(sp *Span) bool {
	return (sp.Count == 1 && sp.Shape.Words != nil && sp.isWritten && !sp.hasPrinted && sc.editWords(sp)) || sc.editRanges(sp)
}

// editWords is edit for one small value, as most objects are. It gives up at a word that is more than numbers.
func (sc *scanner) editWords(sp *Span) bool {
	saved, block := unsafe.Pointer(&sc.memory.all[sp.saved.start]), sc.Image[graph.Data][sp.data:]
	var from, to int32
	for _, w := range sp.Shape.Words {
		now, was := (*[8]byte)(unsafe.Add(sp.Start, w.Memory)), (*[8]byte)(unsafe.Add(saved, w.Memory))
		if *now == *was {
			continue
		}
		if w.Image < 0 {
			sc.note(int(sp.data+from), int(sp.data+to))
			return false
		}
		*was, *(*[8]byte)(block[w.Image:]) = *now, *now
		if to == 0 {
			from = w.Image
		}
		to = w.Image + 8
	}
	sc.note(int(sp.data+from), int(sp.data+to))
	return true
}

// editRanges is edit for any span.
func (sc *scanner) editRanges(sp *Span) bool {
	size := sp.Size()
	e := editor{scanner: sc, start: sp.Start, data: int(sp.data), saved: sc.memory.at(sp.saved)}
	if sp.isWritten {
		e.block = sc.Image[graph.Data][sp.data:][:size.Image]
	}
	switch {
	case sp.Shape.Bulk:
		e.saved = e.block
		e.compare(sp.Shape, 0, len(e.saved))
	case !sp.Shape.Partial:
		e.compare(sp.Shape, 0, size.Memory)
	default:
		stretches := sc.stretchesOf(sp.Shape)
		for value := 0; value < size.Memory; value += sp.Shape.Size.Memory {
			for _, s := range stretches {
				if from := value + s.From; !sameMemory(unsafe.Add(e.start, from), unsafe.Pointer(&e.saved[from]), s.To-s.From) {
					e.compare(sp.Shape, from, value+s.To)
				}
			}
		}
	}
	return !e.hasNewLink && sc.hasSamePrinted(sp)
}

// hasSamePrinted checks the values with a codec, which may change behind a pointer, as a big number does.
func (sc *scanner) hasSamePrinted(sp *Span) bool {
	if !sp.hasPrinted {
		return true
	}
	for _, l := range sc.links.at(sp.links) {
		if l.op.Kind == shape.OpPrinted && !l.isSame(unsafe.Add(sp.Start, l.slot), nil) {
			return false
		}
	}
	return true
}

// A range that differs is halved until it has at most smallRange bytes. Halving
// reads some bytes again, so a long range is first cut into pages.
const (
	smallRange = 128
	pageSize   = 2048
)

// compare edits what differs in a range of the span's memory, which holds values of a shape.
func (e *editor) compare(s *shape.Shape, from, to int) {
	for ; from < to; from += pageSize {
		e.narrow(s, from, min(from+pageSize, to))
	}
}

func (e *editor) narrow(s *shape.Shape, from, to int) {
	now, saved := shape.BytesAt(unsafe.Add(e.start, from), to-from), e.saved[from:to]
	switch {
	case string(now) == string(saved):
	case to-from > smallRange:
		middle := from + (to-from)/2&^7
		e.narrow(s, from, middle)
		e.narrow(s, middle, to)
	case s.Bulk:
		copy(saved, now)
		e.noteInBlock(from, to)
	case e.editValues(s, shape.Extent{}, from, to):
		copy(saved, now)
	default:
		// The copy stays as it is, so that the scan can tell which links are new.
		e.hasNewLink = true
	}
}

// editValues writes the numbers that lie in a range of memory, which is within a row of values
// that starts at an offset. It reports whether the links there are as they were.
func (e *editor) editValues(s *shape.Shape, row shape.Extent, from, to int) (hasSameLinks bool) {
	hasSameLinks = true
	if from-row.Memory >= s.Size.Memory {
		row = row.Plus(s.Size.Times((from - row.Memory) / s.Size.Memory))
	}
	for value := row; value.Memory < to; value = value.Plus(s.Size) {
		ops := opsFrom(s, from-value.Memory)
		for i := 0; i < len(ops) && value.Memory+ops[i].Offset.Memory < to; i++ {
			o := &ops[i]
			offset := value.Plus(o.Offset)
			end := offset.Memory + o.MemorySize()
			switch {
			case end <= from || o.Kind == shape.OpEmpty || o.Kind == shape.OpPrinted:
			case o.Kind == shape.OpArray:
				hasSameLinks = e.editValues(o.Shape, offset, max(from, offset.Memory), min(to, end)) && hasSameLinks
			case o.Kind > shape.OpArray:
				hasSameLinks = hasSameLinks && sameMemory(unsafe.Add(e.start, offset.Memory), unsafe.Pointer(&e.saved[offset.Memory]), end-offset.Memory)
			case e.block == nil:
			case o.Kind == shape.OpNumber:
				o.Shape.WriteNumber(e.block[offset.Image:], unsafe.Add(e.start, offset.Memory))
				e.noteInBlock(offset.Image, offset.Image+o.Shape.Size.Image)
			default:
				first := max(from, offset.Memory)
				at := offset.Image + first - offset.Memory
				e.noteInBlock(at, at+copy(e.block[at:], shape.BytesAt(unsafe.Add(e.start, first), min(to, end)-first)))
			}
		}
	}
	return hasSameLinks
}

// opsFrom returns a shape's ops, without most of those that end before an offset in its memory.
func opsFrom(s *shape.Shape, offset int) []shape.Op {
	if offset <= 0 {
		return s.Ops
	}
	after := sort.Search(len(s.Ops), func(i int) bool { return s.Ops[i].Offset.Memory > offset })
	return s.Ops[max(after-1, 0):]
}

func (e *editor) noteInBlock(from, to int) { e.note(e.data+from, e.data+to) }
