// Package engine says what a check may ask of a running game. The sync test and
// the replay of a box are written against it, and not against package sim.
package engine

import (
	"errors"

	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/marks"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
)

// An Engine is a game that can be driven.
type Engine interface {
	journal.World

	// Tick returns the number of the latest tick.
	Tick() uint64

	// Step runs one tick. If the game's own code fails, the error is a [*Failure].
	Step(input []byte) error

	// Save copies the state. It may reuse the memory of an earlier snapshot, or that may be nil.
	Save(reuse Snapshot) (Snapshot, error)

	// Load restores a snapshot of any engine of the game.
	Load(Snapshot) error

	// LoadState is Load for the state in a file.
	LoadState(*canon.State) error

	// Rewrite changes the state into another of the same tick, as a write between ticks
	// does. Objects stay where they are. The caller must check that it has come out right.
	Rewrite(*canon.State) error

	// Losses names what the latest load did not bring back. Call it before the next step.
	Losses() []fields.Loss

	// New starts the game afresh, in an engine that logs nothing. The old engine
	// must not run again, because the two may share memory.
	New() (Engine, error)

	// OwnSaves returns the same engine, but with the game's own saves behind Save
	// and Load. It is nil if the game has none.
	OwnSaves() Engine

	// ChangedConstant finds a value that the game has changed, though it has promised not to.
	ChangedConstant() fields.Thaw

	// Members lists the fields of all the structs in the engine's program, as Type.Field. It is nil if they are not known.
	Members() []string

	// Marks returns a log with the marks of the latest tick, or nil if the engine has none. The first
	// call turns them on, and the log is valid until the next. Its stacks only grow.
	Marks() *marks.Log

	Traits() Traits
}

// A Snapshot is a state in its engine's own form.
type Snapshot interface{ Tick() uint64 }

// Traits are what a check must know to judge an engine fairly.
type Traits struct {
	// Build describes the engine's program. It is nil for an engine in this process.
	Build platform.Build

	// CannotLoad says why every load will fail, if it will.
	CannotLoad error

	// HasOwnLoad is set if Load is the game's own code, which may lose anything without a word.
	HasOwnLoad bool

	// SavesAreLocal is set if a save is good only in the world that made it.
	SavesAreLocal bool

	// Exported names the tracked values that go through the game's Export and Import.
	Exported []string

	// Undeclared names the types in the state that a new process could not load.
	Undeclared []string

	// Unlisted names the fields that have led into package variables which a new process could not find.
	Unlisted []string

	// Length is how many ticks the program says that it will play by itself, or 0.
	Length uint64

	// LeftOut says what the game has chosen to leave out of its state, if anything.
	// Unused has the options of that sort which have applied to nothing.
	LeftOut string
	Unused  []string

	// SkippedCallbacks names the fields that are left out, and that hold functions.
	SkippedCallbacks []string

	// ConstSize is how many bytes ChangedConstant has to read.
	ConstSize int

	// Displaced is set if a later engine has taken over this one's memory, as it
	// does with package variables.
	Displaced bool
}

// A Failure is an error of the game's own code.
type Failure struct {
	Tick uint64

	// Step is empty if the failure was in no step.
	Step string

	Err error
}

func (f *Failure) Error() string { return f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// IsFailure reports whether err is a [*Failure].
func IsFailure(err error) bool {
	_, ok := errors.AsType[*Failure](err)
	return ok
}
