package main

import (
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/fpx"
)

// The game: two herds of mules follow their players' orders, tire, and rest.
var game = sim.Game{
	Name:    "mules",
	Edition: 2,
	Config:  sim.Config{TickRate: 60, Capacity: 64, Seed: 1},
	Ticks:   600,
	Setup:   setup,
}

const (
	players     = 2
	mulesEach   = 20
	fullStamina = 1000
)

// A Mule walks where its player points.
type Mule struct {
	Player  int32
	Place   fpx.Vec2
	Stamina int32
}

// directions are the orders that a player can give, by their byte.
var directions = []fpx.Vec2{{}, {X: fpx.FromInt(1)}, {X: fpx.FromInt(-1)}, {Y: fpx.FromInt(1)}, {Y: fpx.FromInt(-1)}}

func setup(w *sim.World) error {
	mule := sim.Register[Mule](w)
	for i := range int32(players * mulesEach) {
		w.CreateLater(mule.With(Mule{Player: i % players, Stamina: fullStamina}))
	}
	w.AddSystem(sim.System{Name: "walk", Run: func(t *sim.Tick) error {
		for _, m := range mule.All() {
			// Input comes from the network, so it may be anything.
			if order := sim.PlayerInput(t.Input, int(m.Player)); len(order) == 1 && int(order[0]) < len(directions) {
				m.walk(directions[order[0]])
			}
		}
		return nil
	}})
	w.AddSystem(sim.System{Name: "rest", Run: func(t *sim.Tick) error {
		for _, m := range mule.All() {
			if m.Stamina < fullStamina/2 {
				m.Stamina += t.Rand.Range(0, 4)
			}
		}
		return nil
	}})
	w.SetHooks(sim.Hooks{Bot: func(t *sim.Tick) []byte {
		order := func() []byte { return []byte{byte(t.Rand.Index(len(directions)))} }
		return sim.PackInputs(t.Input, order(), order())
	}})
	return nil
}

func (m *Mule) walk(direction fpx.Vec2) {
	if m.Stamina > 0 && direction != (fpx.Vec2{}) {
		m.Place = m.Place.Add(direction)
		m.Stamina--
	}
}

// preview is what a tooltip does: it shows how tired the mule under the mouse
// would be after one more step. No replay runs it.
func preview(w *sim.World, buggy bool) (stamina int32) {
	for _, m := range sim.Lookup[Mule](w).All() {
		trial := new(*m)
		if buggy {
			trial = m // BUG: this is the real mule, not a copy
		}
		place := trial.Place
		trial.walk(directions[1])
		trial.Place = place
		return trial.Stamina
	}
	return 0
}
