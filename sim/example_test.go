package sim_test

import (
	"fmt"
	"log"

	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/fpx"
)

type (
	Position struct{ X fpx.Scalar }
	Velocity struct{ X fpx.Scalar }
)

// In cannon, any input fires a ball, which flies until it passes 10.
var cannon = sim.Game{
	Name:   "cannon",
	Config: sim.Config{TickRate: 60, Capacity: 16},
	Setup: func(w *sim.World) error {
		position, velocity := sim.Register[Position](w), sim.Register[Velocity](w)
		balls := sim.Join2(position, velocity)
		w.AddSystem(sim.System{Name: "fire", Run: func(t *sim.Tick) error {
			if len(t.Input) > 0 {
				w.CreateLater(position.With(Position{}), velocity.With(Velocity{fpx.FromFloat(2.5)}))
			}
			return nil
		}})
		w.AddSystem(sim.System{Name: "fly", Run: func(*sim.Tick) error {
			for e, row := range balls.All() {
				p, v := row.Get()
				if p.X = p.X.Add(v.X); fpx.FromInt(10).Less(p.X) {
					w.DestroyLater(e)
				}
			}
			return nil
		}})
		return nil
	},
}

// A game that owns its loop steps the engine, and draws from the world.
func Example() {
	engine, err := sim.NewEngine(cannon)
	if err != nil {
		log.Fatal(err)
	}
	for _, input := range []string{"fire", "", "fire"} {
		if err := engine.Step([]byte(input)); err != nil {
			log.Fatal(err)
		}
	}
	for e, p := range sim.Lookup[Position](engine.World()).All() {
		fmt.Println(e, p.X)
	}
	// Output:
	// entity[14]#1 2.5
	// entity[15]#1 7.5
}

// A rollback game plays a guess, and goes back when the real input arrives.
func ExampleEngine_Restore() {
	engine, _ := sim.NewEngine(cannon)
	var confirmed sim.Snapshot
	engine.Snapshot(&confirmed)

	engine.Step([]byte("fire"))
	fmt.Println("guessed:", engine.World().Len())

	engine.Restore(&confirmed)
	engine.Step(nil)
	fmt.Println("corrected:", engine.World().Len())
	// Output:
	// guessed: 1
	// corrected: 0
}

func ExampleWorld_Fields() {
	engine, _ := sim.NewEngine(cannon)
	engine.Step([]byte("fire"))
	for name, value := range engine.World().Fields() {
		fmt.Println(name, value)
	}
	// Output:
	// entity[15].generation 1
	// entity[15].Position.X 2.5
	// entity[15].Velocity.X 2.5
	// archetype[0] Position
	// archetype[1] Position+Velocity
}

func ExampleTrack() {
	type Unit struct {
		Name string
		Path []int
	}
	var game struct {
		Units  []*Unit
		Leader *Unit
	}
	engine, err := sim.NewEngine(sim.Game{Name: "walk", Edition: 2, Config: sim.Config{TickRate: 60}, Setup: func(w *sim.World) error {
		game.Units = []*Unit{{Name: "ann", Path: []int{7}}}
		game.Leader = game.Units[0]
		sim.Track(w, "game", &game)
		return nil
	}})
	if err != nil {
		panic(err)
	}
	for name, value := range engine.World().Fields() {
		fmt.Println(name, value)
	}
	// Output:
	// game.Units len=1
	// game.Leader &game.Units[0]
	// game.Units[0] &sim_test.Unit
	// game.Units[0].Name "ann"
	// game.Units[0].Path len=1
	// game.Units[0].Path[0] 7
}
