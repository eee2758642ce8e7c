package ecs

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/layout"
)

// SameBytes is the quick proof that two states have the same fields. They can
// have those without it, because of the values that columns have left over.
func (s *State) SameBytes(other *State, withInternals bool) bool {
	if len(s.Regions) != len(other.Regions) {
		return false
	}
	for i, region := range s.Regions {
		if (withInternals || i != Generators) && !bytes.Equal(region, other.Regions[i]) {
			return false
		}
	}
	return s.Schema.sameEntities(other.Schema) && (!withInternals || s.Schema.sameGenerators(other.Schema))
}

// Fields lists the entities, and if asked the engine's internals: the generators,
// and the order of free slots and of archetypes.
//
// If other is not nil, most of the fields that it has alike are left out, so that
// the cost of a comparison follows the difference. It may be of another schema.
func (s *State) Fields(other *State, withInternals bool) fields.List {
	return func(yield func(fields.Field) bool) {
		l := lister{State: s, other: other, yield: yield}
		if l.entities() && withInternals {
			l.internals()
		}
	}
}

// EntityRoot starts the path of every field of an entity.
const EntityRoot = "entity"

func entityPath(slot int) fields.Path { return fields.Named(EntityRoot).At(slot) }

// present is the value of a component without data.
var present = fields.Describe("present")

// A lister yields fields. Its methods report whether yield wants more.
type lister struct {
	*State
	other *State
	yield func(fields.Field) bool
}

func (l *lister) internals() bool { return l.generators() && l.freeStack() && l.archetypes() }

func (l *lister) entities() bool {
	counterparts := l.counterparts()
	first, end := l.Floor(), l.Schema.Config.Capacity
	if l.other != nil {
		first, end = min(first, l.other.Floor()), max(end, l.other.Schema.Config.Capacity)
	}
	for slot := first; slot < end; slot++ {
		own := l.archetypeAt(slot)
		var others *archetype
		if l.other != nil {
			others = l.other.archetypeAt(slot)
		}
		moved := (own == nil) != (others == nil) || (own != nil && *own != *others)
		if moved && l.other != nil && !l.separator(entityPath(slot)) {
			return false
		}
		if own != nil && !l.entity(slot, own, others, counterparts) {
			return false
		}
	}
	return l.other == nil || l.separator(fields.Named("end of entities"))
}

// separator yields a field that both sides of a comparison have alike, so no report
// shows it. The differ needs such fields to put in order those that only one side has.
func (l *lister) separator(path fields.Path) bool {
	return l.yield(fields.Field{Path: path, Value: present})
}

// counterparts returns, for each component, the index of the same one in the other state, or -1.
func (l *lister) counterparts() []int {
	indexes := slices.Repeat([]int{-1}, len(l.Schema.Components))
	for i := 0; i < len(indexes) && l.other != nil; i++ {
		indexes[i] = slices.IndexFunc(l.other.Schema.Components, l.Schema.Components[i].equal)
	}
	return indexes
}

func (l *lister) entity(slot int, own, others *archetype, counterparts []int) bool {
	if generation := l.generation(slot); others == nil || generation != l.other.generation(slot) {
		if !l.yield(fields.Field{Path: entityPath(slot).Member("generation"), Value: fields.Count(generation)}) {
			return false
		}
	}
	for i := range own.components() {
		value := l.value(i, slot)
		var otherValue []byte
		if others != nil && counterparts[i] >= 0 && others.has(counterparts[i]) {
			otherValue = l.other.value(counterparts[i], slot)
			if bytes.Equal(value, otherValue) {
				continue
			}
		}
		if !l.component(&l.Schema.Components[i], slot, value, otherValue) {
			return false
		}
	}
	return true
}

func (l *lister) component(c *Component, slot int, value, otherValue []byte) bool {
	path := entityPath(slot).Component(c.Name)
	if c.size() == 0 {
		return l.yield(fields.Field{Path: path, Value: present})
	}
	walk := layout.Walk{A: value, B: otherValue, End: len(value), Visit: func(p fields.Pair) bool {
		return l.yield(fields.Field{Path: p.Path, Value: p.A})
	}}
	return walk.Run(c.Type, path)
}

func (l *lister) generators() bool {
	for i, name := range l.Schema.Systems {
		// Against a generator that has drawn, a count of 0 says more than no field.
		if !l.counts(i) && !l.otherHasDrawn(name) {
			continue
		}
		g, path := l.generator(i), fields.Named("rng").Key(name)
		draws := fields.Field{Path: path.Member("draws"), Value: fields.Count(g.draws), Role: fields.Draws}
		state := fields.Field{Path: path.Member("state"), Value: fields.Describe(fmt.Sprintf("%016x:%016x", g.s0, g.s1))}
		if !l.yield(draws) || !l.yield(state) {
			return false
		}
	}
	return true
}

func (l *lister) otherHasDrawn(system string) bool {
	if l.other == nil {
		return false
	}
	i := slices.Index(l.other.Schema.Systems, system)
	return i >= 0 && l.other.counts(i)
}

// freeStack lists each freed slot as the entity that it will become.
func (l *lister) freeStack() bool {
	for i := range len(l.Regions[FreeStack]) / 2 {
		slot, generation := l.freed(i)
		if l.other != nil && i < len(l.other.Regions[FreeStack])/2 {
			if otherSlot, otherGeneration := l.other.freed(i); slot == otherSlot && generation == otherGeneration {
				continue
			}
		}
		if !l.yield(fields.Field{Path: fields.Named("free").At(i), Value: fields.Describe(fmt.Sprintf("entity[%d]#%d", slot, generation)), Role: fields.Order}) {
			return false
		}
	}
	return true
}

func (s *State) freed(i int) (slot, generation int) {
	slot = int(le.Uint16(s.Regions[FreeStack][2*i:]))
	return slot, s.generation(slot)
}

func (l *lister) archetypes() bool {
	if l.other != nil && bytes.Equal(l.Regions[Archetypes], l.other.Regions[Archetypes]) && l.Schema.sameEntities(l.other.Schema) {
		return true
	}
	// The first archetype is the empty one, which every world has.
	for i := 1; i < l.archetypeCount(); i++ {
		var names []string
		for c := range l.archetype(i).components() {
			names = append(names, l.Schema.Components[c].Name)
		}
		if l.Schema.Edition == Named {
			slices.Sort(names)
		}
		if !l.yield(fields.Field{Path: fields.Named("archetype").At(i - 1), Value: fields.Describe(strings.Join(names, "+")), Role: fields.Order}) {
			return false
		}
	}
	return true
}
