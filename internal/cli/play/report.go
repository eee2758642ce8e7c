package play

import (
	"errors"
	"fmt"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

type playJSON struct {
	Mode      string        `json:"mode"`
	Game      string        `json:"game"`
	Result    string        `json:"result"`
	Frames    uint64        `json:"frames"`
	HashLines uint64        `json:"hash_lines"`
	Mismatch  *mismatchJSON `json:"mismatch,omitempty"`
	Failure   *failureJSON  `json:"failure,omitempty"`

	LeftRecording *uint64 `json:"left_recording_by_tick,omitempty"`
}

type mismatchJSON struct {
	Tick          uint64 `json:"tick"`
	BaselineLines uint64 `json:"baseline_lines"`
	Baseline      string `json:"baseline,omitempty"`
	Replay        string `json:"replay,omitempty"`
}

type failureJSON struct {
	Tick    uint64 `json:"tick"`
	System  string `json:"system"`
	Message string `json:"message"`
	Panic   bool   `json:"panic"`
}

func failureToJSON(e *sim.TickError) *failureJSON {
	return &failureJSON{Tick: e.Tick, System: e.System, Message: e.Err.Error(), Panic: e.Stack != ""}
}

// A Run is the ticks that a report is about.
type Run struct {
	// First is the world's tick at line 0 of the hash stream.
	First  uint64
	Frames uint64

	// Live is set if the ticks were played, and not replayed.
	Live bool
}

// RunOf returns the ticks of a log.
func RunOf(log *replay.Log) Run {
	run := Run{Frames: log.Frames()}
	if start := log.Start(); start != nil {
		run.First = start.Tick()
	}
	return run
}

// Last returns the world's tick at the end of the run.
func (r Run) Last() uint64 { return r.First + r.Frames }

// Report ends a run that printed or compared its hashes, and that ended with err.
func Report(t *cli.Tool, game sim.Game, run Run, err error) error {
	mismatch, _ := errors.AsType[*replay.MismatchError](err)
	departure, _ := errors.AsType[*replay.DepartureError](err)
	failure := FailedTick(err)
	if err != nil && mismatch == nil && departure == nil && failure == nil {
		return Rejected(t, err)
	}
	// No "ok" may follow a stream that was lost.
	if err := t.Stdout.Flush(); err != nil {
		return err
	}
	if t.Kind != cli.Program {
		SayGame(t, game)
	}
	report := playJSON{Mode: "replay", Game: game.Name, Result: "ok", Frames: run.Frames, HashLines: run.Frames + 1}
	if mismatch != nil {
		report.Result, report.Mismatch = sayMismatch(t, run, mismatch)
	}
	if departure != nil {
		t.Say("%v", departure)
		report.Result, report.LeftRecording = "mismatch", &departure.Tick
	}
	if failure != nil {
		report.Result = "failed"
		report.HashLines = failure.Tick - run.First
		report.Failure = failureToJSON(failure)
		t.Complain(failure)
	}
	if cli.JSON.Get(t) {
		cli.PrintJSON(t, report)
	}
	fmt.Fprintf(t.Stderr, "%s frames=%d hash_lines=%d result=%s\n", text.Printable(t.Name), report.Frames, report.HashLines, report.Result)
	return cli.FailIf(err != nil)
}

func sayMismatch(t *cli.Tool, run Run, m *replay.MismatchError) (result string, _ *mismatchJSON) {
	message := m.Error()
	if run.Live && !m.Length {
		// The C++ engine's samples call the last line "run".
		message = fmt.Sprintf("hash mismatch at tick %d (first divergence)\n  baseline: %[1]d %016x\n  run:      %[1]d %016[3]x", m.Tick, m.Want, m.Got)
	}
	fmt.Fprintf(t.Stderr, "%s: %s\n", text.Printable(t.Name), message)
	if run.First > 0 {
		t.Say("the hashes count from the start of the run, so that is tick %d of the game", run.First+m.Tick)
	}
	out := &mismatchJSON{Tick: m.Tick, BaselineLines: m.WantLines}
	if m.Length {
		t.Say("the %d ticks that both have agree", m.Tick)
		return "length_mismatch", out
	}
	out.Baseline, out.Replay = cli.Hex(m.Want), cli.Hex(m.Got)
	return "mismatch", out
}

type stoppedJSON struct {
	Mode    string       `json:"mode"`
	Result  string       `json:"result"`
	Failure *failureJSON `json:"failure"`
}

// Stopped reports why a mode other than a plain replay has no answer.
func Stopped(t *cli.Tool, mode string, err error) error {
	failure := FailedTick(err)
	if failure == nil {
		return Rejected(t, err)
	}
	if cli.JSON.Get(t) {
		cli.PrintJSON(t, stoppedJSON{Mode: mode, Result: "failed", Failure: failureToJSON(failure)})
	}
	t.Complain(err)
	fmt.Fprintf(t.Stderr, "%s result=failed\n", t.Name)
	return cli.ExitFailure
}

// FailedTick returns the failure of a tick, or nil. One of Setup does not
// count, because then nothing could be played.
func FailedTick(err error) *sim.TickError {
	if failure, ok := errors.AsType[*sim.TickError](err); ok && failure.Tick > 0 {
		return failure
	}
	return nil
}

// IsTickError reports whether the game's own code is what failed.
func IsTickError(err error) bool {
	_, ok := errors.AsType[*sim.TickError](err)
	return ok
}
