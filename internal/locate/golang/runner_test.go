//go:build linux

package golang

import (
	"fmt"
	"testing"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/probe"
)

// An experiment must cost the same however late in the match its step is.
func BenchmarkExperiment(b *testing.B) {
	builder, path, err := gobuild.Native(b.Context(), "testdata/colony")
	if err != nil {
		b.Fatal(err)
	}
	defer builder.Close()
	side := locate.Side{Builder: builder, Scenario: detcheck.Scenario{Path: path, Args: []string{"gore", "--ticks=216000"}}}
	s := &search{Job: locate.Job{Sides: [2]locate.Side{side, side}, Pair: new(locate.PairEvidence), Status: func(string) {}}, ctx: b.Context()}
	defer s.closeRunners()
	for _, tick := range []uint64{60, 216_000} {
		b.Run(fmt.Sprint("tick ", tick), func(b *testing.B) {
			runners, err := s.open(window{tick, "walk"}, probe.Order{}, 0)
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if run, err := runners[0].Rerun(nil, false); err != nil || run.Outcome != runners[0].first.Outcome {
					b.Fatal(run, err)
				}
			}
		})
	}
}
