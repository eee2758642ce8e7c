package scan

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// A journal looks at the values after every step, and most steps change only
// numbers, as do the whole ticks of many games. So after a scan, a mirror keeps a
// copy of the objects' memory. While no reference differs from that, the image
// needs only the changed numbers written to it.

// A mirror is the memory of the objects that the latest scan found.
type mirror struct {
	// isWanted is set if the scan is to fill the mirror. isValid is set if the rest is of the scanner's image.
	isWanted, isValid bool

	// hasBlindSpot is set if the entries of a map hold something that is left out. That can change
	// unseen, so the scanner's copies of them are no good for a snapshot or for hints.
	hasBlindSpot bool

	revision graph.Revision

	// objects are in the order of the image. So each comes after one that leads to it,
	// and none is read once the game has let go of it.
	objects []mirrored
	maps    []mirroredMap
	printed []mirroredValue

	// memory has the copies. It hides its pointers from the collector, which must not
	// give their addresses to other objects. The spans keep most targets alive, and kept the rest.
	memory []byte
	kept   []unsafe.Pointer

	// stretches has, by a shape's id, the parts of a value's memory that are tracked.
	// The others must not be read, because other goroutines may write them.
	stretches [][]graph.Range

	scratch shape.Arena
}

// A backoff says when to fill the mirror if no journal asks for it. That makes a scan dearer, and
// is wasted on a game that changes some reference in every tick. So it is tried ever more rarely.
type backoff struct{ left, wait int }

// scansBeforeAMirror spares a world that is only set up, or loaded and saved.
const scansBeforeAMirror = 6

// isDue comes before each scan.
func (b *backoff) isDue() bool {
	const longestWait = 63
	if b.left > 0 {
		b.left--
		return false
	}
	b.wait = min(2*b.wait+1, longestWait)
	b.left = b.wait
	return true
}

// A mirrored is a run of values, or a map.
type mirrored struct {
	shape *shape.Shape
	start unsafe.Pointer

	// size counts the memory's bytes, and data is the block's offset in the image. saved is
	// the offset of the copy, or the index among the maps.
	size, data, saved int32

	kind mirrorKind
}

type mirrorKind uint8

const (
	inImageKind mirrorKind = iota // The image is the copy.
	wholeKind
	partialKind
	mapKind
)

// A mirroredMap has a sum of the memory of the entries, which owes nothing to their order.
type mirroredMap struct {
	count int
	sum   uint64
}

// A mirroredValue has a codec, and may change behind a pointer, as a big number does.
type mirroredValue struct {
	codec        *shape.Codec
	value, saved unsafe.Pointer
}

// keep stops the collector from reusing an address until the next scan.
func (m *mirror) keep(p unsafe.Pointer) {
	if m.isWanted {
		m.kept = append(m.kept, p)
	}
}

func (sc *scanner) mirrorPrinted(s *shape.Shape, value unsafe.Pointer) {
	if sc.mirror.isWanted {
		saved, _, _ := sc.Copies.Take(shape.Run{Shape: s, Count: 1})
		s.Codec.Assign(saved, value)
		sc.mirror.printed = append(sc.mirror.printed, mirroredValue{s.Codec, value, saved})
	}
}

// forget comes before a scan.
func (m *mirror) forget() {
	m.isValid = false
	clear(m.kept)
	m.kept, m.printed = m.kept[:0], m.printed[:0]
	m.revision.Number++
	m.revision.IsEdit, m.revision.Layout = false, m.revision.Number
	m.revision.Objects = m.revision.Objects[:0]
}

