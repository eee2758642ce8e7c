package ecs

import (
	"fmt"
)

// CheckStructure reports why a state from a file cannot be read safely. Every
// other function of this package may assume that it has passed.
func (s *State) CheckStructure() error {
	if err := s.checkSizes(); err != nil {
		return err
	}
	if err := s.checkArchetypes(); err != nil {
		return err
	}
	return s.checkSlots()
}

func (s *State) checkSizes() error {
	slots := len(s.Regions[Generations]) / 2
	for i, region := range s.Regions {
		size := int64(len(region))
		want := s.Schema.MaxSize(i)
		switch {
		case size > want:
		case i == Archetypes:
			want = max(size/ArchetypeSize, 1) * ArchetypeSize
		case i == FreeStack:
			want = size / 2 * 2
		case s.Schema.BySlot(i) && want > 0:
			want = want / int64(s.Schema.Config.Capacity) * int64(slots)
		}
		if size != want {
			return fmt.Errorf("region %d has %d bytes, where %d belong", i, size, want)
		}
	}
	return nil
}

func (s *State) checkArchetypes() error {
	for i := range s.archetypeCount() {
		count := 0
		for c := range s.archetype(i).components() {
			if c >= len(s.Schema.Components) {
				return fmt.Errorf("archetype %d has component %d, which does not exist", i, c+1)
			}
			count++
		}
		if (count == 0) != (i == 0) || count > MaxPerEntity {
			return fmt.Errorf("archetype %d has %d components", i, count)
		}
	}
	return nil
}

// checkSlots holds the free stack against the slots without an entity.
func (s *State) checkSlots() error {
	floor, capacity := s.Floor(), s.Schema.Config.Capacity
	generations, archetypeOf := s.Regions[Generations], s.Regions[ArchetypeOf]
	archetypes, free := s.archetypeCount(), 0
	for i := 0; i < len(generations); i += 2 {
		index := int(le.Uint16(archetypeOf[i:]))
		switch {
		case le.Uint16(generations[i:]) == 0:
			return fmt.Errorf("slot %d has generation 0", floor+i/2)
		case index == FreeSlot:
			free++
		case index >= archetypes:
			return fmt.Errorf("slot %d has archetype %d, which does not exist", floor+i/2, index)
		}
	}
	stack := s.Regions[FreeStack]
	if len(stack)/2 != free {
		return fmt.Errorf("%d slots are free, but the free stack has %d", free, len(stack)/2)
	}
	var seen [MaxCapacity / 64]uint64
	for i := 0; i < len(stack); i += 2 {
		slot := int(le.Uint16(stack[i:]))
		if slot < floor || slot >= capacity || s.archetypeAt(slot) != nil || seen[slot/64]>>(slot%64)&1 != 0 {
			return fmt.Errorf("the free stack has slot %d, which is not free or comes twice", slot)
		}
		seen[slot/64] |= 1 << (slot % 64)
	}
	return nil
}

// Check reports why no game could be in this state, which has passed [State.CheckStructure].
func (s *State) Check() error {
	known := make(map[archetype]bool, s.archetypeCount())
	for i := range s.archetypeCount() {
		if known[*s.archetype(i)] {
			return fmt.Errorf("archetype %d repeats an earlier one", i)
		}
		known[*s.archetype(i)] = true
	}
	for i, name := range s.Schema.Systems {
		if g := s.generator(i); g.s0|g.s1 == 0 {
			return fmt.Errorf("the generator of %s is zero", name)
		}
	}
	return s.checkValues()
}

func (s *State) checkValues() error {
	owners := make([]int, len(s.Schema.Components))
	for slot := s.Floor(); slot < s.Schema.Config.Capacity; slot++ {
		own := s.archetypeAt(slot)
		if own == nil {
			continue
		}
		for i := range own.components() {
			c := &s.Schema.Components[i]
			owners[i]++
			if c.Singleton && owners[i] > 1 {
				return fmt.Errorf("several entities have the singleton %s", c.Name)
			}
			if c.size() > 0 && !c.Type.Valid(s.value(i, slot)) {
				return fmt.Errorf("entity[%d].%s has a bool that is neither 0 nor 1, or padding that is not zero", slot, c.Name)
			}
		}
	}
	for i, c := range s.Schema.Components {
		if c.Singleton && owners[i] == 0 {
			return fmt.Errorf("no entity has the singleton %s", c.Name)
		}
	}
	return nil
}
