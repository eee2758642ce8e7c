package main

import (
	"time"

	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

// wallClock has an AI try plans for as long as it can afford.
func wallClock(w *sim.World, fixed bool) error {
	type Plan struct{ Score, Tried int32 }
	plan := sim.Singleton[Plan](w)

	w.AddSystem(sim.System{Name: "think", Run: func(t *sim.Tick) error {
		more := func() bool { return plan.Tried < 1000 }
		if !fixed {
			deadline := time.Now().Add(100 * time.Microsecond)
			more = func() bool { return time.Now().Before(deadline) } // BUG: a faster machine tries more
		}
		ideas := prng.New(t.Rand.Uint64())
		*plan = Plan{}
		for more() {
			plan.Score = max(plan.Score, ideas.Range(0, 1_000_000))
			plan.Tried++
		}
		return nil
	}})
	return nil
}
