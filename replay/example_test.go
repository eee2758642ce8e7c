//go:build !laige_norecord

package replay_test

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

type Score struct{ Points int32 }

// In clicker, each byte of input is a point.
var clicker = sim.Game{
	Name:   "clicker",
	Config: sim.Config{TickRate: 60, Capacity: 1},
	Setup: func(w *sim.World) error {
		score := sim.Singleton[Score](w)
		w.AddSystem(sim.System{Name: "count", Run: func(t *sim.Tick) error {
			score.Points += int32(len(t.Input))
			return nil
		}})
		return nil
	},
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "match.lgrp")

	engine, err := sim.NewEngine(clicker)
	check(err)
	recorder, err := replay.Record(engine, path, replay.RecordOptions{})
	check(err)
	defer recorder.Close() // after a panic, this saves match.lgrp.crash
	for _, input := range []string{"x", "", "xx"} {
		check(engine.Step([]byte(input)))
	}
	check(recorder.Finish())

	match, err := replay.Open(path, 0)
	check(err)
	defer match.Close()
	player, err := replay.NewPlayer(clicker, match)
	check(err)
	check(player.RunTo(match.Frames()))
	fmt.Println(*sim.Singleton[Score](player.Engine().World()))
	// Output: {3}
}

// A rollback game cannot attach a recorder, because it plays ticks more than
// once. It appends each frame when the input is confirmed.
func ExampleCreate() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)

	engine, err := sim.NewEngine(clicker)
	check(err)
	recorder, err := replay.Create(filepath.Join(dir, "match.lgrp"), replay.IdentityOf(engine.World()),
		replay.RecordOptions{Hashes: filepath.Join(dir, "match.hashes")})
	check(err)
	defer recorder.Close()
	check(recorder.AppendHash(engine.World()))

	var confirmed sim.Snapshot
	engine.Snapshot(&confirmed)
	for _, arrived := range []string{"x", "xx"} {
		check(engine.Step(nil)) // a guess, to have something to draw

		check(engine.Restore(&confirmed))
		check(recorder.Append(confirmed.Tick()+1, []byte(arrived)))
		check(engine.Step([]byte(arrived)))
		check(recorder.AppendHash(engine.World()))
		engine.Snapshot(&confirmed)
	}
	check(recorder.Finish())
	fmt.Println(*sim.Singleton[Score](engine.World()), recorder.Size())
	// Output: {3} 143
}

// logOf makes a log in memory.
func logOf(inputs ...string) *replay.Log {
	engine, err := sim.NewEngine(clicker)
	check(err)
	var data bytes.Buffer
	w, err := replay.NewWriter(&data, replay.IdentityOf(engine.World()))
	check(err)
	for _, input := range inputs {
		check(w.Append([]byte(input)))
	}
	check(w.Finish())
	parsed, err := replay.Parse(data.Bytes())
	check(err)
	return parsed
}

func ExampleDiff() {
	result, err := replay.Diff(clicker, logOf("x", "", "x"), logOf("x", "x", "x"), replay.DiffOptions{})
	check(err)
	fmt.Println(result.Verdict)
	fmt.Print(result.Explanation)
	// Output:
	// divergent
	// explain tick=2 step=count cause=input differing_fields=1 reported_fields=1
	// field entity[0].Score.Points a=1 b=2
}

func ExampleSyncTest() {
	report, err := replay.SyncTest(clicker, logOf("x", "", "x"), replay.SyncOptions{})
	check(err)
	fmt.Println("diverged:", report != nil)
	// Output: diverged: false
}
