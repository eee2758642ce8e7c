// Physics is a game on a library that knows nothing of Laige: a row of dominoes
// and a ball, in github.com/ByteArena/box2d. One call of sim.Track gives it every
// check. In this directory:
//
//	go run . run --replay a.lgrp
//	go run . replay --log a.lgrp --sync-test
//	laige-detcheck --matrix=. --targets=386,amd64v3 --explain
//
// The last command shows that the library is not deterministic across CPUs: where
// Go fuses a multiplication and an addition, the dominoes fall differently.
package main

import (
	"github.com/ByteArena/box2d"

	"github.com/laige-go/laige"
	"github.com/laige-go/laige/sim"
)

func main() { laige.Main(game) }

var game = sim.Game{Name: "dominoes", Config: sim.Config{TickRate: 60}, Ticks: 240, Setup: setup}

func setup(w *sim.World) error {
	s := newScene()
	// The profile holds timers. Contacts come into being later, so a save needs their types.
	sim.Track(w, "physics", s, sim.Skip("B2World.M_profile"), sim.Types(
		&box2d.B2PolygonContact{}, &box2d.B2PolygonAndCircleContact{},
		&box2d.B2EdgeAndPolygonContact{}, &box2d.B2EdgeAndCircleContact{},
	))
	w.AddSystem(sim.System{Name: "physics", Run: func(t *sim.Tick) error {
		s.step(t.Input)
		return nil
	}})
	return nil
}
