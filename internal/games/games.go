// Package games holds the games that are built into the four tools.
package games

import (
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/f32"
	"github.com/laige-go/laige/sim/fpx"
)

// All returns the built-in games.
func All() []sim.Game { return []sim.Game{Empty(), SimTick(), Arena()} }

const defaultSeed = 0x1F055EED

// Empty returns what the C++ laige-run runs: one component and nothing else.
func Empty() sim.Game {
	return sim.Game{
		Name:     "empty",
		Edition:  sim.EditionCPP,
		Config:   sim.Config{TickRate: 60, ChurnBudget: 256},
		Backends: []sim.Backend{sim.FixedPoint, sim.PinnedFloat},
		Setup: func(w *sim.World) error {
			sim.Register[Position](w)
			return nil
		},
	}
}

// SimTick returns the C++ engine's benchmark: 10,000 entities, 2,000 of which move.
func SimTick() sim.Game {
	return sim.Game{
		Name:     "sim-tick",
		Edition:  sim.EditionCPP,
		Config:   sim.Config{TickRate: 60, Capacity: 10000, ChurnBudget: 256, Seed: defaultSeed},
		Ticks:    4000,
		Backends: []sim.Backend{sim.FixedPoint, sim.PinnedFloat},
		Setup: func(w *sim.World) error {
			if w.Config().Backend == sim.PinnedFloat {
				return setUpFloatBodies(w)
			}
			return setUpFixedBodies(w)
		},
	}
}

// Each backend has its own loop, because Go calls the methods of a type
// parameter indirectly.

func setUpFixedBodies(w *sim.World) error {
	position := sim.Register[Position](w)
	velocity := sim.Register[Velocity](w)
	movers := sim.Join2(position, velocity)
	w.AddSystem(sim.System{Name: "move", Run: func(*sim.Tick) error {
		for _, row := range movers.All() {
			p, v := row.Get()
			p.X, p.Y = p.X.Add(v.X), p.Y.Add(v.Y)
		}
		return nil
	}})
	return addBodies(w, func(x, y, vx, vy int32) []sim.Value {
		n := fpx.FromInt
		return []sim.Value{position.With(Position{n(x), n(y)}), velocity.With(Velocity{n(vx), n(vy)})}
	})
}

func setUpFloatBodies(w *sim.World) error {
	type Position f32.Vec2
	type Velocity f32.Vec2
	position := sim.Register[Position](w)
	velocity := sim.Register[Velocity](w)
	movers := sim.Join2(position, velocity)
	w.AddSystem(sim.System{Name: "move", Run: func(*sim.Tick) error {
		for _, row := range movers.All() {
			p, v := row.Get()
			p.X, p.Y = p.X.Add(v.X), p.Y.Add(v.Y)
		}
		return nil
	}})
	return addBodies(w, func(x, y, vx, vy int32) []sim.Value {
		n := f32.FromInt
		return []sim.Value{position.With(Position{n(x), n(y)}), velocity.With(Velocity{n(vx), n(vy)})}
	})
}

// addBodies creates the benchmark's entities. Those that move get their
// components from mover, and the rest have none.
func addBodies(w *sim.World, mover func(x, y, vx, vy int32) []sim.Value) error {
	// The C++ benchmark hashes in a second system. That system's generator is
	// part of the state hash, so an idle system has to stand in for it.
	w.AddSystem(sim.System{Name: "idle", Run: func(*sim.Tick) error { return nil }})
	for i := range int32(10000) {
		var values []sim.Value
		if i < 2000 {
			values = mover(i/50%50-25, i%50, i%7-3, i%11-5)
		}
		if _, err := w.Create(values...); err != nil {
			return err
		}
	}
	return nil
}
