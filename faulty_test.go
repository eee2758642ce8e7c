//go:build !js

package laige_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/sim"
)

type counter struct{ Ticks, Sum, Progress int32 }

// faulty returns a game whose second system, "act", is the given one. Its bot
// presses one of eight keys on each tick.
func faulty(name string, act func(t *sim.Tick, c *counter) error) sim.Game {
	return sim.Game{
		Name: name, Edition: sim.EditionCPP, Config: sim.Config{TickRate: 120, Capacity: 4, Seed: 1}, Ticks: 400,
		Setup: func(w *sim.World) error {
			c := sim.Singleton[counter](w)
			w.AddSystem(sim.System{Name: "count", Run: func(*sim.Tick) error { c.Ticks++; return nil }})
			w.AddSystem(sim.System{Name: "act", Run: func(t *sim.Tick) error { return act(t, c) }})
			w.SetHooks(sim.Hooks{
				Bot: func(t *sim.Tick) []byte {
					if name == "meddling-bot" {
						c.Sum++
					}
					if name == "bot-panics" && t.Number == 5 {
						panic("confused")
					}
					return append(t.Input, byte('a'+t.Rand.Index(8)))
				},
				Check: func() error {
					if c.Sum < 0 {
						return fmt.Errorf("the sum is %d", c.Sum)
					}
					return nil
				},
			})
			return nil
		},
	}
}

// atFive returns a game that does something at tick 5.
func atFive(name string, do func(c *counter) error) sim.Game {
	return faulty(name, func(t *sim.Tick, c *counter) error {
		if t.Number == 5 {
			return do(c)
		}
		return nil
	})
}

// onKey returns a game that does something when it is given the key "h".
func onKey(name string, do func(c *counter)) sim.Game {
	return faulty(name, func(t *sim.Tick, c *counter) error {
		if string(t.Input) == "h" {
			do(c)
		}
		return nil
	})
}

var (
	outside        int32
	startingStdout = os.Stdout
)

func recurse(n int) int { return recurse(n+1) + 1 } //lint:ignore SA5007 the planted fault

