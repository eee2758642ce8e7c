package games

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/replay/replaytest"
	"github.com/laige-go/laige/sim"
)

// frozen holds the files that users of a release could have stored.
const frozen = "testdata"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestGoldenHashes(t *testing.T) {
	float := SimTick()
	float.Config.Backend = sim.PinnedFloat
	for _, c := range []struct {
		game  sim.Game
		ticks int
		want  uint64
	}{
		{Empty(), 0, 0x88201fb960ff6465},
		{Empty(), 7, 0x8037ca2a50c2a9e0},
		{SimTick(), 4000, 0x7840644a24334cd0}, // printed by the C++ engine
		{float, 4000, 0x7a60d70232e448c7},     // likewise
		{Arena(), 600, 0xb31b283b0dcbcb96},
	} {
		e := must(sim.NewEngine(c.game))
		for range c.ticks {
			must(0, e.Step(must(e.BotInput())))
		}
		if got := e.World().Hash(); got != c.want {
			t.Errorf("%s in %v, tick %d: hash %016x, want %016x", c.game.Name, c.game.Config.Backend, c.ticks, got, c.want)
		}
		// What that hash stands for, and that arena is a game in which things happen.
		if c.game.Name == "arena" {
			if got, want := sim.Singleton[Match](e.World()).Score, [players]int64{7, 8, 6, 4}; got != want {
				t.Errorf("final score %v, want %v", got, want)
			}
		}
	}
}

func TestFrozenFilesStillReplay(t *testing.T) {
	for _, game := range All() {
		dir := filepath.Join(frozen, game.Name)
		config, warnings, err := sim.LoadConfig(filepath.Join(dir, "v1.json"), game.Config)
		if err != nil || warnings != nil {
			t.Fatal(err, warnings)
		}
		game.Config = config
		replaytest.Replay(t, game, dir)
	}
	// -replaytest.update would rewrite them.
	sum := sha256.New()
	for _, path := range must(filepath.Glob(frozen + "/*/v1.*")) {
		sum.Write(must(os.ReadFile(path)))
	}
	if got := fmt.Sprintf("%.8x", sum.Sum(nil)); got != "cca27e3143d99e93" {
		t.Errorf("the frozen files have changed (checksum %s); restore them", got)
	}
}

func TestArenaSurvivesRollback(t *testing.T) { replaytest.SyncTest(t, Arena(), frozen+"/arena") }

// The count starts at tick 1, so no warm-up hides anything.
func TestATickAllocatesNothing(t *testing.T) {
	if testing.Short() || runtime.GOOS == "js" {
		t.Skip("the race detector allocates, and so does a file in wasm")
	}
	wantNone := func(name string, start func() (tick func())) {
		// The runtime's own goroutines allocate now and then, so take the best of some.
		least := ^uint64(0)
		for try := 0; try < 5 && least > 0; try++ {
			var before, after runtime.MemStats
			tick := start()
			runtime.ReadMemStats(&before)
			for range 300 {
				tick()
			}
			runtime.ReadMemStats(&after)
			least = min(least, after.Mallocs-before.Mallocs)
		}
		if least > 0 {
			t.Errorf("%s: %d allocations in 300 ticks", name, least)
		}
	}
	for _, game := range All() {
		wantNone(game.Name+": step, hash and record", func() func() {
			e := must(sim.NewEngine(game))
			r := must(replay.Record(e, filepath.Join(t.TempDir(), "a.lgrp"), replay.RecordOptions{}))
			t.Cleanup(func() { r.Finish() })
			must(replay.WatchHashes(e, io.Discard, nil))
			return func() { must(0, e.Step(must(e.BotInput()))) }
		})
	}
	log := must(replay.Open(frozen+"/arena/v1.lgrp", 0))
	defer log.Close()
	wantNone("replay, snapshot and restore", func() func() {
		p, s := must(replay.NewPlayer(Arena(), log)), new(sim.Snapshot)
		p.Engine().Snapshot(s)
		return func() {
			must(0, p.Step())
			p.Engine().Snapshot(s)
			must(0, p.Engine().Restore(s))
		}
	})
}
