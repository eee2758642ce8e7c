package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/safefile"
	"github.com/laige-go/laige/sim"
)

// conclude settles the files and reports on the run.
func (l *liveRun) conclude(stats sim.RunStats, err error) error {
	if err == nil && l.hashFile != nil {
		err = at("hashes", fault.IO.Wrap(l.hashFile.Flush()))
	}
	var unsaved error
	if l.recorder != nil {
		if err == nil {
			err = at("replay", l.recorder.Finish())
		} else if !l.recorder.Active() && !isTickError(err) {
			err = at("replay", err)
		}
		unsaved = at("replay", l.recorder.Close())
	}
	if l.hashFile != nil {
		switch {
		case err == nil:
			err = at("hashes", l.hashFile.end(publish))
		case l.recorder != nil && l.recorder.Path() == "":
			l.hashFile.end(discard)
		default:
			l.hashFile.end(salvage)
		}
	}
	l.summarize(stats, statusOf(err))
	if err == nil {
		return nil
	}
	l.explainFailure(stats, err, unsaved)
	return exitFailure
}

func statusOf(err error) string {
	failure, failed := errors.AsType[*sim.TickError](err)
	switch {
	case err == nil:
		return "ok"
	case interrupted(err):
		return "interrupted"
	case !failed:
		return string(cmp.Or(fault.CodeOf(err), fault.IO))
	case failure.Stack != "":
		return "panic"
	}
	return "failed"
}

func (l *liveRun) explainFailure(stats sim.RunStats, err, unsaved error) {
	switch {
	case isTickError(err):
		l.complain(err)
	case interrupted(err):
		l.say("interrupted after tick %d", stats.Ticks)
	case isStdoutError(err): // main reports it
	default:
		l.complain(at("run", err))
	}
	if unsaved != nil {
		l.complain(unsaved)
	}
	var kept string
	if l.recorder != nil {
		kept = l.recorder.Path()
	}
	switch failure := failedTick(err); {
	case failure != nil && failure.Tick > l.engine.World().Tick():
		l.say("a replay runs without the bot, so to reproduce the run:")
		l.detail("%s", shellLine(l.argv))
	case strings.HasSuffix(kept, safefile.CrashSuffix):
		l.say("the frames so far are in %s; to reproduce the run:", kept)
		l.detail("%s", l.replayCommand(l.flags.gameFlags, l.engine.Game(), kept))
	case strings.HasSuffix(kept, safefile.TempSuffix):
		l.say("the frames so far are in %s; to make a log of them:", kept)
		l.detail("%s", shellLine(l.sibling("replay"), []string{"--recover", kept, "--out", "recovered.lgrp"}))
	case l.recorder == nil && isTickError(err):
		l.say("to reproduce the run and keep its log:")
		l.detail("%s", shellLine(l.argv, []string{"--replay", "run.lgrp"}))
	}
}

func isTickError(err error) bool {
	_, ok := errors.AsType[*sim.TickError](err)
	return ok
}

func isStdoutError(err error) bool {
	staged, ok := errors.AsType[*stageError](err)
	return ok && staged.stage == "stdout"
}

// interrupted tells a signal from a system that returns a context's error.
func interrupted(err error) bool { return errors.Is(err, context.Canceled) && !isTickError(err) }
