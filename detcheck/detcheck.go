// Package detcheck runs two programs and checks that they give the same hash
// at every tick. If they do not, it can find the step and the fields.
//
// A scenario is any program, in any language, that prints one line for each
// tick from 0, "<tick> <16 lowercase hex digits>", prints nothing else on
// stdout, and exits 0. One that breaks this contract is a [*ScenarioError],
// never a match or a divergence.
//
// When a scenario exits or is stopped, whatever it started is killed. On Unix
// that means its process group, which Ctrl-C does not reach: pass a context
// from [os/signal.NotifyContext].
package detcheck

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/hashstream"
)

// A Scenario is a command. It runs without a shell.
type Scenario struct {
	Path     string // looked for in the current directory, then in PATH
	Args     []string
	Launcher []string // a program to run it with, such as qemu-aarch64
	Env      []string // its whole environment; nil inherits
}

// Defaults of [Options].
const (
	DefaultMaxTicks = 65536
	DefaultTimeout  = 10 * time.Minute
)

// Options configure [Run]. The zero value is a plain check.
type Options struct {
	MaxTicks uint64        // the longest stream; 0 means [DefaultMaxTicks]
	Timeout  time.Duration // the longest silence; 0 means [DefaultTimeout]
	Repeat   int           // run the pair up to this many times
	Serial   bool          // run one side at a time

	// Explain asks for the cause of a divergence, through the step protocol.
	// Entries is how many fields to list, at most 64: 0 means 16, and a
	// negative number only counts them.
	Explain bool
	Entries int

	Stderr *os.File // receives the scenarios' stderr; nil discards it

	// Progress is called for each line of side A, with the count in its run.
	Progress func(ticks uint64)
}

// A Result is the verdict on two complete streams.
type Result struct {
	Diverged bool
	Tick     uint64 // the first that differs, or that only one side has
	A, B     Side
	Runs     int // of the pair, up to this verdict

	// Explanation is set for a divergence if [Options.Explain] was.
	Explanation *explain.Report
}

// A Side is one stream's part in a [Result].
type Side struct {
	Ticks uint64 // the stream's length in lines
	Hash  uint64 // at Result.Tick, if both streams have it
}

// LengthDiffers reports whether one stream is the start of the other.
func (r Result) LengthDiffers() bool { return r.Diverged && r.Tick == min(r.A.Ticks, r.B.Ticks) }

// A ScenarioError reports a side that is missing or broke the contract.
type ScenarioError struct {
	Side string // "run-a" or "run-b"
	Err  error
}

func (e *ScenarioError) Error() string { return "scenario " + e.Side + ": " + e.Err.Error() }

func (e *ScenarioError) Unwrap() error { return e.Err }

var sideNames = [2]string{"run-a", "run-b"}

func blame(side int, err error) error {
	if err == nil {
		return nil
	}
	return &ScenarioError{sideNames[side], err}
}

// Run runs both scenarios to their end and compares them. If both are broken,
// it reports a. Memory does not grow with the streams.
func Run(ctx context.Context, a, b Scenario, opts Options) (Result, error) {
	opts.MaxTicks = cmp.Or(opts.MaxTicks, DefaultMaxTicks)
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	for runs := 1; ; runs++ {
		p := pair{sides: [2]Scenario{a, b}, opts: opts}
		result, err := p.check(ctx)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return Result{}, err
		}
		if result.Runs = runs; result.Diverged || runs >= opts.Repeat {
			return result, nil
		}
	}
}

// CompareFiles compares two saved streams of any length, such as those of two
// CI machines. It accepts them as editors and shells save them.
func CompareFiles(pathA, pathB string) (Result, error) {
	var tapes [2]*hashstream.Tape
	for side, path := range []string{pathA, pathB} {
		tape, err := hashstream.Load(path, 0)
		if err != nil {
			return Result{}, blame(side, err)
		}
		defer tape.Close()
		tapes[side] = tape
	}
	return compare(tapes[0], tapes[1])
}

func compare(a, b *hashstream.Tape) (Result, error) {
	r := Result{A: Side{Ticks: a.Len()}, B: Side{Ticks: b.Len()}, Runs: 1}
	shared := min(a.Len(), b.Len())
	for tick := range shared {
		hashA, errA := a.At(tick)
		hashB, errB := b.At(tick)
		if err := cmp.Or(errA, errB); err != nil {
			return Result{}, err
		}
		if hashA != hashB {
			r.Diverged, r.Tick, r.A.Hash, r.B.Hash = true, tick, hashA, hashB
			return r, nil
		}
	}
	if a.Len() != b.Len() {
		r.Diverged, r.Tick = true, shared
	}
	return r, nil
}
