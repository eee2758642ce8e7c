package canon

import (
	"github.com/laige-go/laige/internal/state/fields"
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
	var lists []fields.List
	for _, p := range s.Schema.parts {
		lists = append(lists, p.list(s))
	}
	return fields.Concat(lists...)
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
func (s *State) KeptUnlike(other *State, m *fields.Matcher) fields.List {
	return fields.Where(fields.Concat(s.EntitiesUnlike(other, Everything), s.TrackedFields), m.WouldKeep)
}

// TrackedFields lists the tracked values, if there are any.
func (s *State) TrackedFields(yield func(fields.Field) bool) {
	if p := s.Schema.tracked; p != nil {
		p.list(s)(yield)
	}
}

// HasSameTracked reports whether two states have the same tracked values, or both none.
func (s *State) HasSameTracked(other *State) bool {
	p := s.Schema.tracked
	return p == other.Schema.tracked && (p == nil || p.isSame(s, other))
}

// TrackedDifferences calls visit for the tracked values in which another state differs. It visits
// none if the two are of different encodings, or differ in a way that shows only in the fields' names.
func (s *State) TrackedDifferences(other *State, visit func(fields.Pair)) error {
	if p := s.Schema.tracked; p != nil && p == other.Schema.tracked {
		return p.differences(s, other, visit)
	}
	return nil
}

// HasSameEntityBytes is a quick proof that two states have the same entities, or both none.
func (s *State) HasSameEntityBytes(other *State, scope Scope) bool {
	if s.Schema.ECS == nil || other.Schema.ECS == nil {
		return s.Schema.ECS == other.Schema.ECS
	}
	return s.Entities().SameBytes(other.Entities(), scope == Everything)
}
