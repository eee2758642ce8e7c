package scan

import (
	"bytes"
	"math"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// A mirror is a copy of the spans' memory, which shows what the game has changed since.
// Most of that is numbers. While all of it is, the image needs no scan.
type mirror struct {
	// memory hides its pointers from the collector. The spans and their links keep the targets alive.
	memory arena[byte]

	// watched has the blocks that can change, in the order of the image. So each comes after
	// one that leads to it, and none is read once the game has let go of it.
	watched []watched
	// checked counts the first blocks of the image that are known to have the same links as before.
	checked int32

	// lists has the memory of the lists with skipped values, end to end.
	lists []byte

	// stretches has, by a shape's id, the parts of a value's memory that are tracked.
	// The others must not be read, because other goroutines may write them.
	stretches [][]graph.Range
}

// A watched is a block, with all that it takes to see that it has not changed.
type watched struct {
	start unsafe.Pointer
	// saved is the offset of the copy, and size counts its bytes.
	saved, size uint32
	span        int32
	kind        watchKind
}

type watchKind uint8

const (
	inImage  watchKind = iota // The image is the copy.
	inMirror                  // The mirror has a copy of all its bytes.
	emptyMap
	intricate // It takes more than one comparison.
)

// hasRoomFor reports whether the offsets in a run, and in the mirror with it, fit their types.
func (m *mirror) hasRoomFor(r shape.Run) bool {
	size := int64(r.Count) * int64(max(r.Shape.Size.Memory, r.Shape.Size.Image))
	return size <= graph.MaxBytes && size+int64(len(m.memory.all)) <= math.MaxUint32
}

// save copies a span's memory into the mirror, unless its image will serve or it cannot change.
func (sc *scanner) save(sp *Span) {
	if sp.Shape.Bulk || sp.Role == graph.Entries || (sp.Role == graph.Box && len(sp.Shape.LinkOps) == 0) {
		return
	}
	size := sp.Size().Memory
	if sp.saved.len == 0 {
		sp.saved = sc.memory.take(size)
	}
	saved := sc.memory.at(sp.saved)
	if !sp.Shape.Partial {
		copy(saved, shape.BytesAt(sp.Start, size))
		return
	}
	stretches := sc.stretchesOf(sp.Shape)
	for value := 0; value < size; value += sp.Shape.Size.Memory {
		for _, s := range stretches {
			copy(saved[value+s.From:], shape.BytesAt(unsafe.Add(sp.Start, value+s.From), s.To-s.From))
		}
	}
}

// watch adds a block of the new image.
func (m *mirror) watch(sp *Span, index int32) {
	start, saved, kind := sp.Start, sp.saved.start, inMirror
	switch {
	case sp.Role == graph.Entries && sp.copied == nil:
		start, kind = sp.Identity, emptyMap
	case sp.Role == graph.Entries || sp.hasPrinted:
		kind = intricate
	case sp.Role != graph.Memory || sp.IsFiltered:
		return
	case sp.Shape.Partial:
		kind = intricate
	case sp.Shape.Bulk:
		saved, kind = uint32(sp.data), inImage
	}
	m.watched = extend(m.watched)
	w := &m.watched[len(m.watched)-1]
	w.start, w.saved, w.size, w.span, w.kind = start, saved, uint32(sp.Count*sp.Shape.Size.Memory), index, kind
}

// saveLists copies the lists that hold skipped values, of which the spans are only copies.
func (sc *scanner) saveLists() {
	sc.lists = sc.lists[:0]
	for i := range sc.Unfiltered {
		if sp := &sc.Unfiltered[i]; sp.Shape.MapType == nil {
			sc.lists = append(sc.lists, shape.BytesAt(sp.Start, sp.Size().Memory)...)
		}
	}
}

func (sc *scanner) hasSameLists() bool {
	rest, isSame := sc.lists, true
	for i := 0; i < len(sc.Unfiltered) && isSame; i++ {
		if sp := &sc.Unfiltered[i]; sp.Shape.MapType == nil {
			rest, isSame = bytes.CutPrefix(rest, shape.BytesAt(sp.Start, sp.Size().Memory))
		}
	}
	return isSame
}

// editNumbers writes the numbers that have changed to the image. It stops and returns false at any other change.
func (sc *scanner) editNumbers() bool {
	for rest := sc.skipUnchanged(sc.watched); len(rest) > 0; rest = sc.skipUnchanged(rest[1:]) {
		sp := &sc.Spans[rest[0].span]
		sc.reading, sc.checked = place{span: rest[0].span}, sp.block
		if sp.Role == graph.Entries {
			if !sc.isSameMap(sp) {
				return false
			}
		} else if !sc.edit(sp) {
			return false
		}
	}
	sc.checked = int32(len(sc.Blocks))
	// Keys that are pointers may be in the order of the numbers that they lead to.
	return sc.hasSameLists() && (len(sc.edits) == 0 || !sc.orderedByContents)
}

// isChecked reports whether editNumbers has passed a span that the scan has reached.
func (m *mirror) isChecked(sp *Span) bool {
	return sp.oldBlock < m.checked && sp.isWritten && !(sp.IsFiltered && sp.Role == graph.Memory)
}

// hasSameLinks is edit for a span that the scan has reached.
func (sc *scanner) hasSameLinks(sp *Span) bool {
	switch {
	case sc.isChecked(sp) || (sp.Role != graph.Memory && !sp.hasPrinted):
		return true
	case sp.Shape.Bulk && sp.isWritten && sameMemory(sp.Start, unsafe.Pointer(&sc.Image[graph.Data][sp.data]), sp.Count*sp.Shape.Size.Memory):
		return true
	}
	return sc.edit(sp)
}

// skipUnchanged returns the blocks from the first that has changed or is intricate.
// Much of a box's time goes here, so it makes no call for a small object.
func (sc *scanner) skipUnchanged(blocks []watched) []watched {
	copies := [...]unsafe.Pointer{
		inImage:  unsafe.Pointer(unsafe.SliceData(sc.Image[graph.Data])),
		inMirror: unsafe.Pointer(unsafe.SliceData(sc.memory.all)),
	}
	for i := range blocks {
		w := &blocks[i]
		if w.kind > inMirror {
			if w.kind == intricate || shape.MapLen(w.start) != 0 {
				return blocks[i:]
			}
			continue
		}
		p, q, size := w.start, unsafe.Add(copies[w.kind], w.saved), int(w.size)
		var difference uint64
		switch {
		case size == 4:
			difference = uint64(le.Uint32((*[4]byte)(p)[:]) ^ le.Uint32((*[4]byte)(q)[:]))
		case size < 8 || size > 128:
			if !sameMemory(p, q, size) {
				return blocks[i:]
			}
		case size <= 16:
			difference = wordDifference(p, q, 0) | wordDifference(p, q, size-8)
		default:
			// The last two words may overlap with those before them.
			difference = wordDifference(p, q, size-16) | wordDifference(p, q, size-8)
			for offset := 0; offset < size-16; offset += 16 {
				difference |= wordDifference(p, q, offset) | wordDifference(p, q, offset+8)
			}
		}
		if difference != 0 {
			return blocks[i:]
		}
	}
	return nil
}

func sameMemory(p, q unsafe.Pointer, size int) bool {
	return string(shape.BytesAt(p, size)) == string(shape.BytesAt(q, size))
}

func wordDifference(p, q unsafe.Pointer, offset int) uint64 {
	return le.Uint64((*[8]byte)(unsafe.Add(p, offset))[:]) ^ le.Uint64((*[8]byte)(unsafe.Add(q, offset))[:])
}

func (m *mirror) stretchesOf(s *shape.Shape) []graph.Range {
	if s.ID >= len(m.stretches) {
		m.stretches = append(m.stretches, make([][]graph.Range, s.ID+1-len(m.stretches))...)
	}
	if m.stretches[s.ID] == nil {
		m.stretches[s.ID] = appendStretches([]graph.Range{}, s, 0)
	}
	return m.stretches[s.ID]
}

func appendStretches(all []graph.Range, s *shape.Shape, start int) []graph.Range {
	if !s.Partial {
		return appendRange(all, start, start+s.Size.Memory)
	}
	end := start
	for i, f := range s.Fields {
		// Nobody writes to the padding between two fields, so one stretch may cover both.
		from := start + f.Offset.Memory
		if i > 0 && f.FollowsTracked && len(all) > 0 && all[len(all)-1].To == end {
			all[len(all)-1].To = from
		}
		all = appendStretches(all, f.Shape, from)
		end = from + f.Shape.Size.Memory
	}
	for i := range s.Image.Len {
		all = appendStretches(all, s.Elem, start+i*s.Elem.Size.Memory)
	}
	return all
}

// appendRange joins a range to the last if they touch.
func appendRange(all []graph.Range, from, to int) []graph.Range {
	if last := len(all) - 1; last >= 0 && all[last].To == from {
		all[last].To = to
		return all
	}
	return append(all, graph.Range{From: from, To: to})
}
