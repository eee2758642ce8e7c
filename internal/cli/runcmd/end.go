package runcmd

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/sim"
)

// conclude settles the files and reports on the run. The watchdog calls it
// too, with an interrupt, and then it must not look at the engine.
func (l *Live) conclude(stats sim.RunStats, err error) error {
	err, unsaved := l.files.settle(err)
	// A box or a save that could not be written fails the run, but not its log.
	if err == nil {
		err = l.files.unsavedState
	} else if l.files.unsavedState != nil {
		l.tool.Complain(l.files.unsavedState)
	}
	l.reporting.Summary(stats, statusOf(err))
	switch {
	case err == nil:
		return nil
	case play.IsTickError(err):
		l.tool.Complain(err)
	case interrupted(err):
		l.tool.Say("interrupted after tick %d", l.first+stats.Ticks)
	case !cli.IsStdoutError(err):
		l.tool.Complain(cli.InStage("run", err))
	}
	if unsaved != nil {
		l.tool.Complain(unsaved)
	}
	l.sayHowToReproduce(err)
	return cli.ExitFailure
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

func (l *Live) sayHowToReproduce(err error) {
	t := l.tool
	var kept string
	if l.files.recorder != nil {
		kept = l.files.recorder.Path()
	}
	failure := play.FailedTick(err)
	// Only the bot can fail in a tick that the world has not begun.
	botFailed := failure != nil && failure.Tick > l.Engine.World().Tick()
	switch {
	case botFailed:
		t.Say("a replay runs without the bot, so to reproduce the run:")
		t.Detail("%s", cli.ShellLine(t.Argv))
	case strings.HasSuffix(kept, safefile.CrashSuffix):
		t.Say("the frames so far are in %s; to reproduce the run:", kept)
		t.Detail("%s", play.ReplayCommand(t, l.game, kept))
	case strings.HasSuffix(kept, safefile.TempSuffix):
		t.Say("the frames so far are in %s; to make a log of them:", kept)
		t.Detail("%s", cli.ShellLine(t.Sibling("replay"), []string{"--recover", kept, "--out", "recovered.lgrp"}))
	case l.files.recorder == nil && play.IsTickError(err):
		t.Say("to reproduce the run and keep its log:")
		t.Detail("%s", cli.ShellLine(t.Argv, []string{"--replay", "run.lgrp"}))
	}
}

// interrupted tells a signal from a system that returns a context's error.
func interrupted(err error) bool { return errors.Is(err, context.Canceled) && !play.IsTickError(err) }
