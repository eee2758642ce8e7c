package sim

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// Fields yields the whole state as names and readable values. Names have no
// spaces, and values whose bits differ never print alike:
//
//	entity[62].generation   1
//	entity[62].Velocity.X   -0.25
//	rng[spawn].draws        17
//	free[0]                 entity[61]#2
//	archetype[0]            Position+Velocity
//
// free is the stack of freed slots from the bottom, each as the entity it
// will become; archetype is the order in which loops visit them.
func (w *World) Fields() iter.Seq2[string, string] { return w.fields }

// Fields is [World.Fields] at the time of the snapshot.
func (s *Snapshot) Fields() iter.Seq2[string, string] { return s.contents().fields }

func (s *state) fields(yield func(name, value string) bool) {
	_ = s != nil && s.entityFields(yield) && s.generatorFields(yield) && s.orderFields(yield)
}

func (s *state) entityFields(yield func(name, value string) bool) bool {
	var buf []byte
	for slot := range s.alive.from(s.floor) {
		prefix := "entity[" + strconv.Itoa(slot) + "]."
		if !yield(prefix+"generation", strconv.Itoa(int(s.generations[slot]))) {
			return false
		}
		for _, c := range s.archetypeAt(slot).components() {
			buf = s.canonical(buf, c, slot)
			if t := &s.components[c]; !t.Fields(prefix+t.name, buf, yield) {
				return false
			}
		}
	}
	return true
}

func (s *state) generatorFields(yield func(name, value string) bool) bool {
	for i, name := range s.systemNames {
		_, s0, s1 := s.rands[i].State()
		if !yield("rng["+name+"].draws", strconv.FormatUint(s.rands[i].Draws(), 10)) ||
			!yield("rng["+name+"].state", fmt.Sprintf("%016x:%016x", s0, s1)) {
			return false
		}
	}
	return true
}

func (s *state) orderFields(yield func(name, value string) bool) bool {
	for i, slot := range s.freed {
		if !yield("free["+strconv.Itoa(i)+"]", s.entityAt(int(slot)).String()) {
			return false
		}
	}
	for i := range s.archetypes[1:] {
		var names []string
		for _, c := range s.archetypes[i+1].components() {
			names = append(names, s.components[c].name)
		}
		if !yield("archetype["+strconv.Itoa(i)+"]", strings.Join(names, "+")) {
			return false
		}
	}
	return true
}
