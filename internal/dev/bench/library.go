//go:build unix

package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"hash/fnv"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/internal/base/fnv1a"
	"github.com/laige-go/laige/internal/games"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

// A target bounds a ratio: how many times faster ours is, or else how many
// times the baseline's time it takes. The zero target only reports.
type target struct{ faster, slower float64 }

// compare times our work and its baseline, and prints a row of the library table.
func compare(name, against string, want target, ours, baseline func()) {
	ourTime, baselineTime := timeInTurns(ours, baseline)
	ratio := float64(ourTime) / float64(baselineTime)
	measured := fmt.Sprintf("%.2gx the time", ratio)
	verdict := "none"
	if want.faster > 0 {
		measured = fmt.Sprintf("%.1fx faster", 1/ratio)
		verdict = fmt.Sprintf("%gx: %s", want.faster, met(1/ratio >= want.faster))
	} else if want.slower > 0 {
		verdict = fmt.Sprintf("%gx: %s", want.slower, met(ratio <= want.slower))
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %s |\n",
		name, formatTime(ourTime), against, formatTime(baselineTime), measured, verdict)
}

func formatTime(d time.Duration) string {
	if d < time.Microsecond {
		return fmt.Sprintf("%d ns", d)
	}
	return fmt.Sprintf("%.1f µs", float64(d)/1000)
}

// libraryTable measures calls to the libraries, within this process.
func libraryTable(scratch string) {
	fmt.Print("\n| Work | Time | Baseline | Time | Ratio | Target |\n|---|---|---|---|---|---|\n")
	data := noise(32 << 10)
	compare("FNV-1a over 32 KiB", "`hash/fnv`", target{faster: byCPU(7, 2.5)},
		func() { fnv1a.Offset.Bytes(data) }, byteLoop(len(data)))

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
		plainHash := byteLoop(hashedBytes(e.World()))
		baseline := func() {
			step(e)
			plainHash()
		}
		compare("Step and hash: "+world.name, "the step, and `hash/fnv` over as many bytes", target{faster: 1},
			stepAndHash(e), baseline)
	}

	query, plain := queryLoops(10000, 6)
	compare("Two-component query, 10,000 entities in one slot of six", "a loop over two slices", target{slower: 2}, query, plain)
	query, plain = queryLoops(10000, 1)
	compare("Two-component query, 10,000 entities", "a loop over two slices", target{slower: 3}, query, plain)
	for _, order := range []string{"in turn", "at random"} {
		createLarge, addLarge := churnLoops(65000, order == "at random")
		createSmall, addSmall := churnLoops(6500, order == "at random")
		compare("Destroy and create 1,000 of 65,000 entities, "+order, "of 6,500", target{slower: 1.5},
			createLarge, createSmall)
		compare("Add and remove on 1,000 of 65,000 entities, "+order, "of 6,500", target{slower: 1.5},
			addLarge, addSmall)
	}

	seekRow()

	e := must(sim.NewEngine(games.SimTick()))
	snapshot := new(sim.Snapshot)
	// The baseline copies two 8-byte columns, a generation and an archetype for each slot.
	const stateSize = 10000 * (8 + 8 + 2 + 2)
	from, to := noise(stateSize), noise(stateSize)
	copyState := func() { copy(to, from) }
	compare("Snapshot of `sim-tick`", "copying its bytes", target{slower: 2},
		func() { e.Snapshot(snapshot) }, copyState)
	compare("Restore of `sim-tick`", "copying its bytes", target{slower: 2},
		func() { check(e.Restore(snapshot)) }, copyState)

	for _, mode := range []struct {
		name     string
		buffered bool
		want     target
	}{
		{name: "as an unpaced run does", buffered: true, want: target{slower: 0.05}},
		// This mode needs no target, because a paced run has 1/60 s for a tick.
		{name: "written through, as a paced run does"},
	} {
		// Recording is timed alone, because it is less than a tick's own noise.
		options := replay.RecordOptions{Buffered: mode.buffered, MaxBytes: 1 << 40}
		r := must(replay.Create(filepath.Join(scratch, "r.lgrp"), replay.Identity{}, options))
		var tick uint64
		record := func() {
			tick++
			check(r.Append(tick, nil))
		}
		compare("Recording a frame, "+mode.name, "a tick of `sim-tick` with its hash", mode.want,
			record, stepAndHash(e))
		check(r.Finish())
	}
}

func step(e *sim.Engine) { check(e.Step(must(e.BotInput()))) }

func stepAndHash(e *sim.Engine) func() {
	return func() {
		step(e)
		e.World().Hash()
	}
}

func noise(n int) []byte {
	b := make([]byte, n)
	rand.Read(b)
	return b
}

// byteLoop returns work that hashes n bytes with hash/fnv, a byte at a time.
func byteLoop(n int) func() {
	data := noise(n)
	h := fnv.New64a()
	return func() { h.Write(data) }
}

// hashedBytes returns the length of the stream that the state hash covers.
func hashedBytes(w *sim.World) int {
	sizes := map[string]int{}
	for _, c := range w.Components() {
		sizes[c.Name] = c.Size
	}
	// The stream starts with the tick, the count of entities and their handles.
	n := 16 + 16*w.Len()
	// The names of the fields show which components each entity has.
	components := map[string][]string{}
	for name := range w.Fields() {
		parts := strings.SplitN(name, ".", 3)
		owner := parts[0]
		switch {
		case strings.HasSuffix(name, "].draws"):
			// Each generator has one such field, and adds five words to the stream.
			n += 40
		case len(parts) > 1 && sizes[parts[1]] > 0 && !slices.Contains(components[owner], parts[1]):
			components[owner] = append(components[owner], parts[1])
			n += sizes[parts[1]]
		}
	}
	// Each distinct set of components is an archetype, which has a header.
	archetypes := map[string]bool{}
	for _, list := range components {
		key := strings.Join(list, "+")
		if !archetypes[key] {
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
	path := filepath.Join(scratch, "a.lgrp")
	e := must(sim.NewEngine(games.Arena()))
	r := must(replay.Record(e, path, replay.RecordOptions{}))
	must(replay.WatchHashes(e, io.Discard, nil))
	count("Step, hash and record", func() { step(e) })
	check(r.Finish())

	recorded := must(replay.Open(path, 0))
	defer recorded.Close()
	p := must(replay.NewPlayer(games.Arena(), recorded))
	must(replay.WatchHashes(p.Engine(), io.Discard, nil))
	count("Replay and hash", func() { check(p.Step()) })

	boxed := must(sim.NewEngine(games.Arena()))
	must(blackbox.Attach(boxed, blackbox.Options{}))
	count("Step with a black box", func() { step(boxed) })
}

// seekRow seeks at random in an hour of arena. From tick 0 that would take half the hour, on average.
func seekRow() {
	const hour = 216_000
	e := must(sim.NewEngine(games.Arena()))
	var data bytes.Buffer
	w := must(replay.NewWriter(&data, replay.IdentityOf(e.World())))
	for range hour {
		input := must(e.BotInput())
		check(w.Append(input))
		check(e.Step(input))
	}
	check(w.Finish())
	recorded := must(replay.Parse(data.Bytes()))
	player, r := must(replay.NewPlayer(games.Arena(), recorded)), prng.New(1)
	check(player.Seek(hour))
	compare("`Player.Seek` in an hour of `arena`", "playing from tick 0", target{faster: 100},
		func() { check(player.Seek(uint64(r.Index(hour)))) },
		func() { check(must(replay.NewPlayer(games.Arena(), recorded)).RunTo(hour / 2)) })
}
