package main

import (
	"cmp"

	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

// unstableSort gives sixteen units their turns by initiative, with many ties.
func unstableSort(w *sim.World, fixed bool) error {
	type Unit struct{ ID, Initiative, Turn int32 }
	unit := sim.Register[Unit](w)
	for id := range int32(16) {
		w.CreateLater(unit.With(Unit{ID: id}))
	}

	w.AddSystem(sim.System{Name: "take-turns", Run: func(t *sim.Tick) error {
		var queue []*Unit
		for _, u := range unit.All() {
			u.Initiative = t.Rand.Range(0, 3)
			queue = append(queue, u)
		}
		librarySort(queue, new(prng.New(peer)), func(a, b *Unit) int {
			if fixed {
				return cmp.Or(cmp.Compare(a.Initiative, b.Initiative), cmp.Compare(a.ID, b.ID))
			}
			return cmp.Compare(a.Initiative, b.Initiative) // BUG: the sort decides the ties
		})
		for turn, u := range queue {
			u.Turn = int32(turn)
		}
		return nil
	}})
	return nil
}

// librarySort is a correct quicksort. Its choice of pivots stands for the
// difference between two versions of a standard library.
func librarySort[T any](items []T, pivots *prng.Rand, compare func(a, b T) int) {
	if len(items) < 2 {
		return
	}
	last := len(items) - 1
	pivot := pivots.Index(len(items))
	items[pivot], items[last] = items[last], items[pivot]
	split := 0
	for i := range last {
		if compare(items[i], items[last]) < 0 {
			items[i], items[split] = items[split], items[i]
			split++
		}
	}
	items[split], items[last] = items[last], items[split]
	librarySort(items[:split], pivots, compare)
	librarySort(items[split+1:], pivots, compare)
}
