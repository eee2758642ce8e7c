package cli

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/laige-go/laige/internal/hashstream"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// openBaseline returns nil for no path.
func (t *tool) openBaseline(path string, maxBytes int64) (*replay.Baseline, error) {
	if path == "" {
		return nil, nil
	}
	baseline, err := replay.OpenBaseline(path, max(maxBytes, replay.DefaultMaxBytes))
	if bad, ok := errors.AsType[*hashstream.LineError](err); ok {
		// The C++ tool counts these lines from 0, and editors from 1.
		return nil, fmt.Errorf("malformed baseline line %d: %s (%s:%d)", bad.Line-1, bad.Problem, path, bad.Line)
	}
	return baseline, at("baseline", err)
}

// playLog prints a log's hash stream, or with commands, steps through it.
func (t *tool) playLog(f *replayFlags, commands io.Reader) error {
	game, log, err := t.openLog(f)
	if err != nil {
		return err
	}
	defer log.Close()
	if commands != nil {
		return t.serveLog(game, log, commands)
	}
	opts := replay.PlayOptions{Progress: t.stderr.progress("replaying")}
	if !f.json {
		opts.Hashes, opts.Progress = t.hashOutput(), t.streamProgress("replaying")
	}
	if opts.Baseline, err = t.openBaseline(f.expect, f.maxBytes); err != nil {
		return err
	} else if opts.Baseline != nil {
		defer opts.Baseline.Close()
	}
	outcome := playOutcome{game.Name, log.Frames(), replay.Play(game, log, opts)}
	if !t.builtIn && !t.subcommand { // a scenario speaks only of a check or a failure
		if outcome.game = ""; outcome.err == nil && f.expect == "" {
			return nil
		}
	}
	return t.reportPlay(outcome, f.json)
}

func (t *tool) serveLog(game sim.Game, log *replay.Log, commands io.Reader) error {
	player, err := replay.NewPlayer(game, log)
	if err != nil {
		return t.rejected(err)
	}
	next, stop := iter.Pull2(log.Inputs())
	defer stop()
	return t.serve(player.Engine(), func() ([]byte, error) {
		if input, err, ok := next(); ok {
			return input, err
		}
		return nil, io.EOF
	}, commands)
}

// A playOutcome is the end of a run that printed or compared its hashes.
type playOutcome struct {
	game   string // if it is to be named
	frames uint64
	err    error
}

func (t *tool) reportPlay(o playOutcome, asJSON bool) error {
	mismatch, _ := errors.AsType[*replay.MismatchError](o.err)
	failure := failedTick(o.err)
	if o.err != nil && mismatch == nil && failure == nil {
		return t.rejected(o.err)
	}
	report := playJSON{Mode: "replay", Game: o.game, Result: "ok", Frames: o.frames, HashLines: o.frames + 1}
	if err := t.flush(); err != nil { // so that no "ok" follows a lost stream
		return err
	}
	if o.game != "" {
		t.sayGame(o.game)
	}
	if mismatch != nil {
		report.Result, report.Mismatch = "mismatch", mismatchToJSON(mismatch)
		if mismatch.Length {
			report.Result = "length_mismatch"
		}
		fmt.Fprintf(t.stderr, "%s: %v\n", t.name, mismatch)
		if mismatch.Length {
			t.say("the %d ticks that both have agree", mismatch.Tick)
		}
	}
	if failure != nil {
		report.Result, report.HashLines, report.Failure = "failed", failure.Tick, failureToJSON(failure)
		t.complain(failure)
	}
	if asJSON {
		printJSON(t, report)
	}
	fmt.Fprintf(t.stderr, "%s frames=%d hash_lines=%d result=%s\n", t.name, report.Frames, report.HashLines, report.Result)
	return failIf(o.err != nil)
}
