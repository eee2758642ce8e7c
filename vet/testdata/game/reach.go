package game

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"time"

	"example.com/lib"

	"github.com/laige-go/laige/sim"
)

type state struct {
	N     int64
	Took  time.Duration `laige:"-"`
	Shake int64         `laige:"-"`
	Units []*unit
}

var Game = sim.Game{Setup: func(w *sim.World) error {
	s := new(state)
	s.N = int64(os.Getpid()) // want `os.Getpid differs between machines`
	sim.Track(w, "state", s)
	w.AddSystem(sim.System{Name: "move", Run: func(*sim.Tick) error {
		s.N += lib.Outer()  // want `lib.go:11: time.Now reads the clock.*\(reached by system "move" -> lib.Outer -> lib.inner\) \[clock\]`
		s.N += lib.Marked() // want `lib.go:18: time.Now`
		s.N += lib.Step(walker{}) + lib.Accepted()
		return nil
	}})
	w.AddSystem(sim.System{Run: s.profiled})
	add(w, func() { s.N = rand.Int64() }) // want `rand.Int64 draws from a source`
	w.SetHooks(sim.Hooks{
		Bot:   func(*sim.Tick) []byte { return think(nil) },
		Check: func() error { return map[string]error{"": fmt.Errorf("bad")}[os.Getenv("X")] }, // want `os.Getenv`
	})
	return nil
}}

func add(w *sim.World, run func()) {
	w.AddSystem(sim.System{Run: func(*sim.Tick) error { run(); return nil }})
}

type walker struct{}

func (walker) Move() int64 { return rand.Int64() } // want `lib.Step -> game.walker.Move`

func think(*sim.Tick) []byte { return []byte{byte(rand.Int())} }

func Draw(w *sim.World) int64 { return time.Now().Unix() }

var debug = os.Getenv("DEBUG") != ""

var hard = os.Getenv("HARD") != "" // want `os.Getenv.*profiled -> game.hard`

func (s *state) profiled(*sim.Tick) error {
	start := time.Now()
	defer func() { log.Println(time.Since(start)) }()
	s.Took = time.Since(start)
	watch := lib.Start()
	s.Took += watch.Elapsed()
	s.Shake = rand.Int64() // want `rand.Int64`
	s.N += s.Shake
	if debug || rand.IntN(100) == 0 {
		fmt.Fprintln(os.Stderr, "slow", start)
		sparkle(rand.Float64())
	}
	if hard {
		s.N++
	}
	s.N += rand.New(rand.NewPCG(1, 2)).Int64()
	s.N += rand.Int64() //laige:ok a reason
	//laige:ok another
	s.N += rand.Int64()
	//laige:ok // want `needs a reason`
	//laige:okay // want `unknown directive`
	if false {
		s.N += rand.Int64()
	}
	return nil
}

func sparkle(float64) {}
