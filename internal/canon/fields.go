package canon

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/fields"
)

// A Scope says which fields to look at.
type Scope int

// The scopes.
const (
	// Everything covers the entities, the tracked values, the generators, and the
	// order of free slots and archetypes.
	Everything Scope = iota
	// Entities covers only what the game sees: the entities and their components,
	// as the diff of the C++ tools does, and the tracked values.
	Entities
)

// Fields lists the whole state.
func (s *State) Fields() fields.List {
	return func(yield func(fields.Field) bool) {
		l := lister{State: s, yield: yield}
		if l.list(Everything) {
			s.trackedFields(yield)
		}
	}
}

// fieldsUnlike lists the fields of s but for its tracked values, and passes over
// most of those that another state has alike. It does so without printing them,
// so that the cost of a comparison follows the difference. The other state may be
// of another schema.
func (s *State) fieldsUnlike(other *State, scope Scope) fields.List {
	return func(yield func(fields.Field) bool) {
		l := lister{State: s, other: other, yield: yield}
		l.list(scope)
	}
}

// Compare finds the fields in which two states differ, and lists at most limit
// of them. The finding names the given step.
func Compare(step string, a, b *State, scope Scope, limit int) (finding fields.Finding, err error) {
	finding = fields.NewFinding(step, limit)
	if !sameBytes(a, b, scope) {
		finding, err = fields.Diff(step, a.fieldsUnlike(b, scope), b.fieldsUnlike(a, scope), limit)
	}
	if err != nil {
		return finding, err
	}
	tracked, err := CompareTracked(step, a, b, limit)
	finding.Extend(tracked)
	return finding, err
}

// Equal reports whether two states have the same fields.
func Equal(a, b *State, scope Scope) bool {
	if !sameTracked(a, b) {
		return false
	}
	finding, err := Compare("", a, b, scope, 0)
	return err == nil && finding.Count == 0
}

// sameBytes is the quick proof that all but the tracked values are equal. States
// can be equal without it, because of the values that columns have left over.
func sameBytes(a, b *State, scope Scope) bool {
	if a.Schema.FirstTracked() != b.Schema.FirstTracked() {
		return false
	}
	for i := range a.Schema.FirstTracked() {
		ignored := scope == Entities && i == Generators
		if !ignored && !bytes.Equal(a.Regions[i], b.Regions[i]) {
			return false
		}
	}
	return a.Schema.sameEntities(b.Schema) && (scope == Entities || a.Schema.sameGenerators(b.Schema))
}

// A lister yields fields. Its methods report whether yield wants more.
type lister struct {
	*State
	other *State
	yield func(fields.Field) bool
}

func (l *lister) list(scope Scope) bool {
	return l.entities() && (scope == Entities || l.generators() && l.freeStack() && l.archetypes())
}

func (l *lister) entities() bool {
	twins := l.twins()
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
		moved := (own == nil) != (others == nil) || own != nil && *own != *others
		if moved && !l.landmark("entity["+strconv.Itoa(slot)+"]") {
			return false
		}
		if own != nil && !l.entity(slot, own, others, twins) {
			return false
		}
	}
	return l.landmark("end of entities")
}

// landmark yields a field that both sides of a comparison have alike, and that
// is therefore never reported. The differ orders the fields that only one side
// has by the shared ones between them, and the real ones have been passed over.
func (l *lister) landmark(name string) bool {
	return l.other == nil || l.yield(fields.Field{Name: name, Value: "here"})
}

// twins returns, for each component, the index of the same one in the other state, or -1.
func (l *lister) twins() []int {
	twins := make([]int, len(l.Schema.Components))
	for i, c := range l.Schema.Components {
		twins[i] = -1
		if l.other != nil {
			twins[i] = slices.IndexFunc(l.other.Schema.Components, c.equal)
		}
	}
	return twins
}

func (l *lister) entity(slot int, own, others *archetype, twins []int) bool {
	name := func(part string) string { return "entity[" + strconv.Itoa(slot) + "]." + part }
	if generation := l.generation(slot); others == nil || generation != l.other.generation(slot) {
		if !l.yield(fields.Field{Name: name("generation"), Value: strconv.Itoa(generation), Kind: fields.Exact}) {
			return false
		}
	}
	for i := range own.components() {
		c := &l.Schema.Components[i]
		value := l.value(i, slot)
		var twin []byte
		if others != nil && twins[i] >= 0 && others.has(twins[i]) {
			twin = l.other.value(twins[i], slot)
			if bytes.Equal(value, twin) {
				continue
			}
		}
		var more bool
		if c.size() == 0 {
			more = l.yield(fields.Field{Name: name(c.Name), Value: "present", Kind: fields.Exact})
		} else {
			more = c.Type.Walk(name(c.Name), value, twin, l.yield)
		}
		if !more {
			return false
		}
	}
	return true
}

func (l *lister) generators() bool {
	for i, name := range l.Schema.Systems {
		// Against a generator that has drawn, a count of 0 says more than no field.
		if !l.counts(i) && !l.otherHasDrawn(name) {
			continue
		}
		g := l.generator(i)
		draws := fields.Field{Name: "rng[" + name + "].draws", Value: strconv.FormatUint(g.draws, 10), Kind: fields.Draws}
		state := fields.Field{Name: "rng[" + name + "].state", Value: fmt.Sprintf("%016x:%016x", g.s0, g.s1), Kind: fields.Exact}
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
		if !l.yield(fields.Field{Name: "free[" + strconv.Itoa(i) + "]", Value: fmt.Sprintf("entity[%d]#%d", slot, generation), Kind: fields.Order}) {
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
		if !l.yield(fields.Field{Name: "archetype[" + strconv.Itoa(i-1) + "]", Value: strings.Join(names, "+"), Kind: fields.Order}) {
			return false
		}
	}
	return true
}
