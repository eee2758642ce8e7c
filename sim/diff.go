package sim

import (
	"bytes"
	"slices"
)

// A StateDiff lists where the entities and components of two worlds differ.
// Generations and generators are not compared, so worlds with different
// hashes can have an empty diff.
type StateDiff struct {
	Count       int        // of all items, listed or not
	ByComponent []int      // Count split by DiffItem.Component
	Items       []DiffItem // the first ones, by slot and then by component
}

// A DiffItem is a component that differs, or an entity that one world lacks.
type DiffItem struct {
	Slot      int
	Component int    // its ID, or 0 for a whole entity
	InA, InB  bool   // which worlds have it
	A, B      []byte // its canonical bytes there; nil for a whole entity
}

// Diff compares two worlds and lists at most limit items. It panics unless
// they have the same components, systems and capacity.
func Diff(a, b *World, limit int) StateDiff {
	if !a.sameShape(b.schema) {
		panic("sim: Diff needs two worlds of one game")
	}
	diff := StateDiff{ByComponent: make([]int, len(a.components)+1)}
	note := func(item DiffItem) {
		diff.Count++
		diff.ByComponent[item.Component]++
		if len(diff.Items) < limit {
			item.A, item.B = slices.Clone(item.A), slices.Clone(item.B)
			diff.Items = append(diff.Items, item)
		}
	}
	var bufA, bufB []byte
	for slot := min(a.floor, b.floor); slot < a.config.Capacity; slot++ {
		if inA, inB := a.alive.has(slot), b.alive.has(slot); !inA || !inB {
			if inA != inB {
				note(DiffItem{Slot: slot, InA: inA, InB: inB})
			}
			continue
		}
		hasA, hasB := &a.archetypeAt(slot).signature, &b.archetypeAt(slot).signature
		either := hasA.union(hasB)
		for i := range slotSet(either[:]).from(0) {
			c := uint8(i)
			item := DiffItem{Slot: slot, Component: i + 1, InA: hasA.has(c), InB: hasB.has(c)}
			if item.InA && item.InB && bytes.Equal(a.memory(c, slot), b.memory(c, slot)) {
				continue
			}
			if item.InA {
				bufA = a.canonical(bufA, c, slot)
				item.A = bufA
			}
			if item.InB {
				bufB = b.canonical(bufB, c, slot)
				item.B = bufB
			}
			if !bytes.Equal(item.A, item.B) { // memory can differ in padding alone
				note(item)
			}
		}
	}
	return diff
}
