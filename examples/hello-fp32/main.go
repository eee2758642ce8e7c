// Hello-fp32 is the hello example in pinned floats in place of fixed point.
// It prints the same hashes as the C++ engine's hello sample.
package main

import (
	"github.com/laige-go/laige"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/f32"
)

type Position struct{ X, Y f32.Scalar }

var game = sim.Game{
	// The C++ engine's tests look for this name on stderr, whatever the arithmetic.
	Name:    "hello",
	Edition: sim.EditionCPP,
	Config: sim.Config{
		TickRate:    60,
		Capacity:    8,
		ChurnBudget: 256,
		Seed:        0x1F055EED,
		Backend:     sim.PinnedFloat,
	},
	Backends: []sim.Backend{sim.PinnedFloat},
	Ticks:    300,
	Setup: func(w *sim.World) error {
		position := sim.Register[Position](w)
		w.AddSystem(sim.System{Name: "move", Run: func(*sim.Tick) error {
			for _, p := range position.All() {
				p.X, p.Y = advance(p.X), advance(p.Y)
			}
			return nil
		}})
		_, err := w.Create(position.With(Position{}))
		return err
	},
}

// advance takes one step, and wraps from 16 to -16.
func advance(x f32.Scalar) f32.Scalar {
	x = x.Add(f32.FromInt(1))
	if x.Less(f32.FromInt(16)) {
		return x
	}
	return x.Sub(f32.FromInt(32))
}

func main() { laige.Main(game) }
