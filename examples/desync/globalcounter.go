package main

import "github.com/laige-go/laige/sim"

var lastShip int32

// globalCounter numbers new ships. Two processes agree, because each starts
// at zero; a rollback, or a second world in one process, does not.
func globalCounter(w *sim.World, fixed bool) error {
	type Ship struct{ Number int32 }
	type Shipyard struct{ LastShip int32 }
	ship := sim.Register[Ship](w)
	yard := sim.Singleton[Shipyard](w)

	var counter *int32
	if fixed {
		counter = &yard.LastShip
	} else {
		counter = &lastShip // BUG: no snapshot holds a package variable
	}
	w.AddSystem(sim.System{Name: "launch", Run: func(t *sim.Tick) error {
		if t.Number%10 == 0 && ship.Len() < 40 {
			*counter++
			w.CreateLater(ship.With(Ship{*counter}))
		}
		return nil
	}})
	return nil
}
