package sim_test

import (
	"encoding/binary"
	"hash/fnv"
	"maps"
	"slices"

	"github.com/laige-go/laige/internal/base/fnv1a"
	"github.com/laige-go/laige/sim"
)

// A model is a world written as plainly as the rules allow. Its components
// are uint32s, by id.
type model struct {
	tick        uint64
	free        []int
	generations map[int]int // less 1
	entities    map[int]map[int]uint32
	archetypes  [][]int
}

func newModel(capacity int) *model {
	m := &model{generations: map[int]int{}, entities: map[int]map[int]uint32{}}
	for slot := range capacity {
		m.free = append(m.free, slot)
	}
	return m
}

func (m *model) clone() *model {
	c := &model{m.tick, slices.Clone(m.free), maps.Clone(m.generations), map[int]map[int]uint32{}, slices.Clone(m.archetypes)}
	for slot, components := range m.entities {
		c.entities[slot] = maps.Clone(components)
	}
	return c
}

func (m *model) create() int {
	slot := m.free[len(m.free)-1]
	m.free, m.entities[slot] = m.free[:len(m.free)-1], map[int]uint32{}
	return slot
}

func (m *model) destroy(slot int) {
	delete(m.entities, slot)
	m.generations[slot]++
	m.free = append(m.free, slot)
}

func (m *model) set(slot, id int, value uint32) {
	m.entities[slot][id] = value
	m.noteArchetype(slot)
}

func (m *model) remove(slot, id int) {
	delete(m.entities[slot], id)
	m.noteArchetype(slot)
}

func (m *model) ids(slot int) []int { return slices.Sorted(maps.Keys(m.entities[slot])) }

func (m *model) slots() []int { return slices.Sorted(maps.Keys(m.entities)) }

func (m *model) noteArchetype(slot int) {
	ids := m.ids(slot)
	if len(ids) > 0 && !slices.ContainsFunc(m.archetypes, func(a []int) bool { return slices.Equal(a, ids) }) {
		m.archetypes = append(m.archetypes, ids)
	}
}

func (m *model) members(archetype []int) []int {
	return slices.DeleteFunc(m.slots(), func(slot int) bool { return !slices.Equal(m.ids(slot), archetype) })
}

func (m *model) query(ids ...int) (slots []int) {
	for _, a := range m.archetypes {
		if !slices.ContainsFunc(ids, func(id int) bool { return !slices.Contains(a, id) }) {
			slots = append(slots, m.members(a)...)
		}
	}
	return slots
}

// hash is the component-state hash.
func (m *model) hash() uint64 {
	b := fnv1a.AppendWords(nil, m.tick, uint64(len(m.entities)))
	for _, slot := range m.slots() {
		b = fnv1a.AppendWords(b, uint64(slot), uint64(m.generations[slot]+1))
	}
	for _, a := range slices.SortedFunc(slices.Values(m.archetypes), slices.Compare) {
		members := m.members(a)
		if len(members) == 0 {
			continue
		}
		b = fnv1a.AppendWords(b, uint64(len(a)))
		for _, id := range a {
			b = fnv1a.AppendWords(b, uint64(id))
		}
		b = fnv1a.AppendWords(b, uint64(len(members)))
		for _, slot := range members {
			for _, id := range a {
				b = binary.LittleEndian.AppendUint32(b, m.entities[slot][id])
			}
		}
	}
	h := fnv.New64a()
	h.Write(b)
	return h.Sum64()
}

func (m *model) diff(other *model, capacity int) (items []sim.DiffItem) {
	bytes := func(value uint32, present bool) []byte {
		if !present {
			return nil
		}
		return binary.LittleEndian.AppendUint32(nil, value)
	}
	for slot := range capacity {
		a, inA := m.entities[slot]
		b, inB := other.entities[slot]
		if inA != inB {
			items = append(items, sim.DiffItem{Slot: slot, InA: inA, InB: inB})
		}
		for id := 1; id <= 4 && inA && inB; id++ {
			valueA, hasA := a[id]
			valueB, hasB := b[id]
			if valueA != valueB || hasA != hasB {
				items = append(items, sim.DiffItem{Slot: slot, Component: id, InA: hasA, InB: hasB, A: bytes(valueA, hasA), B: bytes(valueB, hasB)})
			}
		}
	}
	return items
}
