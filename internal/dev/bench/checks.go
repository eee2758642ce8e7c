//go:build unix

package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/laige-go/laige/internal/dev/rts"
	"github.com/laige-go/laige/internal/tool/games"
	"github.com/laige-go/laige/sim"
)

// gameVariable makes this program one of the games below, for the tools to run.
const gameVariable = "LAIGE_BENCH_GAME"

func measuredGames() []sim.Game {
	const faultyTick = 290
	// rtsWith has 20 systems, of which the last adds to one tile, once.
	rtsWith := func(name string, amount uint16) sim.Game {
		game := rts.Game(rts.Options{Edition: 2, Idle: 18, More: func(w *sim.World) {
			terrain := sim.Singleton[rts.Terrain](w)
			w.AddSystem(sim.System{Name: "dig", Run: func(t *sim.Tick) error {
				if t.Number == faultyTick {
					terrain.Tiles[1000] += amount
				}
				return nil
			}})
		}})
		game.Name = name
		return game
	}

	// A crowd replaces entities from a list outside the world, which a sync test
	// would rightly report. So this one replaces none, and all of it moves.
	full := crowd(65536, 2, 0)
	full.Name = "full"
	populate := full.Setup
	full.Setup = func(w *sim.World) error {
		for i := range 58 {
			w.AddSystem(sim.System{Name: "idle" + strconv.Itoa(i), Run: func(*sim.Tick) error { return nil }})
		}
		err := populate(w)
		positions := sim.Lookup[games.Position](w)
		w.AddSystem(sim.System{Name: "move", Run: func(*sim.Tick) error {
			for _, p := range positions.All() {
				p.Y = p.Y.Add(p.X)
			}
			return nil
		}})
		return err
	}
	return []sim.Game{rtsWith("sound", 0), rtsWith("faulty", 1), full}
}

// checkTable measures the checks on large worlds.
func (p programs) checkTable() {
	self := must(os.Executable())
	check(os.Setenv(gameVariable, "1"))
	defer os.Unsetenv(gameVariable)
	pair := []string{"laige-detcheck", "--run-a", self, "--run-b", self, "--arg-a=sound", "--arg-b=faulty"}
	u := p.medians(3, func() {}, pair, append(pair, "--explain"))
	// Each side runs once plainly, once stepped, and five times to tell the cause.
	const runs = 7
	ratio := u[1].wall.Seconds() / (runs * u[0].wall.Seconds())
	fmt.Print("\n| Check | Measured | Target |\n|---|---|---|\n")
	fmt.Printf("| `--explain` of one field in the RTS world, with 20 systems | %.2f s, or %.2gx the time of its %d pairs of plain runs | 5x: %s |\n",
		u[1].wall.Seconds(), ratio, runs, met(ratio <= 5))

	p.measure(self, "full", "run", "--ticks", "20", "--replay", "full.lgrp")
	peak := p.measure(self, "full", "replay", "--log", "full.lgrp", "--sync-test").peak >> 20
	fmt.Printf("| Sync test of 65,536 entities and 60 systems | %d MiB at the peak | 100 MiB: %s |\n", peak, met(peak < 100))
}