// fillMirror comes after a scan.
func (sc *scanner) fillMirror() {
	m := &sc.mirror
	m.objects, m.maps, m.memory = m.objects[:0], m.maps[:0], m.memory[:0]
	m.hasBlindSpot = false
	// A list with skipped elements holds only references, so it needs no place in the image.
	for _, b := range sc.Unfiltered {
		if b.Shape.MapType == nil {
			m.addMemory(b.Run, b.Identity, 0)
		}
	}
	for block, index := range sc.Blocks {
		sp := &sc.Spans[index]
		switch {
		case sp.Role == graph.Entries && sp.IsFiltered:
			m.addMap(sp, m.readMap(sp.Shape, &sp.Identity))
		case sp.Role == graph.Entries:
			m.addMap(sp, mirroredMap{sp.Count, m.sumEntries(sp.Run, sp.Start)})
		case sp.Role == graph.Memory && !sp.IsFiltered:
			m.addMemory(sp.Run, sp.Start, m.revision.Objects[block].Data)
		}
	}
	m.isValid = true
}

func (m *mirror) addMap(sp *Span, contents mirroredMap) {
	m.hasBlindSpot = m.hasBlindSpot || sp.Shape.Partial || sp.IsFiltered
	m.objects = append(m.objects, mirrored{shape: sp.Shape, start: sp.Identity, saved: int32(len(m.maps)), kind: mapKind})
	m.maps = append(m.maps, contents)
}

func (m *mirror) addMemory(r shape.Run, start unsafe.Pointer, data int32) {
	size, saved := r.Size().Memory, len(m.memory)
	kind := inImageKind
	switch {
	case r.Shape.Partial:
		kind = partialKind
		m.memory = slices.Grow(m.memory, size)[:saved+size]
		for i := range r.Count {
			m.save(r.Shape, r.Shape.At(start, i), m.memory[saved+i*r.Shape.Size.Memory:])
		}
	case !r.Shape.Bulk:
		kind = wholeKind
		m.memory = append(m.memory, shape.BytesAt(start, size)...)
	default:
		saved = int(data)
	}
	// As in scanner.add, this is much faster than appending a literal.
	m.objects = slices.Grow(m.objects, 1)[:len(m.objects)+1]
	o := &m.objects[len(m.objects)-1]
	o.shape, o.start, o.kind = r.Shape, start, kind
	o.size, o.data, o.saved = int32(size), data, int32(saved)
}

// save copies what is tracked of one value.
func (m *mirror) save(s *shape.Shape, value unsafe.Pointer, to []byte) {
	for _, stretch := range m.stretchesOf(s) {
		copy(to[stretch.From:], shape.BytesAt(unsafe.Add(value, stretch.From), stretch.To-stretch.From))
	}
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
	for _, o := range s.Ops {
		switch from := start + o.Offset.Memory; o.Kind {
		case shape.OpEmpty:
		case shape.OpBytes:
			all = appendRange(all, from, from+o.Count)
		case shape.OpArray:
			for i := range o.Count {
				all = appendStretches(all, o.Shape, from+i*o.Shape.Size.Memory)
			}
		default:
			all = appendRange(all, from, from+o.Shape.Size.Memory)
		}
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

// readMap copies one entry at a time, which is much faster than to copy them all.
func (m *mirror) readMap(s *shape.Shape, identity *unsafe.Pointer) (found mirroredMap) {
	m.scratch.Reset()
	entry, entries, i := m.scratch.Take(shape.Run{Shape: s, Count: 1})
	key, value := entries.Index(i).Field(0), entries.Index(i).Field(1)
	stretches := m.stretchesOf(s)
	var cursor reflect.MapIter
	for cursor.Reset(s.MapAt(identity)); cursor.Next(); found.count++ {
		key.SetIterKey(&cursor)
		value.SetIterValue(&cursor)
		found.sum += hashStretches(stretches, entry)
	}
	return found
}

func (m *mirror) sumEntries(r shape.Run, entries unsafe.Pointer) (sum uint64) {
	stretches := m.stretchesOf(r.Shape)
	for i := range r.Count {
		sum += hashStretches(stretches, r.Shape.At(entries, i))
	}
	return sum
}

func hashStretches(stretches []graph.Range, value unsafe.Pointer) (hash uint64) {
	for _, stretch := range stretches {
		hash = xxh3.HashSeed(shape.BytesAt(unsafe.Add(value, stretch.From), stretch.To-stretch.From), hash)
	}
	return hash
}
