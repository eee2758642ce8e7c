package parsefuzz

import (
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/fpx"
)

// sampleGame is small, but has every part that a state can have: a singleton, a
// tag, padding, a bool, freed slots, generators that have drawn and tracked values.
var sampleGame = sim.Game{
	Name:    "sample",
	Edition: 2,
	Config:  sim.Config{TickRate: 60, Capacity: 12, Seed: 1},
	Setup: func(w *sim.World) error {
		type Unit struct {
			Alive bool
			X     fpx.Scalar
			Path  [2]int16
		}
		type Tag struct{}
		type Score struct{ Total float64 }
		unit, tag, score := sim.Register[Unit](w), sim.Register[Tag](w), sim.Singleton[Score](w)
		type Link struct {
			Next  *Link
			Held  any
			Names map[string]*int
			Path  []int
		}
		list := &Link{Names: map[string]*int{}}
		sim.Track(w, trackedName, list)
		w.AddSystem(sim.System{Name: "link", Run: func(t *sim.Tick) error {
			if t.Number%4 == 0 {
				list.Path = append(list.Path, len(list.Path))
				list.Names = map[string]*int{"first": &list.Path[0]}
				list.Next = &Link{Next: list.Next, Held: list, Path: list.Path[1:]}
			}
			return nil
		}})
		w.AddSystem(sim.System{Name: "spawn", Run: func(t *sim.Tick) error {
			if unit.Len() < 8 {
				w.CreateLater(unit.With(Unit{Alive: true, X: fpx.FromInt(t.Rand.Range(0, 9))}))
			}
			return nil
		}})
		w.AddSystem(sim.System{Name: "age", Run: func(t *sim.Tick) error {
			for e, u := range unit.All() {
				u.Path[1]++
				score.Total += float64(len(t.Input))
				if u.Path[1] == 2 {
					tag.SetLater(e, Tag{})
				}
				if u.Path[1] == 4 && t.Number%3 != 0 {
					w.DestroyLater(e)
				}
			}
			return nil
		}})
		return nil
	},
}

// trackedName names the sample's tracked value, whose fields come last.
const trackedName = "list"

// The sample is our own, so an error in playing or saving it is a bug.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// playSample runs the given number of ticks of the sample game.
func playSample(e *sim.Engine, ticks int) {
	for tick := range ticks {
		must(tick, e.Step(make([]byte, tick%3)))
	}
}

func sampleSave() []byte {
	e := must(sim.NewEngine(sampleGame))
	playSample(e, 8)
	var snapshot sim.Snapshot
	e.Snapshot(&snapshot)
	return must(snapshot.MarshalBinary())
}
