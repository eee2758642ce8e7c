// Package parsefuzz fuzzes the parsers of logs, configs, saves and black boxes. Beyond crashes, it
// checks each answer against a second opinion.
package parsefuzz

import (
	"fmt"
	"runtime/debug"

	"github.com/laige-go/laige/internal/base/mutate"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

// A Target is a parser, and what it takes to fuzz it.
type Target struct {
	Name string
	// Corpus returns the valid documents that mutants are made from.
	Corpus func() [][]byte

	// words are the strings that are worth inserting into a document.
	words []string
	// edges returns the documents at and just past each limit of the format,
	// which chance would hardly make. There are fewer than a default sweep has runs.
	edges func() [][]byte
	// repair gets a mutant past the parser's shallow checks.
	repair func(*prng.Rand, []byte) []byte
	// check is [Target.Check] without the recovery from a panic.
	check func(data []byte) (accepted bool, err error)
}

// Targets returns the targets of laige-fuzz.
func Targets() []Target { return []Target{Log(replay.Parse), Config(sim.ParseConfig), Save(), Box()} }

// Check parses one input. The error is a fault of the parser, never a refusal.
func (t Target) Check(data []byte) (accepted bool, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return t.check(data)
}

// A Result sums up a sweep, which stops at the first fault.
type Result struct {
	Accepted, Refused uint64

	// Fault is what the parser did wrong, or nil. Run is the number of the run
	// that found it, and Input is what that run gave the parser.
	Fault error
	Run   uint64
	Input []byte
}

// Fuzz runs a sweep, and calls progress after each run. Run n checks a random
// input, which is what gets counted, and then edge n, if there is one.
func (t Target) Fuzz(sweep mutate.Sweep, progress func(done, total uint64)) Result {
	var result Result
	corpus, edges := t.Corpus(), t.edges()
	for i := range sweep.Len() {
		run, rand := sweep.Run(i)
		input := t.generate(rand, corpus)
		accepted, err := t.Check(input)
		if err == nil && run < uint64(len(edges)) {
			input = edges[run]
			_, err = t.Check(input)
		}
		switch {
		case err != nil:
			result.Fault = err
			result.Run = run
			result.Input = input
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

// generate makes one input. A tenth are noise, a tenth are documents cut short,
// and the rest are mutants, half of which are repaired.
func (t Target) generate(r *prng.Rand, corpus [][]byte) []byte {
	data := corpus[r.Index(len(corpus))]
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
