//go:build unix

package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

// programs measures whole processes.
type programs struct{ bin, scratch string }

type usage struct {
	wall, cpu time.Duration
	peak      int64 // bytes
}

func (p programs) path(name string) string { return must(filepath.Abs(filepath.Join(p.bin, name))) }

// run runs a command with its stdout in the file "out".
func (p programs) run(command ...string) usage {
	out := must(os.Create(filepath.Join(p.scratch, "out")))
	defer out.Close()
	cmd := exec.Command(p.path(command[0]), command[1:]...)
	cmd.Dir, cmd.Stdout = p.scratch, out
	start := time.Now()
	if err := cmd.Run(); err != nil {
		log.Fatalf("%v: %v", command, err)
	}
	state := cmd.ProcessState
	u := usage{time.Since(start), state.UserTime() + state.SystemTime(), int64(state.SysUsage().(*syscall.Rusage).Maxrss)}
	if runtime.GOOS != "darwin" {
		u.peak *= 1024
	}
	return u
}

// medians runs the commands in turns, and calls after when each has run.
func (p programs) medians(turns int, after func(), commands ...[]string) []usage {
	wall, cpu, peak := map[int][]time.Duration{}, map[int][]time.Duration{}, map[int][]int64{}
	for range turns {
		for i, command := range commands {
			u := p.run(command...)
			wall[i], cpu[i], peak[i] = append(wall[i], u.wall), append(cpu[i], u.cpu), append(peak[i], u.peak)
			after()
		}
	}
	result := make([]usage, len(commands))
	for i := range result {
		result[i] = usage{median(wall[i]), median(cpu[i]), median(peak[i])}
	}
	return result
}

func (p programs) record(game string, ticks int) string {
	name := fmt.Sprintf("%s-%d.lgrp", game, ticks)
	p.run("laige-run", "--scenario", game, "--ticks", strconv.Itoa(ticks), "--replay", name)
	return name
}

func (p programs) replayTable() {
	recording := p.record("sim-tick", 20000)
	var first []byte
	sameStream := func() {
		out := must(os.ReadFile(filepath.Join(p.scratch, "out")))
		if first == nil {
			first = out
		} else if !bytes.Equal(out, first) {
			log.Fatal("the hash streams differ")
		}
	}
	u := p.medians(7, sameStream, []string{"simtick", "20000"},
		[]string{"laige-replay", "--log", recording}, []string{"laige-replay-purego", "--log", recording})

	fmt.Print("\n| 20,000 ticks of `sim-tick` | Wall | CPU | Faster by (wall) | Faster by (CPU) | Target |\n|---|---|---|---|---|---|\n")
	fmt.Printf("| Plain C | %.2f s | %.2f s | | | |\n", u[0].wall.Seconds(), u[0].cpu.Seconds())
	for i, row := range []struct {
		name   string
		target float64
	}{{"`laige-replay`", byCPU(5, 4)}, {"`laige-replay`, `-tags purego`", 1.8}} {
		ours := u[i+1]
		wall, cpu := u[0].wall.Seconds()/ours.wall.Seconds(), u[0].cpu.Seconds()/ours.cpu.Seconds()
		fmt.Printf("| %s | %.2f s | %.2f s | %.1fx | %.1fx | %gx: %s |\n", row.name, ours.wall.Seconds(), ours.cpu.Seconds(), wall, cpu, row.target, met(wall >= row.target))
	}
}

func (p programs) scalingTable() {
	fmt.Print("\n| Command | Ticks | Time | Peak memory | With 10x the ticks | Peak memory |\n|---|---|---|---|---|---|\n")
	replay := p.path("laige-replay")
	play := func(log string) []string { return []string{"laige-replay", "--log", log} }
	diff := func(log string) []string { return []string{"laige-replay", "--diff", log, log} }
	sync := func(log string) []string { return append(play(log), "--sync-test") }
	pair := func(log string) []string {
		return []string{"laige-detcheck", "--max-ticks=2000000", "--run-a", replay, "--run-b", replay, "--", "--log", log}
	}
	for _, row := range []struct {
		name, game string
		ticks      int
		command    func(log string) []string
	}{
		{"Replay", "arena", 100_000, play},
		{"Diff", "arena", 100_000, diff},
		{"Diff", "sim-tick", 4000, diff},
		{"Sync test", "arena", 2000, sync},
		{"Sync test", "sim-tick", 200, sync},
		{"Detcheck", "arena", 100_000, pair},
		{"Detcheck", "sim-tick", 4000, pair},
	} {
		u := p.medians(3, func() {}, row.command(p.record(row.game, row.ticks)), row.command(p.record(row.game, 10*row.ticks)))
		fmt.Printf("| %s, `%s` | %d | %.2f s | %d MiB | %.1fx the time | %d MiB |\n", row.name, row.game, row.ticks,
			u[0].wall.Seconds(), u[0].peak>>20, u[1].wall.Seconds()/u[0].wall.Seconds(), u[1].peak>>20)
	}
}
