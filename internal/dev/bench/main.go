//go:build unix

// Bench measures each speed target beside its baseline, in one run, and prints
// the ratios as Markdown tables. docs/speed.md has those that users need. Run it with make bench.
package main

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/laige-go/laige"
)

func main() {
	if os.Getenv(gameVariable) != "" {
		games := measuredGames()
		laige.Main(games[0], games[1:]...)
	}
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: bench DIR [TABLE...], where DIR holds the programs that make bench builds")
	}
	scratch := must(os.MkdirTemp("", "laige-bench-"))
	defer os.RemoveAll(scratch)
	fmt.Printf("%s %s/%s, %d CPUs, AVX2 %t, AVX-512 %t\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), cpu.X86.HasAVX2, cpu.X86.HasAVX512BW)

	// Processes go first: a child's peak memory counts its parent's at the fork.
	p := programs{bin: os.Args[1], scratch: scratch}
	for _, table := range []struct {
		name  string
		print func()
	}{
		{"c", p.cBoxTable}, {"replay", p.replayTable}, {"length", p.scalingTable}, {"checks", p.checkTable}, {"growth", p.growthTable},
		{"library", func() { libraryTable(scratch) }}, {"box", boxTable}, {"state", stateTable}, {"tracked", trackedTable}, {"allocations", func() { allocationTable(scratch) }},
	} {
		if len(os.Args) == 2 || slices.Contains(os.Args[2:], table.name) {
			table.print()
		}
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func median[T time.Duration | int64](samples []T) T {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

// timeInTurns times two pieces of work in turns, so that a busy machine slows
// both, and returns the median time of one call of each.
func timeInTurns(ours, baseline func()) (ourTime, baselineTime time.Duration) {
	const (
		turns      = 41
		turnLength = 10 * time.Millisecond
	)
	var samples [2][]time.Duration
	for range turns {
		for i, work := range []func(){ours, baseline} {
			calls := 0
			start := time.Now()
			// The batches double, so that reading the clock adds little to short work.
			for batch := 1; time.Since(start) < turnLength; batch *= 2 {
				for range batch {
					work()
				}
				calls += batch
			}
			samples[i] = append(samples[i], time.Since(start)/time.Duration(calls))
		}
	}
	return median(samples[0]), median(samples[1])
}

func met(ok bool) string {
	if ok {
		return "met"
	}
	return "MISSED"
}

// byCPU picks a target, which is higher for a CPU with AVX-512.
func byCPU(avx512, other float64) float64 {
	if cpu.X86.HasAVX512BW {
		return avx512
	}
	return other
}
