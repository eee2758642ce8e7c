package laige_test

import (
	"fmt"
	"iter"
	"log"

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

// A script host's loop never returns: the script calls a function such as nextFrame, and goes on.
// As a coroutine, it can still be stepped. Each tick resumes it until its next frame.
func Example_scriptHost() {
	type Match struct{ Score int }
	runScript := func(match *Match, nextFrame func() []byte) {
		for {
			match.Score += 1 + len(nextFrame())
		}
	}

	var match *Match
	setup := func(w *sim.World) error {
		match = new(Match)
		var input []byte
		resume, _ := iter.Pull(func(pause func(struct{}) bool) {
			runScript(match, func() []byte {
				pause(struct{}{})
				return input
			})
		})
		resume() // This runs the script up to its first frame.
		sim.Track(w, "match", match)
		w.AddSystem(sim.System{Name: "script", Run: func(t *sim.Tick) error {
			input = t.Input
			resume()
			return nil
		}})
		return nil
	}

	engine, err := sim.NewEngine(sim.Game{Name: "hosted", Config: sim.Config{TickRate: 60}, Setup: setup})
	if err != nil {
		log.Fatal(err)
	}
	var start sim.Snapshot
	engine.Snapshot(&start)
	fmt.Println(engine.Step([]byte("up")), match.Score)
	fmt.Println(engine.Restore(&start), engine.Step(nil), match.Score)
	// Output:
	// <nil> 3
	// <nil> <nil> 1
}
