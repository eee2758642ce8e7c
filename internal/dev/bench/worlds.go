//go:build unix

package main

import (
	"github.com/laige-go/laige/internal/games"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/fpx"
	"github.com/laige-go/laige/sim/prng"
)

func newGame(capacity int, setup func(w *sim.World)) sim.Game {
	return sim.Game{
		Edition: sim.EditionCPP,
		Config:  sim.Config{TickRate: 60, Capacity: capacity},
		Setup: func(w *sim.World) error {
			setup(w)
			return nil
		},
	}
}

// part gives as many component types as there are tags.
type part[Tag any] struct{ Value uint32 }

// maker registers the part for a tag, and returns a function that makes its values.
func maker[Tag any](w *sim.World) func(uint32) sim.Value {
	c := sim.Register[part[Tag]](w)
	return func(v uint32) sim.Value { return c.With(part[Tag]{v}) }
}

// crowd is a full world that no cache can flatter. Entities have random sets
// of some components, and on each tick some are replaced, all over the slots.
func crowd(entities, components, replaced int) sim.Game {
	return newGame(entities, func(w *sim.World) {
		always := sim.Register[games.Position](w)
		makers := []func(uint32) sim.Value{
			maker[int8](w), maker[int16](w), maker[int32](w), maker[int64](w),
			maker[uint8](w), maker[uint16](w), maker[uint32](w), maker[uint64](w),
		}[:components]
		values := make([]sim.Value, 0, 1+components)
		create := func(r *prng.Rand) sim.Entity {
			// The low half is the value, and the high half picks the components.
			bits := r.Uint64()
			values = append(values[:0], always.With(games.Position{X: fpx.FromRaw(int32(bits))}))
			for i, with := range makers {
				if bits>>(32+i)&1 == 1 {
					values = append(values, with(uint32(bits)))
				}
			}
			return must(w.Create(values...))
		}
		all := make([]sim.Entity, entities)
		setupRand := prng.New(1)
		for i := range all {
			all[i] = create(&setupRand)
		}
		w.AddSystem(sim.System{Name: "churn", Run: func(t *sim.Tick) error {
			for range replaced {
				e := &all[t.Rand.Index(entities)]
				check(w.Destroy(*e))
				*e = create(t.Rand)
			}
			return nil
		}})
	})
}

// queryLoops returns two ways to move n bodies: through a query, and over plain slices.
// The bodies have one slot in this number.
func queryLoops(n, spacing int) (query, plain func()) {
	type Position struct{ X, Y int32 }
	type Velocity struct{ X, Y int32 }
	var movers *sim.Query2[Position, Velocity]
	must(sim.NewEngine(newGame(n*spacing, func(w *sim.World) {
		position := sim.Register[Position](w)
		velocity := sim.Register[Velocity](w)
		movers = sim.Join2(position, velocity)
		for range n {
			must(w.Create(position.With(Position{}), velocity.With(Velocity{1, 2})))
			for range spacing - 1 {
				must(w.Create())
			}
		}
	})))
	positions, velocities := make([]Position, n), make([]Velocity, n)
	query = func() {
		for _, row := range movers.All() {
			p, v := row.Get()
			p.X, p.Y = p.X+v.X, p.Y+v.Y
		}
	}
	plain = func() {
		for i := range positions {
			p, v := &positions[i], &velocities[i]
			p.X, p.Y = p.X+v.X, p.Y+v.Y
		}
	}
	return query, plain
}

// churnLoops returns two loops that each change 1,000 of n entities, picked in
// turn or at random. Over many calls they cover the whole world.
func churnLoops(n int, random bool) (createAndDestroy, addAndRemove func()) {
	all := make([]sim.Entity, n)
	game := newGame(n, func(w *sim.World) {
		position := sim.Register[games.Position](w)
		sim.Register[games.Velocity](w)
		for i := range all {
			all[i] = must(w.Create(position.With(games.Position{})))
		}
	})
	w := must(sim.NewEngine(game)).World()
	position := sim.Lookup[games.Position](w)
	velocity := sim.Lookup[games.Velocity](w)
	r := prng.New(1)
	i := 0
	pick := func() *sim.Entity {
		i++
		if random {
			// This scales 32 random bits to [0, n) with no division to slow the loop.
			i = int(r.Uint64() >> 32 * uint64(n) >> 32)
		} else if i == n {
			i = 0
		}
		return &all[i]
	}
	createAndDestroy = func() {
		for range 1000 {
			e := pick()
			check(w.Destroy(*e))
			*e = must(w.Create())
			check(position.Set(*e, games.Position{}))
		}
	}
	addAndRemove = func() {
		for range 1000 {
			e := *pick()
			check(velocity.Set(e, games.Velocity{}))
			check(velocity.Remove(e))
		}
	}
	return createAndDestroy, addAndRemove
}
