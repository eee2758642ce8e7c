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
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/history/hashstream"
	"github.com/laige-go/laige/internal/protocol"
)

// A Scenario is a command. It runs without a shell.
type Scenario struct {
	// Path names the program. A bare name is looked for in the current
	// directory, then in PATH.
	Path string
	Args []string

	// Launcher is a command to run the program with, such as qemu-aarch64.
	Launcher []string

	// Env is the program's whole environment. If it is nil, ours is inherited.
	Env []string
}

// Defaults of [Options].
const (
	DefaultMaxTicks = protocol.DefaultMaxLines
	DefaultTimeout  = protocol.DefaultTimeout
)

// Options configure [Run]. The zero value is a plain check.
type Options struct {
	// MaxTicks bounds the length of a stream. With 0, a program that is built with laige.Main or
	// laige.h may run as long as it says that it will, and any other has [DefaultMaxTicks].
	MaxTicks uint64

	// Timeout bounds a scenario's silence. 0 means [DefaultTimeout].
	Timeout time.Duration

	// Repeat runs the pair up to this many times, until it diverges.
	Repeat int

	// Serial runs one side at a time.
	Serial bool

	// Explain asks for the cause of a divergence, through the step protocol.
	// Entries is how many fields to list, at most 64: 0 means 16, and a
	// negative number only counts them.
	Explain bool
	Entries int

	// Only and Ignore compare the sides by some of their fields, in place of their
	// hashes: by the names and values of those that match a pattern of Only, if there
	// is one, and none of Ignore. In a pattern, * stands for any text. One that
	// matches nothing on either side is an error. The sides must speak the step protocol.
	Only, Ignore []string

	// Stderr receives the scenarios' stderr. If it is nil, that is discarded.
	Stderr *os.File

	// Progress is called for each line of side A, with the count in its run.
	Progress func(ticks uint64)

	// BeforeExplain is given a divergence as soon as it is found, because
	// explaining it can take many times as long.
	BeforeExplain func(Result)
}

// A Result is the verdict on two complete streams.
type Result struct {
	Diverged bool

	// Tick is the first that differs, or that only one side has.
	Tick uint64

	A, B Side

	// Runs is how often the pair ran, up to this verdict.
	Runs int

	// Explanation is set for a divergence if [Options.Explain] was.
	Explanation *explain.Report

	// Warning says what a person should know beside the verdict, such as that
	// the state never changed and so nothing was checked. Its wording may change.
	Warning string

	// Start is the tick of the first line, for two Go games that have loaded a save. Tick counts it in.
	Start uint64
}

// A Side is one stream's part in a [Result].
type Side struct {
	// Ticks is the stream's length in lines.
	Ticks uint64

	// Hash is its hash at [Result.Tick], if both streams have that tick.
	Hash uint64
}

// LengthDiffers reports whether one stream is the start of the other.
func (r Result) LengthDiffers() bool {
	return r.Diverged && r.Tick-r.Start == min(r.A.Ticks, r.B.Ticks)
}

// A ScenarioError reports a side that is missing or broke the contract.
type ScenarioError struct {
	// Side is "run-a" or "run-b".
	Side string
	Err  error

	// Divergence is set if the side crashed or hung after the two had parted.
	Divergence *Result
}

func (e *ScenarioError) Error() string { return "scenario " + e.Side + ": " + e.Err.Error() }

func (e *ScenarioError) Unwrap() error { return e.Err }

// Throughout the package, side 0 is A and side 1 is B.
var sideNames = [2]string{"run-a", "run-b"}

// onSide says which side err came from. It returns nil for a nil err.
func onSide(side int, err error) error {
	if err == nil {
		return nil
	}
	return &ScenarioError{Side: sideNames[side], Err: err}
}

// Run runs both scenarios to their end and compares them. If both are broken,
// it reports a. Memory does not grow with the streams.
//
// If both are Go games and their hashes agree to the end, their checksums decide,
// and a divergence has those in place of the hashes. If ctx ends while a
// divergence is being explained, Run still returns that verdict.
func Run(ctx context.Context, a, b Scenario, opts Options) (Result, error) {
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	limits := [2]*protocol.Limit{a.program(opts).Limit(ctx, opts.MaxTicks), b.program(opts).Limit(ctx, opts.MaxTicks)}
	for runs := 1; ; runs++ {
		p := pair{sides: [2]Scenario{a, b}, limits: limits, opts: opts}
		result, err := p.check(ctx, runs)
		if err != nil || result.Diverged || runs >= opts.Repeat {
			return result, err
		}
	}
}

// CompareFiles compares two saved streams of any length, such as the hashes of two
// CI machines. It accepts them as editors and shells save them.
func CompareFiles(pathA, pathB string) (Result, error) {
	var tapes [2]*hashstream.Tape
	for side, path := range []string{pathA, pathB} {
		tape, err := hashstream.Load(path, 0)
		if err != nil {
			return Result{}, onSide(side, err)
		}
		defer tape.Close()
		tapes[side] = tape
	}
	return compare(tapes[0], tapes[1])
}

func compare(a, b *hashstream.Tape) (Result, error) {
	tick, differs, err := hashstream.FirstDifference(a, b)
	if err != nil {
		return Result{}, err
	}
	r := Result{Diverged: differs, Tick: tick, A: Side{Ticks: a.Len()}, B: Side{Ticks: b.Len()}, Runs: 1}
	switch {
	case !differs:
		r.Warning = idleWarning(a)
	case !r.LengthDiffers():
		// FirstDifference has just read both.
		r.A.Hash, _ = a.At(tick)
		r.B.Hash, _ = b.At(tick)
	}
	return r, nil
}

// idleWarning says so if a stream is one hash throughout.
func idleWarning(tape *hashstream.Tape) string {
	var activity advice.Activity
	for tick := uint64(0); tick < tape.Len() && !activity.Changed; tick++ {
		hash, _ := tape.At(tick) // It has been read before.
		activity.See(hash, false)
	}
	return activity.Warning()
}
