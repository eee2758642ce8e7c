package sim_test

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/sim"
)

// A Columns stands for an ECS that keeps its data behind an unsafe.Pointer.
type Columns struct{ heights unsafe.Pointer }

func (c *Columns) Heights() []int32 { return unsafe.Slice((*int32)(c.heights), 3) }

// A Bridge copies that state out and back, through the library's own API.
type Bridge struct{ ecs *Columns }

func (b Bridge) Export() []int32 { return slices.Clone(b.ecs.Heights()) }

func (b Bridge) Import(heights []int32) error {
	if len(heights) != len(b.ecs.Heights()) {
		return errors.New("the save has another number of entities")
	}
	copy(b.ecs.Heights(), heights)
	return nil
}

func ExampleTrackVia() {
	ecs := &Columns{unsafe.Pointer(new([3]int32))}
	engine, err := sim.NewEngine(sim.Game{Config: sim.Config{TickRate: 60}, Setup: func(w *sim.World) error {
		sim.TrackVia(w, "heights", Bridge{ecs})
		w.AddSystem(sim.System{Name: "grow", Run: func(*sim.Tick) error {
			ecs.Heights()[1]++
			return nil
		}})
		return nil
	}})
	if err != nil {
		log.Fatal(err)
	}
	var start sim.Snapshot
	engine.Snapshot(&start)
	fmt.Println(engine.Step(nil), ecs.Heights())
	fmt.Println(engine.Restore(&start), ecs.Heights())
	// Output:
	// <nil> [0 1 0]
	// <nil> [0 0 0]
}
