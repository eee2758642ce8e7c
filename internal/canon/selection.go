package canon

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/laige-go/laige/internal/fields"
	"github.com/laige-go/laige/internal/layout"
	"github.com/laige-go/laige/internal/pattern"
)

// A Selection is the fields of one schema that a filter keeps. It knows which
// bytes those are, so that the cost of following them is not that of the world.
type Selection struct {
	matcher *pattern.Matcher
	schema  *Schema

	// entities has the slots in which a field may be kept, in ascending order.
	entities []selectedSlot

	// regions marks those that hold a kept field, or say which entity has what.
	regions []bool

	// hasBooks is set if a generator, the free stack or the order of archetypes is kept.
	hasBooks bool
}

type selectedSlot struct {
	slot int
	name string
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
func (s *Schema) Select(m *pattern.Matcher) *Selection {
	sel := &Selection{matcher: m, schema: s, regions: make([]bool, s.RegionCount())}
	for region := range FirstColumn {
		sel.regions[region] = true
	}
	plans := map[*pattern.State]*slotPlan{}
	for slot := range s.Config.Capacity {
		name := "entity[" + strconv.Itoa(slot) + "]."
		state := m.Start().After(name)
		if plans[state] == nil {
			plans[state] = sel.plan(state)
		}
		if plan := plans[state]; plan.generation || len(plan.components) > 0 {
			sel.entities = append(sel.entities, selectedSlot{slot, name, plan})
		}
	}
	for i := range max(s.Config.Capacity, s.Edition.MaxArchetypes()) {
		index := "[" + strconv.Itoa(i) + "]"
		sel.hasBooks = m.Start().After("free").After(index).Keeps() || m.Start().After("archetype").After(index).Keeps() || sel.hasBooks
	}
	for _, system := range s.Systems {
		state := m.Start().After("rng[" + system + "].")
		sel.hasBooks = state.After("draws").Keeps() || state.After("state").Keeps() || sel.hasBooks
	}
	if slices.ContainsFunc(s.Tracked, func(name string) bool { return m.Start().After(name).MayKeep() }) {
		for region := s.FirstTracked(); region < len(sel.regions); region++ {
			sel.regions[region] = true
		}
	}
	return sel
}

func (sel *Selection) plan(state *pattern.State) *slotPlan {
	plan := &slotPlan{generation: state.After("generation").Keeps()}
	for i, c := range sel.schema.Components {
		named := state.After(c.Name)
		start, end := keptBytes(c.Type, named, map[typeAfter][2]int{})
		if start < end || c.size() == 0 && named.Keeps() {
			plan.components = append(plan.components, selectedComponent{i, start, end})
			sel.regions[FirstColumn+i] = true
		}
	}
	return plan
}

type typeAfter struct {
	*layout.Type
	*pattern.State
}

// keptBytes returns the stretch of a value that has all its kept fields, given the state after its name.
func keptBytes(t *layout.Type, state *pattern.State, known map[typeAfter][2]int) (start, end int) {
	if stretch, ok := known[typeAfter{t, state}]; ok {
		return stretch[0], stretch[1]
	}
	include := func(part *layout.Type, offset int, state *pattern.State) {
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

// Regions marks the regions that [Selection.Changes] looks at.
func (sel *Selection) Regions() []bool { return sel.regions }

// A Change is a field with two values. One that is empty is of a field that does not exist.
type Change struct{ Name, Old, New string }

// Changes calls visit for each kept field that differs between two states of the
// schema. If old is nil, that is every kept field.
func (sel *Selection) Changes(old, now *State, visit func(Change)) {
	kept := func(c Change) {
		if sel.matcher.Keeps(c.Name) {
			visit(c)
		}
	}
	if old == nil {
		old = sel.schema.emptyState()
	}
	first, _ := slices.BinarySearchFunc(sel.entities, min(old.Floor(), now.Floor()), func(e selectedSlot, slot int) int { return e.slot - slot })
	for _, e := range sel.entities[first:] {
		sel.entityChanges(e, [2]*State{old, now}, kept)
	}
	if sel.hasBooks && !slices.EqualFunc(old.Regions[:ArchetypeOf], now.Regions[:ArchetypeOf], bytes.Equal) {
		changesByName(old.books, now.books, kept)
	}
	if sel.schema.HasTracked() && sel.regions[sel.schema.FirstTracked()] && !sameTracked(old, now) {
		changesByName(sel.keptOf(old.trackedFields), sel.keptOf(now.trackedFields), visit)
	}
}

// emptyState returns a state without any field. No game is in it.
func (s *Schema) emptyState() *State {
	return &State{Schema: s, Regions: make([][]byte, s.RegionCount())}
}

// books lists what the engine keeps for itself.
func (s *State) books(yield func(fields.Field) bool) {
	if l := (lister{State: s, yield: yield}); len(s.Regions[Archetypes]) > 0 && l.generators() && l.freeStack() {
		l.archetypes()
	}
}

func (sel *Selection) keptOf(list fields.List) fields.List {
	return fields.Where(list, sel.matcher.Keeps)
}

func (sel *Selection) entityChanges(e selectedSlot, states [2]*State, visit func(Change)) {
	archetypes := [2]*archetype{states[0].archetypeAt(e.slot), states[1].archetypeAt(e.slot)}
	if e.generation {
		var generations [2]int
		var texts [2]string
		for side, s := range states {
			if archetypes[side] != nil {
				generations[side] = s.generation(e.slot)
			}
		}
		for side, generation := range generations {
			if generation != 0 && generations[0] != generations[1] {
				texts[side] = strconv.Itoa(generation)
			}
		}
		if texts != [2]string{} {
			visit(Change{e.name + "generation", texts[0], texts[1]})
		}
	}
	for _, kept := range e.components {
		var values [2][]byte
		var has [2]bool
		for side, s := range states {
			has[side] = archetypes[side] != nil && archetypes[side].has(kept.index)
			if has[side] {
				values[side] = s.value(kept.index, e.slot)
			}
		}
		if has[0] != has[1] || has[0] && !bytes.Equal(values[0][kept.start:kept.end], values[1][kept.start:kept.end]) {
			componentChanges(&sel.schema.Components[kept.index], e.name, kept, has, values, visit)
		}
	}
}

func componentChanges(c *Component, entity string, kept selectedComponent, has [2]bool, values [2][]byte, visit func(Change)) {
	if c.size() == 0 {
		present := map[bool]string{true: "present"}
		visit(Change{entity + c.Name, present[has[0]], present[has[1]]})
		return
	}
	c.Type.Leaves(entity+c.Name, kept.start, kept.end, values, func(name string, kind layout.Kind, offset int) {
		var texts [2]string
		for side, value := range values {
			if has[side] {
				texts[side] = kind.Field("", value[offset:]).Value
			}
		}
		visit(Change{name, texts[0], texts[1]})
	})
}

func changesByName(old, now fields.List, visit func(Change)) {
	var names []string
	before := map[string]string{}
	for f := range old {
		names = append(names, f.Name)
		before[f.Name] = f.Value
	}
	for f := range now {
		if before[f.Name] != f.Value {
			visit(Change{f.Name, before[f.Name], f.Value})
		}
		delete(before, f.Name)
	}
	for _, name := range names {
		if value, gone := before[name]; gone {
			visit(Change{Name: name, Old: value})
		}
	}
}

// CompareKept is [Compare] for the fields that a matcher keeps. Tracked values go by name.
func CompareKept(step string, a, b *State, m *pattern.Matcher, limit int) (fields.Finding, error) {
	return fields.Diff(step, a.keptUnlike(b, m), b.keptUnlike(a, m), limit)
}

// KeptDifferences calls visit for each kept field in which two states of any schemas differ.
func KeptDifferences(a, b *State, m *pattern.Matcher, visit func(Change)) {
	changesByName(a.keptUnlike(b, m), b.keptUnlike(a, m), visit)
}

func (s *State) keptUnlike(other *State, m *pattern.Matcher) fields.List {
	return fields.Where(fields.Concat(s.fieldsUnlike(other, Everything), s.trackedFields), func(name string) bool {
		return m.Start().After(name).Keeps()
	})
}
