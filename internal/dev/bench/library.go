//go:build unix

package main

import (
	"crypto/rand"
	"fmt"
	"hash/fnv"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/laige-go/laige/internal/fnv1a"
	"github.com/laige-go/laige/internal/tool/games"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// A target bounds a ratio: how many times faster ours is, or else how many
// times the baseline's time it takes. The zero target only reports.
type target struct{ faster, slower float64 }

func row(name, against string, want target, ours, baseline func()) {
	a, b := race(ours, baseline)
	ratio := float64(a) / float64(b)
	measured, verdict := fmt.Sprintf("%.2gx the time", ratio), "none"
	if want.faster > 0 {
		measured, verdict = fmt.Sprintf("%.1fx faster", 1/ratio), fmt.Sprintf("%gx: %s", want.faster, met(1/ratio >= want.faster))
	} else if want.slower > 0 {
		verdict = fmt.Sprintf("%gx: %s", want.slower, met(ratio <= want.slower))
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", name, short(a), against, short(b), measured, verdict)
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
	row("FNV-1a over 32 KiB", "`hash/fnv`", target{faster: byCPU(5, 2.5)}, func() { fnv1a.Offset.Bytes(data) }, byteLoop(len(data)))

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
		row("Step and hash: "+world.name, "the step, and `hash/fnv` over as many bytes", target{faster: 1},
			func() { step(e); e.World().Hash() }, func() { step(e); plain() })
	}

	query, plain := queryLoops(10000)
	row("Two-component query, 10,000 entities", "a loop over two slices", target{slower: 3}, query, plain)
	for _, order := range []string{"in turn", "at random"} {
		createLarge, addLarge := churnLoops(65000, order == "at random")
		createSmall, addSmall := churnLoops(6500, order == "at random")
		row("Destroy and create 1,000 of 65,000 entities, "+order, "of 6,500", target{slower: 1.5}, createLarge, createSmall)
		row("Add and remove on 1,000 of 65,000 entities, "+order, "of 6,500", target{slower: 1.5}, addLarge, addSmall)
	}

	// Two 8-byte columns, and a generation and an archetype for each slot.
	e, snapshot := must(sim.NewEngine(games.SimTick())), new(sim.Snapshot)
	from, to := noise(10000*(8+8+2+2)), noise(10000*(8+8+2+2))
	row("Snapshot of `sim-tick`", "copying its bytes", target{slower: 2}, func() { e.Snapshot(snapshot) }, func() { copy(to, from) })
	row("Restore of `sim-tick`", "copying its bytes", target{slower: 2}, func() { check(e.Restore(snapshot)) }, func() { copy(to, from) })

	// A run that writes each frame through is paced, and has 1/60 s for a tick.
	for _, mode := range []struct {
		name     string
		buffered bool
		want     target
	}{{"as an unpaced run does", true, target{slower: 0.05}}, {"written through, as a paced run does", false, target{}}} {
		// Recording is timed alone, because it is less than a tick's own noise.
		r := must(replay.Create(filepath.Join(scratch, "r.lgrp"), replay.Identity{}, replay.RecordOptions{Buffered: mode.buffered, MaxBytes: 1 << 40}))
		var tick uint64
		row("Recording a frame, "+mode.name, "a tick of `sim-tick` with its hash", mode.want,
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

// hashedBytes returns the length of the stream that the state hash covers.
func hashedBytes(w *sim.World) int {
	sizes := map[string]int{}
	for _, c := range w.Components() {
		sizes[c.Name] = c.Size
	}
	n, components := 16+16*w.Len(), map[string][]string{}
	for name := range w.Fields() {
		parts := strings.SplitN(name, ".", 3)
		switch owner := parts[0]; {
		case strings.HasSuffix(name, "].draws"):
			n += 40
		case len(parts) > 1 && sizes[parts[1]] > 0 && !slices.Contains(components[owner], parts[1]):
			components[owner] = append(components[owner], parts[1])
			n += sizes[parts[1]]
		}
	}
	archetypes := map[string]bool{}
	for _, list := range components {
		if key := strings.Join(list, "+"); !archetypes[key] {
			archetypes[key] = true
			n += 8 * (len(list) + 2)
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
