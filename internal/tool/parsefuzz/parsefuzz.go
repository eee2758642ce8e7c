// Package parsefuzz fuzzes the parsers of logs and configs. Beyond crashes, it
// checks each answer against a second opinion.
package parsefuzz

import (
	"fmt"
	"runtime/debug"

	"github.com/laige-go/laige/internal/tool/mutate"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

// A Target is a parser, and what it takes to fuzz it.
type Target struct {
	Name   string
	Corpus [][]byte // valid documents

	words  []string                        // worth inserting
	repair func(*prng.Rand, []byte) []byte // gets a mutant past the shallow checks
	check  func(data []byte) (accepted bool, fault error)
}

// Targets returns the targets of laige-fuzz.
func Targets() []Target { return []Target{Log(replay.Parse), Config(sim.ParseConfig)} }

// Check parses one input. The error is a fault of the parser, never a refusal.
func (t Target) Check(data []byte) (accepted bool, fault error) {
	defer func() {
		if value := recover(); value != nil {
			fault = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return t.check(data)
}

// A Result sums up a sweep, which stops at the first fault.
type Result struct {
	Accepted, Refused uint64

	Fault error
	Run   uint64 // that found the fault
	Input []byte
}

// Fuzz runs a sweep, and calls progress after each input.
func (t Target) Fuzz(sweep mutate.Sweep, progress func(done, total uint64)) Result {
	var result Result
	for i := range sweep.Len() {
		run, rand := sweep.Run(i)
		input := t.generate(rand)
		switch accepted, fault := t.Check(input); {
		case fault != nil:
			result.Fault, result.Run, result.Input = fault, run, input
			return result
		case accepted:
			result.Accepted++
		default:
			result.Refused++
		}
		progress(i+1, sweep.Len())
	}
	return result
}

func (t Target) generate(r *prng.Rand) []byte {
	data := t.Corpus[r.Index(len(t.Corpus))]
	switch r.Index(10) {
	case 0:
		return mutate.Random(r, r.Index(128))
	case 1:
		return data[:r.Index(len(data))]
	}
	for range 1 + r.Index(3) {
		data = mutate.Bytes(r, data, t.words)
	}
	if r.Index(2) == 0 {
		data = t.repair(r, data)
	}
	return data
}
