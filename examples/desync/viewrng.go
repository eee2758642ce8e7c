package main

import (
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

// viewRNG has towers fire, with a spark for those that are on the screen.
func viewRNG(w *sim.World, fixed bool) error {
	type Tower struct{ X, Damage int32 }
	tower := sim.Register[Tower](w)
	for i := range int32(4) {
		w.CreateLater(tower.With(Tower{X: 25 * i}))
	}
	// This generator is for whatever only this machine shows.
	local := prng.New(peer) //laige:ok it is no part of the state

	w.AddSystem(sim.System{Name: "fire", Run: func(t *sim.Tick) error {
		camera := local.Range(0, 1000)
		sparks := t.Rand // BUG: a spark shifts every later draw of the game
		if fixed {
			sparks = &local
		}
		for _, tw := range tower.All() {
			tw.Damage += t.Rand.Range(1, 7)
		}
		for _, tw := range tower.All() {
			if camera-50 < tw.X && tw.X < camera+50 {
				drawSpark(tw.X + sparks.Range(-2, 3))
			}
		}
		return nil
	}})
	return nil
}

// drawSpark is where a renderer would be.
func drawSpark(x int32) {}
