// Hello is the smallest Laige game: one entity that walks along a diagonal.
// It prints the same hashes as the C++ engine's hello sample.
package main

import (
	"github.com/laige-go/laige"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/fpx"
)

type Position struct{ X, Y fpx.Scalar }

var game = sim.Game{
	Name:    "hello",
	Edition: sim.EditionCPP,
	Config:  sim.Config{TickRate: 60, Capacity: 8, ChurnBudget: 256, Seed: 0x1F055EED},
	Ticks:   300,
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
func advance(x fpx.Scalar) fpx.Scalar {
	x = x.Add(fpx.FromInt(1))
	if x.Less(fpx.FromInt(16)) {
		return x
	}
	return x.Sub(fpx.FromInt(32))
}

func main() { laige.Main(game) }
