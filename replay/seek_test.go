package replay

import (
	"errors"
	"math/rand/v2"
	"os"
	"runtime"
	"testing"

	"github.com/laige-go/laige/sim"
)

func TestSeekGoesAnywhere(t *testing.T) {
	late := must(Open("testdata/v2.lgrp", 0))
	defer late.Close()
	shared := trackedGame(banks["in a package variable"])
	for _, c := range []struct {
		game sim.Game
		log  *Log
	}{{chaining, logOf(chaining, 42, numbered(700)...)}, {chaining, late}, {shared, logOf(shared, 1, numbered(100)...)}} {
		plain, want := must(NewPlayer(c.game, c.log)), map[uint64]uint64{}
		for w := plain.Engine().World(); len(want) <= int(c.log.Frames()); plain.Step() {
			want[w.Tick()] = w.Checksum()
		}
		// It has played on before its first Seek.
		p, r := must(NewPlayer(c.game, c.log)), rand.New(rand.NewPCG(1, 1))
		ok(p.RunTo(c.log.firstTick() + 5))
		for range 100 {
			tick := c.log.firstTick() + r.Uint64N(c.log.Frames()+1)
			ok(p.Seek(tick))
			if w := p.Engine().World(); w.Tick() != tick || w.Checksum() != want[tick] {
				t.Fatalf("seeking tick %d gives another state, at tick %d", tick, w.Tick())
			}
			p.Step()
		}
		wantError(t, p.Seek(c.log.lastTick()+1), sim.ErrInvalidArgument, "the log has the ticks")
	}
}

func TestSeekReplaysLittleAndKeepsLittle(t *testing.T) {
	if testing.Short() || os.Getenv("LAIGE_EMULATED") != "" {
		t.Skip("needs a large world")
	}
	steps := 0
	game := gameOf(func(w *sim.World) {
		sim.Singleton[[1 << 20]byte](w)
		addSystem(w, "count", func(t *sim.Tick) {
			if steps++; t.Number == 3000 {
				panic("the end")
			}
		})
	})
	p := must(NewPlayer(game, logOf(game, 1, idle(3000)...)))
	if _, failed := errors.AsType[*sim.TickError](p.Seek(3000)); !failed {
		t.Error("the last tick has not failed")
	}
	steps = 0
	ok(p.Seek(2999))
	ok(p.Seek(1500))
	if kept := len(p.keyframes.snapshots); steps > 128 || kept > 64 || kept < 16 {
		t.Errorf("%d steps were replayed from %d keyframes", steps, kept)
	}
}

func TestSeekCountsTheFieldsThatAreLeftOut(t *testing.T) {
	if testing.Short() || os.Getenv("LAIGE_EMULATED") != "" {
		t.Skip("needs a large world")
	}
	type chunk struct {
		Height int
		Mesh   [1 << 20]byte `laige:"-"`
	}
	game := trackedGame(func(w *sim.World) {
		chunks := make([]chunk, 2)
		sim.Track(w, "chunks", &chunks)
		addSystem(w, "erode", func(*sim.Tick) { chunks[0].Height-- })
	})
	heapSize := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	p := must(NewPlayer(game, logOf(game, 1, idle(2000)...)))
	before := heapSize()
	ok(p.Seek(2000))
	if held := heapSize() - before; held > keyframeBytes || len(p.keyframes.snapshots) < 4 {
		t.Errorf("%d keyframes hold %d bytes", len(p.keyframes.snapshots), held)
	}
}