var faultyGames = []sim.Game{
	atFive("panics", func(c *counter) error { _ = []int{}[c.Ticks]; return nil }),
	atFive("fails", func(*counter) error { return errors.New("out of \x1b[31mluck") }),
	atFive("breaks", func(c *counter) error { c.Sum = -1; return nil }),
	atFive("hangs", func(*counter) error { time.Sleep(time.Hour); return nil }),
	atFive("prints", func(*counter) error { fmt.Println("debugging"); return nil }),
	atFive("meddling-bot", func(*counter) error { return nil }),
	onKey("key-hangs", func(*counter) {
		for range time.Tick(50 * time.Millisecond) {
			fmt.Fprintln(startingStdout, "still looking")
		}
	}),
	atFive("rolls", func(c *counter) error { c.Sum = int32(time.Now().UnixNano() >> 8 & 0xffffff); return nil }),
	// From its third start on, a process with $STARTS dies.
	atFive("locks", func(c *counter) error {
		dir := os.Getenv("STARTS")
		if dir == "" {
			return nil
		}
		c.Sum++
		if file, err := os.CreateTemp(dir, ""); err == nil {
			file.Close()
		}
		if starts, _ := os.ReadDir(dir); len(starts) > 2 {
			fmt.Fprintln(os.Stderr, "the config is locked")
			os.Exit(3)
		}
		return nil
	}),
	atFive("console", func(c *counter) error {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		c.Sum = int32(len(line + os.Getenv("TYPED")))
		return nil
	}),
	atFive("cancels", func(*counter) error { return context.Canceled }),
	atFive("bot-panics", func(*counter) error { return nil }),
	onKey("key-exits", func(*counter) { fmt.Println("bye"); os.Exit(0) }),
	onKey("key-overflows", func(c *counter) {
		// Filling the default stack of a gigabyte takes seconds.
		debug.SetMaxStack(1 << 20)
		c.Sum = int32(recurse(0))
	}),
	onKey("key-leaks", func(c *counter) { outside++; c.Sum = outside }),
	// It fails in every process but the tenth, which is confirming the shrunk case.
	faulty("flaky", func(*sim.Tick, *counter) error {
		if marks, _ := os.ReadFile("marks"); os.WriteFile("marks", append(marks, '.'), 0o666) == nil && len(marks) == 9 {
			return nil
		}
		return errors.New("unlucky")
	}),
	faulty("draws", func(t *sim.Tick, _ *counter) error { t.Rand.Uint64(); return nil }),
	// The keys c, a, f, e must come in a row, though ticks may pass between them.
	faulty("combo", func(t *sim.Tick, c *counter) error {
		switch {
		case len(t.Input) == 0:
		case t.Input[0] != "cafe"[c.Progress]:
			c.Progress = 0
		default:
			if c.Progress++; c.Progress == 4 {
				c.Sum = -c.Ticks
			}
		}
		return nil
	}),
	// It hangs while it changes the world, which nothing else may then touch.
	{Name: "spins", Edition: sim.EditionCPP, Config: sim.Config{TickRate: 60, Capacity: 4}, Ticks: 9, Setup: func(w *sim.World) error {
		w.AddSystem(sim.System{Name: "spin", Run: func(t *sim.Tick) error {
			for t.Number == 5 {
				e, _ := w.Create()
				w.Destroy(e)
				time.Sleep(time.Millisecond)
			}
			return nil
		}})
		return nil
	}},
	// Its fifth tick ends while the watchdog is saving the run.
	faulty("dawdles", func(t *sim.Tick, _ *counter) error {
		if t.Number >= 5 {
			time.Sleep(cli.Patience + 100*time.Millisecond)
		}
		return nil
	}),
	// Its first fifth tick takes as long as the script suspends the fuzzer for, and a little more.
	atFive("naps", func(*counter) error {
		if _, err := os.Stat("napping"); err != nil {
			os.WriteFile("napping", nil, 0o666)
			time.Sleep(2700 * time.Millisecond)
		}
		return nil
	}),
	// Only a process's first match gets the bonus.
	atFive("first-match", func(c *counter) error {
		if outside == 0 {
			c.Sum = 100
		}
		outside = 1
		return nil
	}),
	{Name: "memo", Config: sim.Config{TickRate: 60, Capacity: 4}, Ticks: 20, Setup: func(w *sim.World) error {
		c, memo := sim.Singleton[counter](w), map[uint64]int32{}
		w.AddSystem(sim.System{Name: "decode", Run: func(t *sim.Tick) error {
			if _, known := memo[t.Number]; !known {
				memo[t.Number] = int32(len(t.Input))
			}
			c.Sum += memo[t.Number]
			return nil
		}})
		return nil
	}},
	// $LUCKY says which of four equal players gets the shield, which no hash of the C++ engine sees.
	{Name: "shield", Edition: sim.EditionCPP, Config: sim.Config{TickRate: 60, Capacity: 4}, Ticks: 9, Setup: func(w *sim.World) error {
		type Shield struct{}
		shield := sim.Register[Shield](w)
		lucky, _ := strconv.Atoi(os.Getenv("LUCKY"))
		var players [4]sim.Entity
		for i := range players {
			players[i], _ = w.Create()
		}
		w.AddSystem(sim.System{Name: "give", Run: func(t *sim.Tick) error {
			if t.Number == 5 {
				shield.SetLater(players[lucky], Shield{})
			}
			return nil
		}})
		return nil
	}},
	// $SWAPPED says in which order a component has its fields.
	{Name: "reordered", Config: sim.Config{TickRate: 60, Capacity: 4}, Ticks: 2, Setup: func(w *sim.World) error {
		if os.Getenv("SWAPPED") != "" {
			type Pair struct{ Y, X int32 }
			sim.Singleton[Pair](w).X = 1
			return nil
		}
		type Pair struct{ X, Y int32 }
		sim.Singleton[Pair](w).X = 1
		return nil
	}},
	faulty("odd\x1b[31m\u009bname", func(*sim.Tick, *counter) error { return nil }),
	{Name: "bad-setup", Config: sim.Config{TickRate: 60}, Ticks: 1, Setup: func(w *sim.World) error {
		sim.Register[struct{ Name string }](w)
		return nil
	}},
	{Name: "no-length", Config: sim.Config{TickRate: 60}, Setup: func(*sim.World) error { return nil }},
}

// A sealed library has state that can be read, and never put back.
type sealed struct{ calls int }

func (s *sealed) Export() int { return s.calls }

var sealedGame = sim.Game{Name: "sealed", Edition: 2, Config: sim.Config{TickRate: 60}, Ticks: 20, Setup: func(w *sim.World) error {
	library := new(sealed)
	sim.TrackVia(w, "calls", library)
	// This stands for a later commit, which adds a field.
	if os.Getenv("PAINT") != "" {
		sim.Track(w, "paint", new(int))
	}
	w.AddSystem(sim.System{Name: "call", Run: func(t *sim.Tick) error {
		library.calls += 1 + len(t.Input)
		return nil
	}})
	return nil
}}

// fuseGame lights a fuse at tick 10, as a closure that no save can hold. Its Setup
// fails from the run on that SETUPS names.
var fuseGame = sim.Game{Name: "fuse", Edition: 2, Config: sim.Config{TickRate: 60}, Ticks: 300, Setup: func(w *sim.World) error {
	fuseSetups++
	if strconv.Itoa(fuseSetups) == os.Getenv("SETUPS") {
		panic("the audio device is open already")
	}
	var game struct {
		Wall int
		Fuse func()
	}
	sim.Track(w, "game", &game)
	w.AddSystem(sim.System{Name: "sap", Run: func(t *sim.Tick) error {
		if t.Number == 10 {
			game.Fuse = func() { game.Wall-- }
		}
		if t.Number == 290 && game.Fuse != nil {
			game.Fuse()
		}
		return nil
	}})
	return nil
}}

var fuseSetups int
