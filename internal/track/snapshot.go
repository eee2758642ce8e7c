package track

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
)

// A Snapshot is the tracked values at one moment. The zero value is ready for
// [Tracker.Snapshot].
type Snapshot struct {
	Image graph.Image

	// Hints go with the image to [Tracker.Load].
	Hints []byte

	// Err says why the values could not be read, if they could not.
	Err error

	// origin is the list of roots of the tracker that filled the snapshot. For
	// that one, blocks can put each object back where it was.
	origin    *shape
	blocks    []savedBlock
	functions []savedFunction
	copies    arena
}

// size returns the bytes that the snapshot takes, or keeps from being collected.
func (s *Snapshot) size() int {
	size := cap(s.Hints) + s.copies.size() + cap(s.blocks)*int(unsafe.Sizeof(savedBlock{})) + cap(s.functions)*int(unsafe.Sizeof(savedFunction{}))
	for _, part := range s.Image {
		size += cap(part)
	}
	for i := range s.blocks {
		// The game may drop an object, which then lives on for the snapshot's sake.
		size += s.blocks[i].size().memory
	}
	return size
}

// A savedBlock is a shallow copy of some memory, or of the entries of a map.
type savedBlock struct {
	run

	// identity is the address of the memory, or the map.
	identity unsafe.Pointer
	saved    unsafe.Pointer

	// index is that of the block in the image, or 0 if the image has only a filtered copy.
	index int
}

// fill copies what the scanner has just found.
func (s *Snapshot) fill(sc *scanner) {
	s.copies.reset()
	data := s.Image[graph.Data]
	for block, index := range sc.blocks {
		sp := &sc.spans[index]
		saved := unsafe.Pointer(unsafe.SliceData(data))
		data = data[sp.size().image:]
		switch {
		case sp.role == graph.Roots || sp.role == graph.Box:
			// Nothing can change these.
			continue
		case sp.isFiltered:
			continue
		case sp.role == graph.Entries:
			saved = s.copyWhole(sp.run, sp.start)
		case !sp.shape.bulk:
			saved, _, _ = s.copies.take(sp.run)
			sp.assign(saved, sp.start)
		}
		// As in scanner.add, this is much faster than appending a literal.
		s.blocks = slices.Grow(s.blocks, 1)[:len(s.blocks)+1]
		b := &s.blocks[len(s.blocks)-1]
		b.run, b.identity, b.saved, b.index = sp.run, sp.identity, saved, block
		if sp.role == graph.Memory && sp.shape.functionsSum != 0 {
			s.functions = sp.appendFunctions(s.functions, block, &s.copies)
		}
	}
	for _, b := range sc.unfiltered {
		b.saved = s.copyWhole(b.run, b.saved)
		s.blocks = append(s.blocks, b)
	}
}

// copyWhole also keeps what is left out, for a map's entry that is deleted and must come back.
func (s *Snapshot) copyWhole(r run, start unsafe.Pointer) unsafe.Pointer {
	saved, _, _ := s.copies.take(r)
	if r.shape.partial {
		r.copyWhole(saved, start)
	}
	r.assign(saved, start)
	return saved
}

// restoreInPlace puts every object back as it was, and returns the first that
// had changed, if any. It does not write to the others, which may be tables that
// other goroutines are reading.
func (s *Snapshot) restoreInPlace(scratch *arena) (firstChanged *savedBlock) {
	for i := range s.blocks {
		b := &s.blocks[i]
		var changed bool
		if b.shape.mapType != nil {
			changed = b.restoreMap(scratch)
		} else if !b.same(b.identity, b.saved) {
			changed = true
			b.assign(b.identity, b.saved)
		}
		if changed && firstChanged == nil {
			firstChanged = b
		}
	}
	return firstChanged
}

func (b *savedBlock) restoreMap(scratch *arena) (changed bool) {
	m := b.shape.mapAt(&b.identity)
	scratch.reset()
	// A lookup cannot tell whether float keys are as they were: 0 finds -0, and NaN finds nothing.
	floatKeys := b.shape.fields[0].shape.mayHoldFloat()
	if floatKeys && m.Len() == b.count && new(hasher).sameEntries(b.run, b.saved, scratch.copyEntries(b.run, m)) {
		return false
	}
	saved := reflect.SliceAt(b.shape.goType, b.saved, b.count)
	start, entries, first := scratch.take(b.run)
	changed = floatKeys || m.Len() != b.count
	for i := range b.count {
		entry := entries.Index(first + i)
		entry.Set(saved.Index(i))
		// The present value brings the parts that are left out.
		present := m.MapIndex(entry.Field(0))
		if present.IsValid() {
			entry.Field(1).Set(present)
		}
		changed = changed || !present.IsValid()
	}
	if !changed && b.same(start, b.saved) {
		return false
	}
	b.assign(start, b.saved)
	b.refill(m, start)
	return true
}

func (s *shape) mayHoldFloat() bool {
	s = s.innermost()
	for _, f := range s.fields {
		if f.shape.mayHoldFloat() {
			return true
		}
	}
	kind := s.goType.Kind()
	return kind == reflect.Float32 || kind == reflect.Float64 || kind == reflect.Interface
}

// overlaps reports whether two blocks have memory in common, or are one map.
func (b *savedBlock) overlaps(other *savedBlock) bool {
	if b.shape.mapType != nil || other.shape.mapType != nil {
		return b.identity == other.identity
	}
	start, otherStart := uintptr(b.identity), uintptr(other.identity)
	return start < otherStart+uintptr(other.size().memory) && otherStart < start+uintptr(b.size().memory)
}
