package main

import (
	"math"
	"time"

	"github.com/laige-go/laige/sim"
)

// The faults in this file never show on one machine.

// fma moves bodies in plain floats.
func fma(w *sim.World, fixed bool) error {
	type Body struct{ Position, Velocity float32 }
	body := sim.Register[Body](w)
	for i := range 4 {
		w.CreateLater(body.With(Body{Velocity: float32(i+1) / 7}))
	}
	const substeps = 4
	dt := 1 / float32(substeps*w.Config().TickRate)

	w.AddSystem(sim.System{Name: "move", Run: func(*sim.Tick) error {
		for _, b := range body.All() {
			position, velocity := b.Position, b.Velocity
			for range substeps {
				// Gravity pulls with a strength of 1.
				velocity -= dt
				if fixed {
					// The conversion rounds the product, so no target can fuse it with the sum.
					position += float32(velocity * dt)
				} else {
					position += velocity * dt // BUG: some targets round once, and others twice
				}
			}
			b.Position, b.Velocity = position, velocity
		}
		return nil
	}})
	return nil
}

// libm slows bodies down in a gusty wind.
func libm(w *sim.World, fixed bool) error {
	type Body struct{ Speed float64 }
	body := sim.Register[Body](w)
	for range 4 {
		w.CreateLater(body.With(Body{Speed: 100}))
	}

	w.AddSystem(sim.System{Name: "drag", Run: func(t *sim.Tick) error {
		for _, b := range body.All() {
			drag := float64(t.Rand.Range(1, 1000)) / 1500
			if fixed {
				// The four basic operations agree everywhere.
				b.Speed /= 1 + drag
			} else {
				b.Speed *= math.Exp(-drag) // BUG: the last bit depends on the CPU
			}
		}
		return nil
	}})
	return nil
}

// intWidth sounds the alarm when a scout is near the base at 0.
func intWidth(w *sim.World, fixed bool) error {
	type Scout struct{ X, Alarms int32 }
	scout := sim.Singleton[Scout](w)
	scout.X = 70_000

	w.AddSystem(sim.System{Name: "watch", Run: func(*sim.Tick) error {
		const reach = 10_000
		scout.X -= 320
		var near bool
		if fixed {
			near = int64(scout.X)*int64(scout.X) < reach*reach
		} else {
			near = int(scout.X)*int(scout.X) < reach*reach // BUG: where int has 32 bits, this overflows
		}
		if near {
			scout.Alarms++
		}
		return nil
	}})
	return nil
}

// timeZone doubles the harvest at night, by a calendar in which a tick is an hour.
func timeZone(w *sim.World, fixed bool) error {
	type Farm struct{ Grain int32 }
	farm := sim.Singleton[Farm](w)

	w.AddSystem(sim.System{Name: "harvest", Run: func(t *sim.Tick) error {
		date := time.Unix(int64(t.Number)*3600, 0).UTC()
		if !fixed {
			date = date.Local() // BUG: the hour is now that of the machine's zone
		}
		farm.Grain++
		if date.Hour() < 6 {
			farm.Grain++
		}
		return nil
	}})
	return nil
}
