package cli

import (
	"io"
	"os"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/step"
	"github.com/laige-go/laige/internal/trace"
	"github.com/laige-go/laige/sim"
)

// scenario is a game's program without a subcommand: it prints the hash stream.
func (t *tool) scenario() error {
	var log, expect string
	f := newLiveFlags("scenario")
	f.path(&log, "log")
	f.path(&expect, "expect")
	if err := t.parse(f.flags); err != nil {
		return err
	}
	commands := takeStdin()
	if log != "" {
		if err := t.restrict(f.flags, "--log", "log expect scenario config seed max-bytes", 0); err != nil {
			return err
		}
		return t.playLog(&replayFlags{gameFlags: f.gameFlags, log: log, expect: expect}, commands)
	}
	if !f.given["ticks"] && t.games[0].Ticks == 0 {
		return t.usageError("the game has no default length; give --ticks, or set Game.Ticks")
	}
	if err := t.protect("--replay", f.record, expect); err != nil {
		return err
	}
	l, err := t.newLiveRun(f)
	if err != nil {
		return err
	}
	defer l.close()
	if commands != nil {
		return t.serve(l.engine, l.nextInput, commands)
	}
	baseline, err := t.openBaseline(expect, f.maxBytes)
	if err != nil {
		return err
	}
	if baseline != nil {
		defer baseline.Close()
	}
	l.progress = t.streamProgress("running")
	l.summarize = func(sim.RunStats, string) {}
	return l.play(t.hashOutput(), baseline)
}

// takeStdin returns the checker's commands, or nil outside the step protocol.
// Everything else then finds stdin empty, as in a plain run under the checker.
func takeStdin() io.Reader {
	if !step.Requested() {
		return nil
	}
	commands := os.Stdin
	os.Stdin, _ = os.Open(os.DevNull)
	return commands
}

func (t *tool) serve(e *sim.Engine, input func() ([]byte, error), commands io.Reader) error {
	err := step.Serve(trace.NewScenario(e, input), commands, t.stdout)
	if isTickError(err) {
		t.complain(err)
		return exitFailure
	}
	return at("step", fault.IO.Wrap(err))
}
