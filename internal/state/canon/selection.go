package canon

import (
	"slices"

	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/graph"
)

// A Selection is the fields of one schema that a filter keeps.
type Selection struct {
	// Regions marks those that [Selection.Changes] looks at.
	Regions []bool

	matcher *fields.Matcher

	// entities is nil for a state without any. hasTracked is set if a tracked field may be kept.
	entities   *ecs.Selection
	hasTracked bool

	// latest is of the newer state of the last changes, which is most often the older state of the next.
	latest parsedImage
}

// Select returns the fields that a matcher keeps.
func (s *Schema) Select(m *fields.Matcher) *Selection {
	sel := &Selection{matcher: m}
	if s.ECS != nil {
		sel.entities = s.ECS.Select(m)
		sel.Regions = slices.Clip(sel.entities.Regions)
	}
	sel.hasTracked = s.tracked != nil && s.tracked.mayKeep(s, m)
	for len(sel.Regions) < s.RegionCount() {
		sel.Regions = append(sel.Regions, sel.hasTracked)
	}
	return sel
}

// Changes calls visit for each kept field that differs between two states of the
// schema. If old is nil, that is every kept field.
func (sel *Selection) Changes(old, now *State, visit func(fields.Pair)) {
	if old == nil {
		old = &State{Schema: now.Schema, Regions: make([][]byte, len(now.Regions))}
	}
	visitKept := func(p fields.Pair) {
		if sel.matcher.Keeps(p.Path) {
			visit(p)
		}
	}
	if sel.entities != nil {
		sel.entities.Changes(old.Entities(), now.Entities(), visitKept)
	}
	if sel.hasTracked && !old.HasSameTracked(now) {
		now.Schema.tracked.changes(old, now, sel, visitKept)
	}
}

// graphs is [Graphs], but the first is nil for a state without regions.
func (sel *Selection) graphs(old, now *State) (before, after *graph.Graph, err error) {
	if before = sel.latest.takeFor(old); before == nil && old.TrackedSize() > 0 {
		if before, err = old.Graph(); err != nil {
			return nil, nil, err
		}
	}
	if after, err = now.Graph(); err != nil {
		return nil, nil, err
	}
	sel.latest = parsedImage{after, now.imageSum()}
	if before != nil {
		// Both are states of one world, which has come to know no fewer names.
		before.Constants = after.Constants
	}
	return before, after, nil
}
