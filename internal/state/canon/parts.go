package canon

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/state/cells"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/graph"
)

// A part is one encoding of some of a state. A schema has a list of them, and the
// state has the regions of each in turn.
type part interface {
	regionCount() int

	// checkStructure reports why the part of a state from a file cannot be read safely.
	checkStructure(*State) error

	isEmpty(*State) bool

	// checksum takes the checksum of the parts after this one. The argument changed is as for [Hasher.Checksum].
	checksum(h *Hasher, s *State, later uint64, changed []bool) uint64

	list(*State) fields.List
}

// A trackedPart has the game's own values. Its methods take two states that both have such a part.
type trackedPart interface {
	part

	// mayKeep reports whether a matcher may keep any of its fields.
	mayKeep(*Schema, *fields.Matcher) bool

	// isSame is a quick proof that no field differs.
	isSame(a, b *State) bool

	// differences pairs the objects of two sides first, so that one more element does not make all the later ones differ.
	differences(a, b *State, visit func(fields.Pair)) error

	// changes goes by the names of the fields, as a watch does. It may visit some that the matcher does not keep.
	changes(old, now *State, sel *Selection, visit func(fields.Pair))
}

// entityPart has the entities of package ecs.
type entityPart struct{ *ecs.Schema }

func (p entityPart) regionCount() int            { return p.RegionCount() }
func (entityPart) checkStructure(s *State) error { return s.Entities().CheckStructure() }
func (entityPart) isEmpty(s *State) bool         { return s.Entities().Len() == 0 }
func (entityPart) list(s *State) fields.List     { return s.Entities().Fields(nil, true) }

func (entityPart) checksum(h *Hasher, s *State, later uint64, changed []bool) uint64 {
	return h.entities.Checksum(s.Entities(), later, changed)
}

// cellPart has what the visit of laige.h makes.
type cellPart struct{}

func (cellPart) regionCount() int              { return cells.Parts }
func (cellPart) checkStructure(s *State) error { return s.Cells().Check() }
func (cellPart) isEmpty(s *State) bool         { return len(s.Cells()[cells.Cells]) == 0 }
func (cellPart) list(s *State) fields.List     { return s.Cells().Fields }

func (cellPart) checksum(_ *Hasher, s *State, _ uint64, _ []bool) uint64 { return s.Cells().Checksum() }

func (cellPart) mayKeep(*Schema, *fields.Matcher) bool { return true }

func (cellPart) isSame(a, b *State) bool {
	return bytes.Equal(a.Cells()[cells.Cells], b.Cells()[cells.Cells])
}

func (cellPart) differences(a, b *State, visit func(fields.Pair)) error {
	cells.Differences(a.Cells(), b.Cells(), visit)
	return nil
}

func (cellPart) changes(old, now *State, _ *Selection, visit func(fields.Pair)) {
	cells.Changes(old.Cells(), now.Cells(), visit)
}

// imagePart has Go values, as package graph reads them.
type imagePart struct{}

func (imagePart) regionCount() int    { return graph.Parts }
func (imagePart) isEmpty(*State) bool { return false }

func (imagePart) checkStructure(s *State) error {
	if s.objects() > maxObjects {
		return fmt.Errorf("there are over %d tracked objects", maxObjects)
	}
	g, err := graph.Parse(*s.Image())
	s.checked = parsedImage{g, s.imageSum()}
	return err
}

func (imagePart) checksum(h *Hasher, s *State, _ uint64, changed []bool) uint64 {
	for i, region := range s.Image() {
		if changed == nil || changed[s.Schema.FirstTracked()+i] {
			binary.LittleEndian.PutUint64(h.image[8*i:], xxh3.Hash(region))
		}
	}
	return xxh3.Hash(h.image[:])
}

func (imagePart) list(s *State) fields.List {
	return func(yield func(fields.Field) bool) {
		// A copy that keeps only some regions may have no image.
		if s.TrackedSize() == 0 {
			return
		}
		g, err := s.Graph()
		if err != nil {
			// No file gets this far, but a live world may have more types than a reader
			// accepts. A list without its tracked values would pass for complete.
			sum := xxh3.Hash(bytes.Join(s.Image()[:], nil))
			yield(fields.Field{Path: fields.Named("unlisted"), Value: fields.Value{Kind: fields.String, Text: fmt.Sprintf("%v (%016x)", err, sum)}})
			return
		}
		g.Fields(yield)
	}
}

func (imagePart) mayKeep(s *Schema, m *fields.Matcher) bool {
	return len(m.Kinds()) > 0 || slices.ContainsFunc(s.Tracked, m.MayKeep)
}

func (imagePart) isSame(a, b *State) bool {
	return slices.EqualFunc(a.Image()[:], b.Image()[:], bytes.Equal)
}

func (imagePart) differences(a, b *State, visit func(fields.Pair)) error {
	graphA, graphB, err := Graphs(a, b)
	if err == nil {
		graph.Pair(graphA, graphB).Differences(visit)
	}
	return err
}

func (p imagePart) changes(old, now *State, sel *Selection, visit func(fields.Pair)) {
	m := sel.matcher
	before, after := p.list(old), p.list(now)
	if graphBefore, graphAfter, err := sel.graphs(old, now); err == nil && graphBefore == nil {
		after = graphAfter.FieldsUnlike(nil, m)
	} else if err == nil {
		before, after = graphBefore.FieldsUnlike(graphAfter, m), graphAfter.FieldsUnlike(graphBefore, m)
	}
	fields.Changes(fields.Where(before, m.Keeps), fields.Where(after, m.Keeps), visit)
}
