// Package snapshot copies the objects that a scan has found, and later puts each back at its own address.
package snapshot

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/internal/track/shape"
)

// A Snapshot is the tracked values at one moment. The zero value is ready for use.
type Snapshot struct {
	Image graph.Image

	// Hints go with the image into a load.
	Hints []byte

	// Err says why the values could not be read, if they could not.
	Err error

	// origin is the list of roots of the tracker that filled the snapshot. For
	// that one, blocks can put each object back where it was.
	origin    *shape.Shape
	Blocks    []SavedBlock
	Functions []scan.SavedFunction
	copies    shape.Arena
}

// Size returns the bytes that the snapshot takes, or keeps from being collected.
func (s *Snapshot) Size() int {
	size := cap(s.Hints) + s.copies.Size() + cap(s.Blocks)*int(unsafe.Sizeof(SavedBlock{})) + cap(s.Functions)*int(unsafe.Sizeof(scan.SavedFunction{}))
	for _, part := range s.Image {
		size += cap(part)
	}
	for i := range s.Blocks {
		// The game may drop an object, which then lives on for the snapshot's sake.
		size += s.Blocks[i].Size().Memory
	}
	return size
}

// A SavedBlock is a shallow copy of some memory, or of the entries of a map.
type SavedBlock struct {
	shape.Run

	// Identity is the address of the memory, or the map.
	Identity unsafe.Pointer
	saved    unsafe.Pointer

	// Index is the block's index in the image, or 0 if the image has only a filtered copy.
	Index int
}

// IsOf reports whether the snapshot was filled from some values, and so can go back into them in place.
func (s *Snapshot) IsOf(v *scan.Values) bool { return s.origin == v.RootList }

// Reset keeps the image, and whatever memory will serve for a copy of the given values.
func (s *Snapshot) Reset(v *scan.Values) {
	s.Blocks = s.Blocks[:0]
	s.Functions = s.Functions[:0]
	s.Hints = s.Hints[:0]
	if !s.IsOf(v) {
		// The copies may be of another planner's shapes.
		s.copies = nil
	}
	s.origin = nil
}

// Fill copies what the latest scan has found.
func (s *Snapshot) Fill(v *scan.Values) {
	s.origin = v.RootList
	s.copies.Reset()
	data := s.Image[graph.Data]
	for block, index := range v.Blocks {
		sp := &v.Spans[index]
		saved := unsafe.Pointer(unsafe.SliceData(data))
		data = data[sp.Size().Image:]
		switch {
		case sp.Role == graph.Roots || sp.Role == graph.Box:
			// Nothing can change these.
			continue
		case sp.IsFiltered:
			continue
		case sp.Role == graph.Entries:
			saved = s.copyWhole(sp.Run, sp.Start)
		case !sp.Shape.Bulk:
			saved, _, _ = s.copies.Take(sp.Run)
			sp.Assign(saved, sp.Start)
		}
		// This is much faster than appending a literal.
		s.Blocks = slices.Grow(s.Blocks, 1)[:len(s.Blocks)+1]
		b := &s.Blocks[len(s.Blocks)-1]
		b.Run, b.Identity, b.saved, b.Index = sp.Run, sp.Identity, saved, block
		if sp.Role == graph.Memory && sp.Shape.FunctionsSum != 0 {
			s.Functions = sp.AppendFunctions(s.Functions, block, &s.copies)
		}
	}
	for _, sp := range v.Unfiltered {
		s.Blocks = append(s.Blocks, SavedBlock{Run: sp.Run, Identity: sp.Identity, saved: s.copyWhole(sp.Run, sp.Start)})
	}
}

// CopyWhole also keeps what is left out, for a map's entry that is deleted and must come back.
func (s *Snapshot) copyWhole(r shape.Run, start unsafe.Pointer) unsafe.Pointer {
	saved, _, _ := s.copies.Take(r)
	if r.Shape.Partial {
		r.CopyWhole(saved, start)
	}
	r.Assign(saved, start)
	return saved
}

// RestoreInPlace puts every object back as it was, and returns the first that
// had changed, if any. It does not write to the others, which may be tables that
// other goroutines are reading.
func (s *Snapshot) RestoreInPlace(scratch *shape.Arena) (firstChanged *SavedBlock) {
	for i := range s.Blocks {
		b := &s.Blocks[i]
		var changed bool
		if b.Shape.MapType != nil {
			changed = b.restoreMap(scratch)
		} else if !b.Same(b.Identity, b.saved) {
			changed = true
			b.Assign(b.Identity, b.saved)
		}
		if changed && firstChanged == nil {
			firstChanged = b
		}
	}
	return firstChanged
}

func (b *SavedBlock) restoreMap(scratch *shape.Arena) (changed bool) {
	m := b.Shape.MapAt(&b.Identity)
	scratch.Reset()
	// A lookup cannot tell whether float keys are as they were: 0 finds -0, and NaN finds nothing.
	floatKeys := b.Shape.Fields[0].Shape.MayHoldFloat()
	if floatKeys && m.Len() == b.Count && new(shape.Hasher).SameEntries(b.Run, b.saved, scratch.CopyEntries(b.Run, m)) {
		return false
	}
	saved := reflect.SliceAt(b.Shape.GoType, b.saved, b.Count)
	start, entries, first := scratch.Take(b.Run)
	changed = floatKeys || m.Len() != b.Count
	for i := range b.Count {
		entry := entries.Index(first + i)
		entry.Set(saved.Index(i))
		// The present value brings the parts that are left out.
		present := m.MapIndex(entry.Field(0))
		if present.IsValid() {
			entry.Field(1).Set(present)
		}
		changed = changed || !present.IsValid()
	}
	if !changed && b.Same(start, b.saved) {
		return false
	}
	b.Assign(start, b.saved)
	b.Refill(m, start)
	return true
}

// Overlaps reports whether two blocks have memory in common, or are one map.
func (b *SavedBlock) Overlaps(other *SavedBlock) bool {
	if b.Shape.MapType != nil || other.Shape.MapType != nil {
		return b.Identity == other.Identity
	}
	start, otherStart := uintptr(b.Identity), uintptr(other.Identity)
	return start < otherStart+uintptr(other.Size().Memory) && otherStart < start+uintptr(b.Size().Memory)
}

func (b *SavedBlock) HasChanged(scratch *shape.Arena) bool {
	if b.Shape.MapType == nil {
		return !b.Same(b.Identity, b.saved)
	}
	m := b.Shape.MapAt(&b.Identity)
	return m.Len() != b.Count || !new(shape.Hasher).SameEntries(b.Run, b.saved, scratch.CopyEntries(b.Run, m))
}

// RestoreFunctions puts back the functions that a restore leaves alone.
func (s *Snapshot) RestoreFunctions() {
	for i := range s.Functions {
		if f := &s.Functions[i]; f.HasChanged() {
			f.Shape.Value(f.Slot).Set(f.Value)
		}
	}
}
