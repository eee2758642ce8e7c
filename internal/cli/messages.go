package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/sim"
)

// A stageError prints as "<stage>: <code>: <detail>", which scripts grep for.
type stageError struct {
	stage string
	err   error
}

func (e *stageError) Error() string {
	return fmt.Sprintf("%s: %s: %s", e.stage, cmp.Or(fault.CodeOf(e.err), fault.Invalid), fault.Detail(e.err))
}

func (e *stageError) Unwrap() error { return e.err }

// InStage names the stage of an error that has none yet. It returns nil for nil.
func InStage(stage string, err error) error {
	if err == nil {
		return nil
	}
	if _, staged := errors.AsType[*stageError](err); staged {
		return err
	}
	return &stageError{stage, err}
}

// IsStdoutError reports whether err is a failed write to stdout, which
// [Tool.Run] reports by itself.
func IsStdoutError(err error) bool {
	staged, ok := errors.AsType[*stageError](err)
	return ok && staged.stage == stdoutStage
}

// UsageError returns an error about the command line itself.
func (t *Tool) UsageError(format string, args ...any) error {
	return InStage("usage", fault.Invalid.Errorf("%s (see %s --help)", fmt.Sprintf(format, args...), ShellLine(t.Self)))
}

// Say writes one line for people. Names from files and games stay text.
func (t *Tool) Say(format string, args ...any) {
	fmt.Fprintf(t.Stderr, "%s: %s\n", text.Printable(t.Name), text.Printable(fmt.Sprintf(format, args...)))
}

// Detail writes an indented line under the last one.
func (t *Tool) Detail(format string, args ...any) {
	fmt.Fprintf(t.Stderr, "  %s\n", text.Printable(fmt.Sprintf(format, args...)))
}

// SayLines is [Tool.Say] for a message of several lines.
func (t *Tool) SayLines(message string) {
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(message, "\t", "  ")), "\n")
	t.Say("%s", lines[0])
	for _, line := range lines[1:] {
		t.Detail("%s", line)
	}
}

// Complain writes an error, and the stack if the game panicked.
func (t *Tool) Complain(err error) {
	t.Say("%s", Message(err))
	if failure, ok := errors.AsType[*sim.TickError](err); ok && failure.Stack != "" {
		fmt.Fprintf(t.Stderr, "\n%s\n", failure.Stack)
	}
}

// flagWording gives each remedy of the libraries in the words of the command line.
var flagWording = fault.Wording{
	fault.RaiseReadCap:     "raise it with --max-bytes",
	fault.RaiseRecordCap:   "raise --max-bytes",
	fault.RunInTurn:        "run them in turn (laige-detcheck --serial)",
	fault.RecoverFrames:    "save them with laige-replay --recover FILE --out LOG",
	fault.RecoverLeftover:  "which --recover can make a log of",
	fault.NothingToRecover: "so --recover has no frames to save",
	fault.OpenAsBaseline:   "give it to --expect",
	fault.OpenAsConfig:     "give a config to --config",
	fault.ExtractLog:       "make a log of it with --extract BOX --out LOG",
	fault.UseLauncher:      "give it a launcher with --exec-a or --exec-b",
	fault.MoveArguments:    "put its arguments after --",
	fault.RaiseTimeout:     "raise --timeout",
	fault.RaiseMaxTicks:    "raise --max-ticks",
	fault.RaiseRepeat:      "a higher --repeat also gives more attempts",
	fault.GiveLog:          "give a log that starts where the match did (--log), or a peer's box",
}

// Message returns the text of an error, with flags in place of Go options.
func Message(err error) string { return flagWording.Message(err) }

// Advice is [Message] for the advice of a report.
func Advice(r *explain.Report) string {
	err := *fault.Carried(r)
	if err == nil {
		return r.Advice
	}
	return text.Sentence(Message(err))
}
