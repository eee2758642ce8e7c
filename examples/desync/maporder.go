package main

import (
	"iter"
	"maps"
	"slices"

	"github.com/laige-go/laige/sim"
)

// mapOrder has four players hit one boss. The last hit earns the kill.
func mapOrder(w *sim.World, fixed bool) error {
	type Boss struct{ Health int32 }
	type Score struct{ Kills [4]int32 }
	boss := sim.Singleton[Boss](w)
	score := sim.Singleton[Score](w)
	boss.Health = 100

	w.AddSystem(sim.System{Name: "apply-hits", Run: func(t *sim.Tick) error {
		pending := map[int]int32{}
		for player := range score.Kills {
			pending[player] = t.Rand.Range(5, 15)
		}
		var players iter.Seq[int]
		if fixed {
			players = slices.Values(slices.Sorted(maps.Keys(pending)))
		} else {
			players = maps.Keys(pending) // BUG: a map's order changes from run to run
		}
		for player := range players {
			boss.Health -= pending[player]
			if boss.Health <= 0 {
				score.Kills[player]++
				boss.Health = 100
			}
		}
		return nil
	}})
	return nil
}

// mapOrderDestroy removes a whole wave of units. The state hash is the same
// whatever the order, but the next wave then gets other slots.
func mapOrderDestroy(w *sim.World, fixed bool) error {
	type Unit struct{ Rank int32 }
	unit := sim.Register[Unit](w)

	w.AddSystem(sim.System{Name: "spawn", Run: func(t *sim.Tick) error {
		if t.Number%4 != 1 {
			return nil
		}
		for rank := range int32(6) {
			w.CreateLater(unit.With(Unit{rank}))
		}
		return nil
	}})
	w.AddSystem(sim.System{Name: "bury", Run: func(t *sim.Tick) error {
		dead := map[int32]sim.Entity{}
		for e, u := range unit.All() {
			if t.Number%4 == 2 {
				dead[u.Rank] = e
			}
		}
		var ranks iter.Seq[int32]
		if fixed {
			ranks = slices.Values(slices.Sorted(maps.Keys(dead)))
		} else {
			ranks = maps.Keys(dead) // BUG: the order of destroying is the order of the free stack
		}
		for rank := range ranks {
			w.DestroyLater(dead[rank])
		}
		return nil
	}})
	return nil
}
