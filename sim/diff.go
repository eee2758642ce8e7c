package sim

import (
	"bytes"
	"slices"

	"github.com/laige-go/laige/internal/diff"
)

// A StateDiff lists where the entities, components and tracked values of two
// worlds differ. Generations and generators are not compared, so worlds with
// different hashes can have an empty diff.
type StateDiff struct {
	// Count is the number of differences, whether Items lists them or not.
	Count int
	// ByComponent splits Count by DiffItem.Component, but for the Tracked ones.
	ByComponent []int
	// Items lists the first differences, by slot and then by component.
	Items []DiffItem
	// Tracked is how many of the differences are fields of tracked values. Items
	// does not list those.
	Tracked int
}

// A DiffItem is a component that differs, or an entity that one world lacks.
type DiffItem struct {
	Slot int
	// Component is the component's ID, or 0 for a whole entity.
	Component int
	// InA and InB say which worlds have the component or entity.
	InA, InB bool
	// A and B are the component's canonical bytes in each world that has it.
	// They are nil for a whole entity.
	A, B []byte
}

// Diff compares two worlds and lists at most limit items. It panics unless
// they have the same components, systems and capacity.
func Diff(a, b *World, limit int) StateDiff {
	if !a.sameShape(b.schema) {
		panic("sim: Diff needs two worlds of one game")
	}
	result := StateDiff{ByComponent: make([]int, len(a.components)+1)}
	note := func(item DiffItem) {
		result.Count++
		result.ByComponent[item.Component]++
		if len(result.Items) < limit {
			// The bytes are in buffers that the next item reuses.
			item.A, item.B = slices.Clone(item.A), slices.Clone(item.B)
			result.Items = append(result.Items, item)
		}
	}
	var bufA, bufB []byte
	for slot := min(a.floor, b.floor); slot < a.config.Capacity; slot++ {
		inA, inB := a.alive.has(slot), b.alive.has(slot)
		if !inA || !inB {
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
				bufA = a.encode(bufA, c, slot)
				item.A = bufA
			}
			if item.InB {
				bufB = b.encode(bufB, c, slot)
				item.B = bufB
			}
			// Memory can differ in padding alone, which is no difference in state.
			if !bytes.Equal(item.A, item.B) {
				note(item)
			}
		}
	}
	if a.tracker != nil && a != b {
		// A tracker's own images are sound, so there is no error.
		finding, _ := diff.Tracked(a.view(), b.view(), 0)
		result.Tracked = finding.Count
		result.Count += finding.Count
	}
	return result
}
