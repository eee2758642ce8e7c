// Package locate goes from a desync to the source lines that cause it, by experiment.
//
// A back end runs the guilty step and records its events: each load, result and branch, named by
// its place in the tree of calls. It can run the step again with patches, which give some events
// other values. This package decides which patches to try, and knows no language.
//
// # When both sides can run
//
// [Isolate] gives one side all of the other's values. A patch has an effect only where the values
// differ, and once the first has, the side follows the other in step. So the patches that take effect
// are the differences that came from outside the step, and none of their consequences. Most are
// harmless. It drops all that are not needed for the sides to agree, and the rest are the causes.
// It then finds the later lines at which a patch alone would do as well, which carry a cause on.
//
// # When only one can
//
// [Reproduce] changes what our side has loaded from outside the state, one thing at a time, until the player's state comes out.
//
// # What a proof shows
//
// With the other side's values at the causes, and with all else as it was, the step ends in the same
// state on both sides. Without any one of the causes it does not. The step has been run with no patch
// first, and has then repeated the desync.
//
// # What it does not
//
// It does not say which link of the chain to mend, nor that the game has no other fault. It speaks of one
// step of one match. Where two differences could each make up for the other, it names one. A difference
// that arises in code without probes shows only at the first line that reads its result. A reproduced
// state is weaker still: another change might give the same, and nothing shows what the player's machine did.
package locate

import (
	"context"
	"debug/buildinfo"
	"errors"
	"time"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/check/synctest"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/protocol"
)

// A Job is a divergence to locate. Set one of Pair, Sync and Box.
type Job struct {
	// Sides has one side for a sync test or a box.
	Sides [2]Side

	Report *explain.Report

	Pair *PairEvidence
	Sync *synctest.Driven
	Box  *BoxEvidence

	Timeout time.Duration

	// Status is told what is being done.
	Status func(string)
}

// Side returns side 0 or 1. A sync test and a box have only one, which stands for both.
func (j *Job) Side(number int) Side {
	if j.Pair == nil {
		return j.Sides[0]
	}
	return j.Sides[number]
}

// Command returns a side's scenario with another program in it.
func (j *Job) Command(side int, path string) protocol.Program {
	p := protocol.Program{Scenario: protocol.Scenario(j.Side(side).Scenario), Dir: j.Side(side).Dir, Timeout: j.Timeout}
	p.Scenario.Path = path
	if j.Box != nil {
		return p.ForBox(j.Box.File)
	}
	return p
}

// RepeatSyncTest runs the job's test, and leaves the engine where that diverges. It reports whether that is at a given tick.
func (j *Job) RepeatSyncTest(e protocol.Player, tick uint64) (hasArrived bool, err error) {
	errDiverged := errors.New("the test has come to its divergence")
	test := *j.Sync
	test.Logger, test.Progress = nil, nil
	test.OnDivergence = func() error { return errDiverged }
	if _, err := test.Run(e); err != errDiverged {
		return false, err
	}
	return e.Tick() == tick, nil
}

// PairEvidence is two runs that differ.
type PairEvidence struct {
	// Options are those that gave the result.
	Options detcheck.Options
	Result  detcheck.Result
}

// BoxEvidence is a black box that differs from a replay.
type BoxEvidence struct {
	File   *boxfile.File
	Result boxcheck.Result
}

// A Side is a scenario, and how its program was built.
type Side struct {
	Scenario detcheck.Scenario
	Builder  *gobuild.Builder
	Build    gobuild.Settings

	// Toolchain is set in place of those for a C or C++ program that can be built again. Sides of one build share it.
	Toolchain *Toolchain

	// Dir is where the scenario runs, unless that is empty.
	Dir string
}

// A Toolchain has built a C or C++ program.
type Toolchain struct {
	// CC is the command of its C compiler.
	CC                string
	IsClang, IsStatic bool

	// Dir is a temporary folder.
	Dir string

	// Rebuild returns the path of another build. It makes each variant only once.
	Rebuild func(context.Context, Variant) (string, error)
}

// A Variant says how a build differs from that of its side.
type Variant struct {
	// Name is one word.
	Name             string
	Flags, LinkFlags string
	NeedsClang       bool
}

// HasSource is false for a Go program that is built already, since its lines need a build with probes.
func (s Side) HasSource() bool {
	_, err := buildinfo.ReadFile(proc.Locate(s.Scenario.Path))
	return s.Builder != nil || err != nil
}
