package laige_test

import (
	"github.com/laige-go/laige"
	"github.com/laige-go/laige/sim"
)

func ExampleMain() {
	type Dice struct{ Total int32 }
	laige.Main(sim.Game{
		Name:   "dice",
		Config: sim.Config{TickRate: 60, Capacity: 1, Seed: 42},
		Ticks:  100,
		Setup: func(w *sim.World) error {
			dice := sim.Singleton[Dice](w)
			w.AddSystem(sim.System{Name: "roll", Run: func(t *sim.Tick) error {
				dice.Total += t.Rand.Range(1, 7)
				return nil
			}})
			return nil
		},
	})
}
