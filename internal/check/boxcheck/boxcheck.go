// Package boxcheck compares a black box with a replay, or with another box. Every
// command that gives a verdict on a box calls [Check] or [AgainstBox].
//
// A box's match is a list of stretches, each from Setup or from a load. Check replays them
// in turn, and repeats the writes between ticks that the peers made too. The first difference
// is the finding. It is laid to the player's machine only if the replay ran from Setup, and
// if further replays give the same result at that tick. All of this counts work and never
// time, so the same files give the same answer on any machine.
//
// Replays that agree do not prove that a game repeats itself. A fault that is
// rare enough can miss them all, and is then taken for one of the player's machine.
package boxcheck

import (
	"iter"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/state/canon"
)

// Options configure a comparison.
type Options struct {
	// Limit is how many fields to list.
	Limit    int
	Progress func(done, total uint64)

	// Replays is how often [Check] replays a box. If it is 0, that follows from the length of the match.
	Replays int

	// Log, if set, gives the input in place of the box.
	Log *Log
}

// A Log is a recording of the box's match. The first engine must be at its start.
type Log struct {
	Inputs iter.Seq2[[]byte, error]
	Ticks  uint64

	// HasStart is set if it starts from a save.
	HasStart bool
}

// A Runner starts the game afresh, and calls use with its engine. Each call
// but the first must be in a new process, because a game may have package variables.
type Runner func(use func(engine.Engine) error) error

// A Result is the verdict on two sides. Side B is always a box.
type Result struct {
	// First and Last are the ticks that were compared.
	First, Last uint64

	// Report is nil if the sides agree.
	Report *explain.Report

	// IsStepInferred is set if the box has only the whole of the reported tick. All that is said of side B is then of its end.
	IsStepInferred bool

	// Kinds[i] is the Type.Field name of the i'th field of the report, or of Later.
	Kinds []string

	// Later has the fields that differ at the tick First, if the report is of an earlier one and has none.
	Later []explain.Field

	// Checksum is that of side B after the reported step, and State is its state there. Either may be unknown.
	Checksum uint64
	State    *canon.State

	// Source has the lines that the marks give, if any. Their files are named as the marks have them.
	Source proof.Chain

	// LaterFindings are those that follow the report's.
	LaterFindings []explain.Report

	// Restores counts what the players had done before the reported tick.
	Restores Restores

	// Builds, Notes and Layouts list what else differs between the sides.
	Builds, Notes []platform.Difference
	Layouts       []string

	// Remarks are what a person should know besides.
	Remarks []string

	// course leads a replay to the reported tick, and windowCourse to the box's window.
	course, windowCourse course
}

// Restores counts rollbacks and loads. It counts all the rollbacks of the
// stretches in which one went back to before the reported tick.
type Restores struct{ Rollbacks, Loads uint64 }

// Any reports whether there were any.
func (r Restores) Any() bool { return r != Restores{} }

// IsWrite reports whether a step stands for something that wrote between two ticks.
func IsWrite(step string) bool {
	return step == explain.StepBetweenTicks || step == explain.StepAfterRestore
}
