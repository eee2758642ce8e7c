// Dice sets no edition, and draws random numbers. It uses only what commit 988646f exports.
package main

import (
	"github.com/laige-go/laige"
	"github.com/laige-go/laige/sim"
)

type Die struct{ Pips int32 }

func main() {
	laige.Main(sim.Game{Name: "dice", Config: sim.Config{TickRate: 60, Capacity: 4}, Ticks: 40, Setup: func(w *sim.World) error {
		die := sim.Singleton[Die](w)
		w.AddSystem(sim.System{Name: "roll", Run: func(t *sim.Tick) error {
			die.Pips += t.Rand.Range(1, 7)
			return nil
		}})
		return nil
	}})
}
