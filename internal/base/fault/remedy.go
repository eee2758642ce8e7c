package fault

import (
	"errors"
	"strings"
)

// A Remedy says what a caller can do about an error, where that depends on the
// caller: a Go program sets an option, and a command line gives a flag. Wrap one
// with %w as the last words of an error.
type Remedy int

// The remedies.
const (
	RaiseReadCap Remedy = iota
	RaiseRecordCap
	RunInTurn
	RecoverFrames
	RecoverLeftover
	NothingToRecover
	OpenAsBaseline
	OpenAsConfig
	ExtractLog
	UseLauncher
	MoveArguments
	RaiseTimeout
	RaiseMaxTicks
	RaiseRepeat
	GiveLog

	remedyCount
)

// A Wording has the words for each remedy.
type Wording [remedyCount]string

var forGo = Wording{
	RaiseReadCap:     "pass a larger maxBytes",
	RaiseRecordCap:   "raise RecordOptions.MaxBytes",
	RunInTurn:        "run them in turn (detcheck.Options.Serial)",
	RecoverFrames:    "save them with replay.Recover",
	RecoverLeftover:  "which replay.Recover can make a log of",
	NothingToRecover: "so replay.Recover has no frames to save",
	OpenAsBaseline:   "open it with replay.OpenBaseline",
	OpenAsConfig:     "read a config with sim.LoadConfig",
	ExtractLog:       "the game's replay command can make a log of it",
	UseLauncher:      "give it a Scenario.Launcher",
	MoveArguments:    "put its arguments in Scenario.Args",
	RaiseTimeout:     "raise Options.Timeout",
	RaiseMaxTicks:    "raise Options.MaxTicks",
	RaiseRepeat:      "a higher Options.Repeat also gives more attempts",
	GiveLog:          "give a log that starts where the match did, or a peer's box",
}

// Error words the remedy for a Go program.
func (r Remedy) Error() string { return forGo[r] }

// Message returns the text of an error, with its remedy in this wording.
func (w *Wording) Message(err error) string {
	remedy, hasRemedy := errors.AsType[Remedy](err)
	if problem, ok := strings.CutSuffix(err.Error(), remedy.Error()); hasRemedy && ok {
		return problem + w[remedy]
	}
	return err.Error()
}
