package ecs

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/layout"
)

// A Selection is the fields of one schema that a filter keeps. It knows which
// bytes those are, so that following them costs less than following the world.
type Selection struct {
	schema *Schema

	// entities has the slots in which a field may be kept, in ascending order.
	entities []selectedSlot

	// Regions marks those that hold a kept field, or say which entity has what.
	Regions []bool

	// hasInternals is set if a generator, the free stack or the order of archetypes is kept.
	hasInternals bool
}

type selectedSlot struct {
	slot int
	path fields.Path
	*slotPlan
}

// A slotPlan is what is kept of an entity. Most patterns give all slots the same.
type slotPlan struct {
	generation bool
	components []selectedComponent
}

// A selectedComponent has all its kept fields in the bytes from start up to end.
type selectedComponent struct{ index, start, end int }

// Select returns the fields that a matcher keeps.
func (s *Schema) Select(m *fields.Matcher) *Selection {
	sel := &Selection{schema: s, Regions: make([]bool, s.RegionCount())}
	for region := range FirstColumn {
		sel.Regions[region] = true
	}
	sel.hasInternals = slices.ContainsFunc(m.Kinds(), func(kind string) bool {
		return kind == "free" || kind == "archetype" || strings.HasPrefix(kind, "rng.")
	})
	plans := map[*fields.MatchState]*slotPlan{}
	for slot := range s.Config.Capacity {
		path := entityPath(slot)
		state := m.Start().After(path.String()).After(".")
		if plans[state] == nil {
			plans[state] = sel.plan(state, m.Kinds())
		}
		if plan := plans[state]; plan.generation || len(plan.components) > 0 {
			sel.entities = append(sel.entities, selectedSlot{slot, path, plan})
		}
	}
	for i := range max(s.Config.Capacity, s.Edition.MaxArchetypes()) {
		index := "[" + strconv.Itoa(i) + "]"
		sel.hasInternals = m.Start().After("free").After(index).Keeps() || m.Start().After("archetype").After(index).Keeps() || sel.hasInternals
	}
	for _, system := range s.Systems {
		state := m.Start().After("rng[" + system + "].")
		sel.hasInternals = state.After("draws").Keeps() || state.After("state").Keeps() || sel.hasInternals
	}
	return sel
}

func (sel *Selection) plan(state *fields.MatchState, kinds []string) *slotPlan {
	plan := &slotPlan{generation: state.After("generation").Keeps() || slices.Contains(kinds, "entity.generation")}
	for i, c := range sel.schema.Components {
		named := state.After(c.Name)
		start, end := keptBytes(c.Type, named, map[typeAfter][2]int{})
		if slices.ContainsFunc(kinds, func(kind string) bool { return strings.HasPrefix(kind, c.Name+".") }) {
			start, end = 0, c.size()
		}
		if start < end || (c.size() == 0 && named.Keeps()) {
			plan.components = append(plan.components, selectedComponent{i, start, end})
			sel.Regions[FirstColumn+i] = true
		}
	}
	return plan
}

type typeAfter struct {
	*layout.Type
	*fields.MatchState
}

// keptBytes returns the stretch of a value that has all its kept fields, given the state after its name.
func keptBytes(t *layout.Type, state *fields.MatchState, known map[typeAfter][2]int) (start, end int) {
	if stretch, ok := known[typeAfter{t, state}]; ok {
		return stretch[0], stretch[1]
	}
	include := func(part *layout.Type, offset int, state *fields.MatchState) {
		if from, to := keptBytes(part, state, known); from < to && start == end {
			start, end = offset+from, offset+to
		} else if from < to {
			end = offset + to
		}
	}
	switch {
	case t.Data == 0 || !state.MayKeep():
	case t.Kind == layout.Array:
		for i := range t.Len {
			include(t.Elem, i*t.Elem.Size, state.After("[").After(strconv.Itoa(i)).After("]"))
		}
	case t.Kind == layout.Struct:
		for _, f := range t.Fields {
			include(f.Type, f.Offset, state.After(".").After(f.Name))
		}
	case state.Keeps():
		end = t.Size
	}
	known[typeAfter{t, state}] = [2]int{start, end}
	return start, end
}

// Changes calls visit for the fields that differ between two states of the schema:
// all that are kept, and some near them. The old state may have empty regions.
func (sel *Selection) Changes(old, now *State, visit func(fields.Pair)) {
	first, _ := slices.BinarySearchFunc(sel.entities, min(old.Floor(), now.Floor()), func(e selectedSlot, slot int) int { return e.slot - slot })
	for _, e := range sel.entities[first:] {
		sel.entityChanges(e, old, now, visit)
	}
	if sel.hasInternals && !slices.EqualFunc(old.Regions[:ArchetypeOf], now.Regions[:ArchetypeOf], bytes.Equal) {
		fields.Changes(old.internals, now.internals, visit)
	}
}

func (s *State) internals(yield func(fields.Field) bool) {
	if len(s.Regions[Archetypes]) > 0 {
		(&lister{State: s, yield: yield}).internals()
	}
}

func (sel *Selection) entityChanges(e selectedSlot, old, now *State, visit func(fields.Pair)) {
	before, after := old.archetypeAt(e.slot), now.archetypeAt(e.slot)
	if e.generation {
		if a, b := old.generationField(before, e.slot), now.generationField(after, e.slot); a != b {
			visit(fields.Pair{Path: e.path.Member("generation"), A: a, B: b})
		}
	}
	for _, kept := range e.components {
		a, b := old.valueIn(before, kept.index, e.slot), now.valueIn(after, kept.index, e.slot)
		if (a == nil) == (b == nil) && (a == nil || bytes.Equal(a[kept.start:kept.end], b[kept.start:kept.end])) {
			continue
		}
		c := &sel.schema.Components[kept.index]
		switch path := e.path.Component(c.Name); {
		case c.size() > 0:
			walk := layout.Walk{A: a, B: b, Start: kept.start, End: kept.end, Visit: func(p fields.Pair) bool {
				visit(p)
				return true
			}}
			walk.Run(c.Type, path)
		case a == nil:
			visit(fields.Pair{Path: path, B: present})
		default:
			visit(fields.Pair{Path: path, A: present})
		}
	}
}

// generationField returns the generation of a slot with an archetype, which is nil for a free one.
func (s *State) generationField(a *archetype, slot int) fields.Value {
	if a == nil {
		return fields.Value{}
	}
	return fields.Count(s.generation(slot))
}

// valueIn returns the bytes of a component, which are nil only if the slot's archetype lacks it.
func (s *State) valueIn(a *archetype, component, slot int) []byte {
	switch {
	case a == nil || !a.has(component):
		return nil
	case s.Schema.Components[component].size() == 0:
		return []byte{}
	}
	return s.value(component, slot)
}
