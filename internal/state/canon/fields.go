package canon

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/state/cells"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/pattern"
)

// A Scope says which fields to look at.
type Scope int

// The scopes.
const (
	// Everything covers the entities, the tracked values, the generators, and the
	// order of free slots and archetypes.
	Everything Scope = iota

	// Visible covers only what the game sees: the entities and their components,
	// as the diff of the C++ tools does, and the tracked values.
	Visible
)

// Fields lists the whole state.
func (s *State) Fields() fields.List {
	return fields.Concat(s.EntitiesUnlike(nil, Everything), s.TrackedFields)
}

// EntitiesUnlike lists the fields of the entities, and leaves out most of those
// that another state has alike. That may be nil, or of another schema.
func (s *State) EntitiesUnlike(other *State, scope Scope) fields.List {
	switch {
	case s.Schema.ECS == nil:
		return fields.Concat()
	case other == nil:
		return s.Entities().Fields(nil, scope == Everything)
	}
	return s.Entities().Fields(other.Entities(), scope == Everything)
}

// KeptUnlike is [State.EntitiesUnlike] and then the tracked values, as far as a matcher keeps them.
func (s *State) KeptUnlike(other *State, m *pattern.Matcher) fields.List {
	return fields.Where(fields.Concat(s.EntitiesUnlike(other, Everything), s.TrackedFields), func(path fields.Path) bool {
		return m.Start().After(path.String()).Keeps()
	})
}

// TrackedFields lists the tracked values, if there are any.
func (s *State) TrackedFields(yield func(fields.Field) bool) {
	if s.Schema.HasCells {
		s.Cells().Fields(yield)
		return
	}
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

// HasSameTracked reports whether two states have the same tracked values, or both none.
func (s *State) HasSameTracked(other *State) bool {
	if s.Schema.HasCells && other.Schema.HasCells {
		return bytes.Equal(s.Cells()[cells.Cells], other.Cells()[cells.Cells])
	}
	return slices.EqualFunc(s.Regions[s.Schema.FirstTracked():], other.Regions[other.Schema.FirstTracked():], bytes.Equal)
}

// HasSameEntityBytes is a quick proof that two states have the same entities, or both none.
func (s *State) HasSameEntityBytes(other *State, scope Scope) bool {
	if s.Schema.ECS == nil || other.Schema.ECS == nil {
		return s.Schema.ECS == other.Schema.ECS
	}
	return s.Entities().SameBytes(other.Entities(), scope == Everything)
}
