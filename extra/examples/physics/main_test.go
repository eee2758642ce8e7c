package main

import (
	"testing"
	"time"

	"github.com/laige-go/laige/internal/dev/scripttest"
	"github.com/laige-go/laige/sim"
)

func TestMain(m *testing.M) { scripttest.Main(m, map[string]func(){"physics": main}) }

func TestTools(t *testing.T) { scripttest.Run(t, "testdata") }

// BenchmarkChecksum plays whole games, and times each step and each checksum.
func BenchmarkChecksum(b *testing.B) {
	var steps, checksums time.Duration
	for b.Loop() {
		e, err := sim.NewEngine(game)
		for tick := uint64(0); tick < game.Ticks && err == nil; tick++ {
			start := time.Now()
			err = e.Step(nil)
			stepped := time.Now()
			e.World().Checksum()
			steps += stepped.Sub(start)
			checksums += time.Since(stepped)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	ticks := float64(b.N) * float64(game.Ticks)
	b.ReportMetric(float64(steps.Microseconds())/ticks, "µs/step")
	b.ReportMetric(float64(checksums.Microseconds())/ticks, "µs/checksum")
	b.ReportMetric(checksums.Seconds()/steps.Seconds(), "checksum/step")
}
