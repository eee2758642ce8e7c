//go:build unix

package main

import (
	"crypto/rand"
	"fmt"
	"hash/fnv"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/laige-go/laige/internal/fnv1a"
	"github.com/laige-go/laige/internal/games"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// row races two pieces of work. A target of at least 1 is how many times
// faster ours must be if faster is set, and otherwise how much slower it may be.
func row(name, against string, faster bool, target float64, ours, baseline func()) {
	a, b := race(ours, baseline)
	ratio, sense := float64(a)/float64(b), "the time"
	ok, bound := ratio <= target, "at most"
	if faster {
		ratio, sense = 1/ratio, "faster"
		ok, bound = ratio >= target, "at least"
	}
	fmt.Printf("| %s | %s | %s | %s | %.2fx %s | %s %gx: %s |\n", name, short(a), against, short(b), ratio, sense, bound, target, met(ok))
}

func short(d time.Duration) string {
	if d < time.Microsecond {
		return fmt.Sprintf("%d ns", d)
	}
	return fmt.Sprintf("%.1f µs", float64(d)/1000)
}

func libraryTable(scratch string) {
	fmt.Print("\n| Work | Time | Baseline | Time | Ratio | Target |\n|---|---|---|---|---|---|\n")
	data := noise(32 << 10)
	row("FNV-1a over 32 KiB", "`hash/fnv`", true, 5, func() { fnv1a.Offset.Bytes(data) }, byteLoop(len(data)))

	for _, world := range []struct {
		name string
		game sim.Game
	}{
		{"`arena`", games.Arena()},
		{"10,000 entities, 500 replaced each tick", crowd(10000, 2, 500)},
		{"65,536 entities in 256 archetypes, 1,000 replaced each tick", crowd(65536, 8, 1000)},
	} {
		e := must(sim.NewEngine(world.game))
		for range 300 {
			step(e)
		}
		plain := byteLoop(hashedBytes(e.World()))
		row("Step and hash: "+world.name, "the step, and `hash/fnv` over as many bytes", true, 1,
			func() { step(e); e.World().Hash() }, func() { step(e); plain() })
	}

	ours, slices := queryLoops(10000)
	row("Two-component query, 10,000 entities", "a loop over two slices", false, 3, ours, slices)
	createLarge, addLarge := churnLoops(65000)
	createSmall, addSmall := churnLoops(6500)
	row("1,000 creates and destroys at 65,000 entities", "at 6,500", false, 1.5, createLarge, createSmall)
	row("1,000 adds and removes at 65,000 entities", "at 6,500", false, 1.5, addLarge, addSmall)

	// Two 8-byte columns, and a generation and an archetype for each slot.
	e, snapshot := must(sim.NewEngine(games.SimTick())), new(sim.Snapshot)
	from, to := noise(10000*(8+8+2+2)), noise(10000*(8+8+2+2))
	row("Snapshot of `sim-tick`", "copying its bytes", false, 2, func() { e.Snapshot(snapshot) }, func() { copy(to, from) })
	row("Restore of `sim-tick`", "copying its bytes", false, 2, func() { check(e.Restore(snapshot)) }, func() { copy(to, from) })

	for _, buffered := range []bool{true, false} {
		// Recording is timed alone, because it is less than a tick's own noise.
		r := must(replay.Create(filepath.Join(scratch, "r.lgrp"), replay.Identity{}, replay.RecordOptions{Buffered: buffered, MaxBytes: 1 << 40}))
		tick, name := uint64(0), map[bool]string{true: "buffered", false: "written through"}[buffered]
		row("Recording a frame, "+name, "a tick of `sim-tick` with its hash", false, 0.05,
			func() { tick++; check(r.Append(tick, nil)) }, func() { step(e); e.World().Hash() })
		check(r.Finish())
	}
}

func step(e *sim.Engine) { check(e.Step(must(e.BotInput()))) }

func noise(n int) []byte {
	b := make([]byte, n)
	rand.Read(b)
	return b
}

func byteLoop(n int) func() {
	data, h := noise(n), fnv.New64a()
	return func() { h.Write(data) }
}

// hashedBytes returns a lower bound on what the state hash covers, which
// favours the baseline.
func hashedBytes(w *sim.World) int {
	sizes, counted := map[string]int{}, ""
	for _, c := range w.Components() {
		sizes[c.Name] = c.Size
	}
	n := 16 * w.Len()
	for name := range w.Fields() {
		if parts := strings.SplitN(name, ".", 3); len(parts) > 1 && parts[0]+parts[1] != counted {
			n, counted = n+sizes[parts[1]], parts[0]+parts[1]
		}
	}
	return n
}

func allocationTable(scratch string) {
	fmt.Print("\n| Allocations in 5,000 ticks of `arena`, from tick 1 | Count |\n|---|---|\n")
	count := func(name string, tick func()) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range 5000 {
			tick()
		}
		runtime.ReadMemStats(&after)
		fmt.Printf("| %s | %d |\n", name, after.Mallocs-before.Mallocs)
	}
	path, e := filepath.Join(scratch, "a.lgrp"), must(sim.NewEngine(games.Arena()))
	r := must(replay.Record(e, path, replay.RecordOptions{}))
	must(replay.WatchHashes(e, io.Discard, nil))
	count("Step, hash and record", func() { step(e) })
	check(r.Finish())

	recorded := must(replay.Open(path, 0))
	defer recorded.Close()
	p := must(replay.NewPlayer(games.Arena(), recorded))
	must(replay.WatchHashes(p.Engine(), io.Discard, nil))
	count("Replay and hash", func() { check(p.Step()) })
}
