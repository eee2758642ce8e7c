// Desync plants the common causes of desyncs, each beside its repaired twin.
//
//	desync NAME [flags]         the faulty game
//	desync NAME-fixed [flags]   its twin
//
// It has the flags and subcommands of any program made with laige.Main.
// "laige-why examples/desync -- NAME" explains each of them:
//
//	map-order, map-order-destroy, unstable-sort, view-rng, wall-clock    between two runs
//	stale-cache, global-counter                                          after a restore
//	time-zone, fma, libm, int-width                                      on another machine
package main

import (
	"math/rand/v2"
	"os"
	"strconv"

	"github.com/laige-go/laige"
	"github.com/laige-go/laige/sim"
)

// faults lists the planted faults. Each setup builds the faulty game, or its
// twin if fixed is set.
var faults = []struct {
	name  string
	setup func(w *sim.World, fixed bool) error
}{
	{"map-order", mapOrder},
	{"map-order-destroy", mapOrderDestroy},
	{"unstable-sort", unstableSort},
	{"view-rng", viewRNG},
	{"stale-cache", staleCache},
	{"global-counter", globalCounter},
	{"wall-clock", wallClock},
	{"fma", fma},
	{"libm", libm},
	{"int-width", intWidth},
	{"time-zone", timeZone},
}

// peer stands for all that is local to one player's machine, such as the
// camera and the version of a library. It is random unless PEER is set.
//
//laige:ok the repaired games use it only for what does not reach the state
var peer = func() uint64 {
	if n, err := strconv.ParseUint(os.Getenv("PEER"), 10, 64); err == nil {
		return n
	}
	return rand.Uint64()
}()

func main() {
	var games []sim.Game
	for _, fault := range faults {
		for _, suffix := range []string{"", "-fixed"} {
			games = append(games, sim.Game{
				Name: fault.name + suffix,
				// By these rules a log does not name its game, so the repaired twin can play the faulty one's.
				Edition: sim.EditionCPP,
				Config:  sim.Config{TickRate: 60, Capacity: 64, Seed: 1},
				Ticks:   200,
				Setup: func(w *sim.World) error {
					addClock(w)
					return fault.setup(w, suffix != "")
				},
			})
		}
	}
	laige.Main(games[0], games[1:]...)
}

// addClock adds an innocent first system, which a report must not blame.
func addClock(w *sim.World) {
	type Clock struct{ Ticks uint32 }
	clock := sim.Singleton[Clock](w)
	w.AddSystem(sim.System{Name: "clock", Run: func(*sim.Tick) error {
		clock.Ticks++
		return nil
	}})
}
