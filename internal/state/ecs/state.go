package ecs

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
)

var le = binary.LittleEndian

// A State is the entities of a world at one moment.
//
// Slots are handed out from the top, and a state has only those that have ever
// been used: the last ones, from [State.Floor] on. A column holds a value for
// each of them. Where the entity lacks the component that value is left over
// from earlier, and nothing may depend on it.
type State struct {
	Schema  *Schema
	Regions [][]byte
}

// The regions of a state, by index.
const (
	// Generators has each system's seed, two state words and draw count, as u64s.
	Generators = iota
	// Archetypes has a bit for each component of each archetype, in the order
	// they came into being. The first is for entities without components.
	Archetypes
	// FreeStack has the freed slots as u16s, from the bottom.
	FreeStack
	// Generations has a u16 for each slot. A freed slot has the generation of its next entity.
	Generations
	// ArchetypeOf has a u16 for each slot: an index of Archetypes, or FreeSlot.
	ArchetypeOf
	// FirstColumn is the region of the first component. The others follow it.
	FirstColumn
)

// The sizes of a region's items, and the archetype of a slot without an entity.
const (
	GeneratorSize = 32
	ArchetypeSize = MaxComponents / 8
	FreeSlot      = 0xffff
)

// RegionCount returns how many regions a state has.
func (s *Schema) RegionCount() int { return FirstColumn + len(s.Components) }

// BySlot reports whether a region has an item for each slot. Such a region
// grows at its start, and any other at its end.
func (s *Schema) BySlot(region int) bool {
	if region >= FirstColumn {
		return !s.Components[region-FirstColumn].Singleton
	}
	return region >= Generations
}

// MaxSize returns the most bytes that a region can have.
func (s *Schema) MaxSize(region int) int64 {
	switch region {
	case Generators:
		return int64(len(s.Systems)) * GeneratorSize
	case Archetypes:
		return int64(s.Edition.MaxArchetypes()+1) * ArchetypeSize
	case FreeStack, Generations, ArchetypeOf:
		return 2 * int64(s.Config.Capacity)
	}
	size := int64(s.Components[region-FirstColumn].size())
	if s.BySlot(region) {
		return size * int64(s.Config.Capacity)
	}
	return size
}

// Floor returns the lowest slot that has ever been used.
func (s *State) Floor() int { return s.Schema.Config.Capacity - len(s.Regions[Generations])/2 }

// Len returns the number of live entities.
func (s *State) Len() int { return (len(s.Regions[Generations]) - len(s.Regions[FreeStack])) / 2 }

func (s *State) generation(slot int) int {
	return int(le.Uint16(s.Regions[Generations][2*(slot-s.Floor()):]))
}

// archetypeAt returns the archetype of the entity in a slot, or nil if there is none.
func (s *State) archetypeAt(slot int) *archetype {
	floor := s.Floor()
	if slot < floor || slot >= s.Schema.Config.Capacity {
		return nil
	}
	index := le.Uint16(s.Regions[ArchetypeOf][2*(slot-floor):])
	if index == FreeSlot {
		return nil
	}
	return s.archetype(int(index))
}

func (s *State) archetypeCount() int { return len(s.Regions[Archetypes]) / ArchetypeSize }

func (s *State) archetype(index int) *archetype {
	return (*archetype)(s.Regions[Archetypes][index*ArchetypeSize:])
}

// value returns the bytes of a slot's component.
func (s *State) value(component, slot int) []byte {
	column := s.Regions[FirstColumn+component]
	c := &s.Schema.Components[component]
	if c.Singleton {
		return column
	}
	return column[(slot-s.Floor())*c.size():][:c.size()]
}

// An archetype has a bit for each component.
type archetype [ArchetypeSize]byte

func (a *archetype) has(component int) bool { return a[component/8]>>(component%8)&1 != 0 }

// components yields the indexes of the components in ascending order.
func (a *archetype) components() iter.Seq[int] {
	return func(yield func(int) bool) {
		for first := 0; first < MaxComponents; first += 64 {
			for word := le.Uint64(a[first/8:]); word != 0; word &= word - 1 {
				if !yield(first + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// A generator is the part of a system's generator that decides its draws, and their count.
type generator struct{ s0, s1, draws uint64 }

func (s *State) generator(system int) generator {
	b := s.Regions[Generators][system*GeneratorSize:]
	return generator{s0: le.Uint64(b[8:]), s1: le.Uint64(b[16:]), draws: le.Uint64(b[24:])}
}

// counts reports whether a system's generator is a part of the fields. In the
// named edition it becomes one with its first draw, so an idle system has none.
func (s *State) counts(system int) bool {
	return s.Schema.Edition != Named || s.generator(system) != s.Schema.unused[system]
}

// WithoutLeftovers returns a copy in which a column is zero wherever the entity
// lacks the component. It shares the regions that need no change.
func (s *State) WithoutLeftovers() State {
	clean := State{Schema: s.Schema, Regions: slices.Clone(s.Regions)}
	for i, c := range s.Schema.Components {
		if !c.Singleton {
			clean.Regions[FirstColumn+i] = make([]byte, len(s.Regions[FirstColumn+i]))
		}
	}
	for slot := s.Floor(); slot < s.Schema.Config.Capacity; slot++ {
		own := s.archetypeAt(slot)
		if own == nil {
			continue
		}
		for i := range own.components() {
			if !s.Schema.Components[i].Singleton {
				copy(clean.value(i, slot), s.value(i, slot))
			}
		}
	}
	return clean
}
