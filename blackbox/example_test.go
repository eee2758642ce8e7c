package blackbox_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/sim"
)

type Gold struct{ Coins int32 }

var mining = sim.Game{Name: "mining", Edition: 2, Config: sim.Config{TickRate: 60, Capacity: 1}, Setup: func(w *sim.World) error {
	gold := sim.Singleton[Gold](w)
	w.AddSystem(sim.System{Name: "dig", Run: func(t *sim.Tick) error {
		gold.Coins += t.Rand.Range(0, 3)
		return nil
	}})
	return nil
}}

// Two players run in one process here, and a variable is their network.
func Example() {
	var engines [2]*sim.Engine
	var boxes [2]*blackbox.Box
	for player := range engines {
		engine, err := sim.NewEngine(mining)
		if err != nil {
			log.Fatal(err)
		}
		box, err := blackbox.Attach(engine, blackbox.Options{})
		if err != nil {
			log.Fatal(err)
		}
		engines[player], boxes[player] = engine, box
	}
	path := filepath.Join(os.TempDir(), "example.lgbox")
	defer os.Remove(path)

	for tick := uint64(1); tick <= 100; tick++ {
		var sums [2]uint64
		for player, engine := range engines {
			if err := engine.Step(nil); err != nil {
				log.Fatal(err)
			}
			sums[player] = boxes[player].Checksum(tick)
		}
		if boxes[1].Disagrees(0, tick, sums[0]) {
			fmt.Println("desync at tick", tick, boxes[1].Save(path))
		}
		if tick == 40 {
			sim.Singleton[Gold](engines[1].World()).Coins++ // The bug: the UI writes to the world.
		}
	}
	// Output: desync at tick 41 <nil>
}
