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

// A usage is what one process cost.
type usage struct {
	wall, cpu time.Duration
	// peak is the most resident memory, in bytes.
	peak int64
}

func (p programs) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return must(filepath.Abs(filepath.Join(p.bin, name)))
}

// measure runs a command with its stdout in the scratch file "out".
func (p programs) measure(command ...string) usage {
	out := must(os.Create(filepath.Join(p.scratch, "out")))
	defer out.Close()
	cmd := exec.Command(p.path(command[0]), command[1:]...)
	cmd.Dir = p.scratch
	cmd.Stdout = out
	start := time.Now()
	// Detcheck exits with 1 for the divergence that it is given to explain.
	if err := cmd.Run(); err != nil && (command[0] != "laige-detcheck" || cmd.ProcessState.ExitCode() != 1) {
		log.Fatalf("%v: %v", command, err)
	}
	state := cmd.ProcessState
	u := usage{
		wall: time.Since(start),
		cpu:  state.UserTime() + state.SystemTime(),
		peak: int64(state.SysUsage().(*syscall.Rusage).Maxrss),
	}
	// Maxrss is in bytes on macOS, and in KiB elsewhere.
	if runtime.GOOS != "darwin" {
		u.peak *= 1024
	}
	return u
}

// medians runs the commands in turns, and returns the median usage of each. It
// calls after each time a command has ended.
func (p programs) medians(turns int, after func(), commands ...[]string) []usage {
	wall := map[int][]time.Duration{}
	cpu := map[int][]time.Duration{}
	peak := map[int][]int64{}
	for range turns {
		for i, command := range commands {
			u := p.measure(command...)
			wall[i] = append(wall[i], u.wall)
			cpu[i] = append(cpu[i], u.cpu)
			peak[i] = append(peak[i], u.peak)
			after()
		}
	}
	result := make([]usage, len(commands))
	for i := range result {
		result[i] = usage{wall: median(wall[i]), cpu: median(cpu[i]), peak: median(peak[i])}
	}
	return result
}

// record makes a log in the scratch directory, and returns its name.
func (p programs) record(game string, ticks int) string {
	name := fmt.Sprintf("%s-%d.lgrp", game, ticks)
	p.measure("laige-run", "--scenario", game, "--ticks", strconv.Itoa(ticks), "--replay", name)
	return name
}

// replayTable compares laige-replay with the same game in plain C. The times
// count only if all the programs print the same hashes.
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
	u := p.medians(7, sameStream,
		[]string{"simtick", "20000"},
		[]string{"laige-replay", "--log", recording},
		[]string{"laige-replay-purego", "--log", recording})
	plainC := u[0]

	fmt.Print("\n| 20,000 ticks of `sim-tick` | Wall | CPU | Faster by (wall) | Faster by (CPU) | Target |\n")
	fmt.Print("|---|---|---|---|---|---|\n")
	fmt.Printf("| Plain C | %.2f s | %.2f s | | | |\n", plainC.wall.Seconds(), plainC.cpu.Seconds())
	for i, row := range []struct {
		name   string
		target float64
	}{
		{"`laige-replay`", 10},
		{"`laige-replay`, `-tags purego`", 1.8},
	} {
		ours := u[i+1]
		wallRatio := plainC.wall.Seconds() / ours.wall.Seconds()
		cpuRatio := plainC.cpu.Seconds() / ours.cpu.Seconds()
		fmt.Printf("| %s | %.2f s | %.2f s | %.1fx | %.1fx | %gx: %s |\n",
			row.name, ours.wall.Seconds(), ours.cpu.Seconds(),
			wallRatio, cpuRatio, row.target, met(wallRatio >= row.target))
	}
}

// scalingTable shows how each command's time and memory grow with the log.
func (p programs) scalingTable() {
	fmt.Print("\n| Command | Ticks | Time | Peak memory | With 10x the ticks | Peak memory |\n")
	fmt.Print("|---|---|---|---|---|---|\n")
	replay := p.path("laige-replay")
	play := func(log string) []string { return []string{"laige-replay", "--log", log} }
	diff := func(log string) []string { return []string{"laige-replay", "--diff", log, log} }
	sync := func(log string) []string { return append(play(log), "--sync-test") }
	pair := func(log string) []string {
		return []string{
			"laige-detcheck", "--max-ticks=2000000", "--run-a", replay, "--run-b", replay,
			"--", "--log", log,
		}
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
		shortLog := p.record(row.game, row.ticks)
		longLog := p.record(row.game, 10*row.ticks)
		u := p.medians(3, func() {}, row.command(shortLog), row.command(longLog))
		short, long := u[0], u[1]
		fmt.Printf("| %s, `%s` | %d | %.2f s | %d MiB | %.1fx the time | %d MiB |\n",
			row.name, row.game, row.ticks,
			short.wall.Seconds(), short.peak>>20,
			long.wall.Seconds()/short.wall.Seconds(), long.peak>>20)
	}
}
