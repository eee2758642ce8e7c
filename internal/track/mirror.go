package track

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/state/graph"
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

	scratch arena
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
	shape *shape
	start unsafe.Pointer

	// size is that of the memory, and data is the block's offset in the image. saved is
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
	codec        *codec
	value, saved unsafe.Pointer
}

// keep stops the collector from reusing an address until the next scan.
func (m *mirror) keep(p unsafe.Pointer) {
	if m.isWanted {
		m.kept = append(m.kept, p)
	}
}

func (sc *scanner) mirrorPrinted(s *shape, value unsafe.Pointer) {
	if sc.mirror.isWanted {
		saved, _, _ := sc.copies.take(run{s, 1})
		s.codec.assign(saved, value)
		sc.mirror.printed = append(sc.mirror.printed, mirroredValue{s.codec, value, saved})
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
	for _, b := range sc.unfiltered {
		if b.shape.mapType == nil {
			m.addMemory(b.run, b.identity, 0)
		}
	}
	for block, index := range sc.blocks {
		sp := &sc.spans[index]
		switch {
		case sp.role == graph.Entries && sp.isFiltered:
			m.addMap(sp, m.readMap(sp.shape, &sp.identity))
		case sp.role == graph.Entries:
			m.addMap(sp, mirroredMap{sp.count, m.sumEntries(sp.run, sp.start)})
		case sp.role == graph.Memory && !sp.isFiltered:
			m.addMemory(sp.run, sp.start, m.revision.Objects[block].Data)
		}
	}
	m.isValid = true
}

func (m *mirror) addMap(sp *span, contents mirroredMap) {
	m.hasBlindSpot = m.hasBlindSpot || sp.shape.partial || sp.isFiltered
	m.objects = append(m.objects, mirrored{shape: sp.shape, start: sp.identity, saved: int32(len(m.maps)), kind: mapKind})
	m.maps = append(m.maps, contents)
}

func (m *mirror) addMemory(r run, start unsafe.Pointer, data int32) {
	size, saved := r.size().memory, len(m.memory)
	kind := inImageKind
	switch {
	case r.shape.partial:
		kind = partialKind
		m.memory = slices.Grow(m.memory, size)[:saved+size]
		for i := range r.count {
			m.save(r.shape, r.shape.at(start, i), m.memory[saved+i*r.shape.size.memory:])
		}
	case !r.shape.bulk:
		kind = wholeKind
		m.memory = append(m.memory, bytesAt(start, size)...)
	default:
		saved = int(data)
	}
	// As in scanner.add, this is much faster than appending a literal.
	m.objects = slices.Grow(m.objects, 1)[:len(m.objects)+1]
	o := &m.objects[len(m.objects)-1]
	o.shape, o.start, o.kind = r.shape, start, kind
	o.size, o.data, o.saved = int32(size), data, int32(saved)
}

// save copies what is tracked of one value.
func (m *mirror) save(s *shape, value unsafe.Pointer, to []byte) {
	for _, stretch := range m.stretchesOf(s) {
		copy(to[stretch.From:], bytesAt(unsafe.Add(value, stretch.From), stretch.To-stretch.From))
	}
}

func (m *mirror) stretchesOf(s *shape) []graph.Range {
	if s.id >= len(m.stretches) {
		m.stretches = append(m.stretches, make([][]graph.Range, s.id+1-len(m.stretches))...)
	}
	if m.stretches[s.id] == nil {
		m.stretches[s.id] = appendStretches([]graph.Range{}, s, 0)
	}
	return m.stretches[s.id]
}

func appendStretches(all []graph.Range, s *shape, start int) []graph.Range {
	if !s.partial {
		return appendRange(all, start, start+s.size.memory)
	}
	for _, o := range s.ops {
		switch from := start + o.offset.memory; o.kind {
		case opEmpty:
		case opBytes:
			all = appendRange(all, from, from+o.count)
		case opArray:
			for i := range o.count {
				all = appendStretches(all, o.shape, from+i*o.shape.size.memory)
			}
		default:
			all = appendRange(all, from, from+o.shape.size.memory)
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
func (m *mirror) readMap(s *shape, identity *unsafe.Pointer) (found mirroredMap) {
	m.scratch.reset()
	entry, entries, i := m.scratch.take(run{s, 1})
	key, value := entries.Index(i).Field(0), entries.Index(i).Field(1)
	stretches := m.stretchesOf(s)
	var cursor reflect.MapIter
	for cursor.Reset(s.mapAt(identity)); cursor.Next(); found.count++ {
		key.SetIterKey(&cursor)
		value.SetIterValue(&cursor)
		found.sum += hashStretches(stretches, entry)
	}
	return found
}

func (m *mirror) sumEntries(r run, entries unsafe.Pointer) (sum uint64) {
	stretches := m.stretchesOf(r.shape)
	for i := range r.count {
		sum += hashStretches(stretches, r.shape.at(entries, i))
	}
	return sum
}

func hashStretches(stretches []graph.Range, value unsafe.Pointer) (hash uint64) {
	for _, stretch := range stretches {
		hash = xxh3.HashSeed(bytesAt(unsafe.Add(value, stretch.From), stretch.To-stretch.From), hash)
	}
	return hash
}
