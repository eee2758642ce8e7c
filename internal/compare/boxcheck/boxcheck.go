// Package boxcheck compares a black box with a replay, or with another box.
package boxcheck

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/compare/advice"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/matchlog"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/loss"
)

// Options configure a comparison.
type Options struct {
	// Limit is how many fields to list.
	Limit    int
	Progress func(done, total uint64)

	// Build is that of the engine that replays, if it is not this process.
	Build platform.Build
}

// A Result is the verdict on two sides. Side B is always a box.
type Result struct {
	// First and Last are the ticks that were compared.
	First, Last uint64

	// Report is nil if the sides agree.
	Report *explain.Report

	// Kinds has that of each field of the report or of Later, such as Unit.HP.
	Kinds []string

	// Later has the fields that differ at the tick First, if the report is of an earlier one and has none.
	Later []explain.Field

	// Builds, Notes and Layouts list what else differs between the sides.
	Builds, Notes []platform.Difference
	Layouts       []string

	// Remarks are what a person should know besides.
	Remarks []string
}

// AgainstBox compares box b with box a.
func AgainstBox(a, b *boxfile.File, opts Options) (Result, error) {
	if a.Schema.HasCells != b.Schema.HasCells {
		return Result{}, fault.Invalid.Errorf("one box is of a Go game, and the other of an engine that uses laige.h; compare two of one match")
	}
	if differences := a.Schema.Differences(b.Schema, a.Path, b.Path); a.Schema.Game != b.Schema.Game && len(differences) > 0 {
		return Result{}, fault.Invalid.Errorf("the boxes are of different games, %q and %q; compare two of one match", a.Schema.Game, b.Schema.Game)
	}
	c := newComparison(b, a.Build, a.Schema, opts)
	c.result.Notes = platform.Compare(a.Notes, b.Notes)
	c.follow(a)
	c.follow(b)
	first, last := max(a.First, b.First), min(a.Last, b.Last)
	for a.Unseen[first] || b.Unseen[first] {
		first++
	}
	if len(a.Match.Parts) > 0 && len(b.Match.Parts) > 0 {
		partA, _ := lastPart(a)
		partB, _ := lastPart(b)
		next, stop := iter.Pull(partA.Entries)
		defer stop()
		start, _ := next()
		if err := c.comparePart(&peer{next, start}, partB, first); err != nil {
			return Result{}, err
		}
	}
	switch {
	case first <= last:
	case c.early != nil || c.agreed != nil:
		c.remark("the windows have no tick in common, so only inputs and checksums were compared")
		return c.concludeWithoutWindow(), nil
	default:
		return Result{}, fault.Invalid.Errorf("the boxes have no tick in common: %s has ticks %d to %d, and %s %d to %d; "+
			"compare each with a replay, or keep more ticks with %s", a.Path, a.First, a.Last, b.Path, b.First, b.Last, c.words.Ticks)
	}
	side, err := source.OfBox(a).Open()
	if err != nil {
		return Result{}, err
	}
	return c.run(side, first)
}

// AgainstReplay compares a box with what a new engine makes of its inputs.
func AgainstReplay(e engine.Engine, box *boxfile.File, opts Options) (Result, error) {
	if err := CheckFits(e, box); err != nil {
		return Result{}, err
	}
	c := replayComparison(e, box, opts)
	r := &replayer{engine: e, schema: box.Schema}
	err := c.replayToWindow(r)
	failure, hasFailed := errors.AsType[*engine.Failure](err)
	switch {
	case hasFailed && c.early == nil && len(r.losses) > 0:
		return Result{}, noVerdict(failure.Tick, loss.Describe(r.losses))
	case hasFailed && c.early == nil:
		c.early = new(advice.Failed(failure.Tick, explain.Live, fmt.Errorf("the replay fails where the player's game went on: %w", failure)))
	case err != nil && !hasFailed:
		return Result{}, err
	}
	if hasFailed || c.early != nil && (c.early.Count > 0 || !c.isAtWindow) {
		return c.concludeWithoutWindow(), nil
	}
	c.losses = r.losses
	return c.run(source.Replay(r.engine, box.Inputs), box.First)
}

// replayToWindow plays as much of the match as the box has, and loads the window's
// first state only if that does not lead there.
func (c *comparison) replayToWindow(r *replayer) error {
	if c.box.FromSetup {
		return nil
	}
	last, reachesWindow := lastPart(c.box)
	for i, part := range c.box.Match.Parts {
		until := part.Last
		if c.isAtWindow = reachesWindow && i == len(c.box.Match.Parts)-1; c.isAtWindow {
			until = c.box.First
		}
		if err := c.comparePart(r, part, until); err != nil || c.early != nil {
			return err
		}
	}
	if reachesWindow {
		c.resumed, c.resumedAt = last.Start.Origin != matchlog.Setup, last.Start.Tick
		return nil
	}
	c.resumed, c.resumedAt = true, c.box.First
	return r.loadWindow(c.box)
}

// CheckFits refuses a box of another game. Another version of it may do, if no state has to be loaded.
func CheckFits(e engine.Engine, box *boxfile.File) error {
	here := e.View().Schema
	if here.HasCells != box.Schema.HasCells {
		return fault.Invalid.Errorf("the box does not fit: only one of it and this game uses laige.h; explain it with the build that made it")
	}
	_, reachesWindow := lastPart(box)
	needsLoad := !box.FromSetup && (!reachesWindow || len(box.Match.Parts) > 1 || box.Match.Parts[0].Start.Origin != matchlog.Setup)
	if differences := box.Schema.Differences(here, "the box", "this game"); len(differences) > 0 && (needsLoad || box.Schema.Game != here.Game) {
		return fault.Invalid.Errorf("the box does not fit: %s; explain it with the build that made it, or against another player's box", strings.Join(differences, "; "))
	}
	return nil
}

// Replay returns what a new engine makes of the ticks in a box's window.
func Replay(e engine.Engine, box *boxfile.File) (source.Source, error) {
	r := &replayer{engine: e, schema: box.Schema}
	if err := CheckFits(e, box); err != nil {
		return nil, err
	}
	if err := r.goTo(box, box.First); err != nil {
		return nil, err
	}
	return source.Replay(r.engine, box.Inputs), nil
}

// ReplayTo plays a box's match as [AgainstReplay] does, up to the end of a tick.
func ReplayTo(e engine.Engine, box *boxfile.File, tick uint64) error {
	r := &replayer{engine: e, schema: box.Schema}
	if err := r.goTo(box, min(tick, box.First)); err != nil {
		return err
	}
	window := source.Replay(r.engine, box.Inputs)
	defer window.Close()
	return window.SkipTo(tick)
}

// AgainstLog compares a box with what an engine makes of the so many inputs of a log.
func AgainstLog(e engine.Engine, inputs iter.Seq2[[]byte, error], ticks uint64, box *boxfile.File, opts Options) (Result, error) {
	c := replayComparison(e, box, opts)
	logFirst, logLast := e.Tick(), e.Tick()+ticks
	first := max(logFirst, box.First)
	for box.Unseen[first] {
		first++
	}
	player := newLogPlayer(e, inputs)
	defer player.source.Close()
	if part, _ := lastPart(box); len(box.Match.Parts) > 0 && part.Start.Tick < first {
		if err := c.comparePart(player, part, min(first, logLast)); err != nil && c.early == nil {
			return Result{}, err
		} else if err != nil {
			return c.concludeWithoutWindow(), nil
		}
	}
	hasWindow := first <= min(logLast, box.Last)
	switch {
	case c.early != nil && (c.early.Count > 0 || !hasWindow):
		return c.concludeWithoutWindow(), nil
	case !hasWindow:
		return Result{}, fault.Invalid.Errorf("the log and the box have no tick in common: the log has ticks %d to %d, and the box %d to %d; give the log of the same match",
			logFirst, logLast, box.First, box.Last)
	}
	return c.run(player.source, first)
}

// newComparison returns one in which side A has a build and a schema.
func newComparison(box *boxfile.File, build platform.Build, schema *canon.Schema, opts Options) *comparison {
	c := &comparison{Options: opts, box: box, build: build, otherSeed: schema.Config().Seed != box.Schema.Config().Seed}
	c.words = advice.VocabularyOf(box.Schema)
	c.result.Builds = platform.Compare(build, box.Build)
	c.result.Layouts = append(schema.Differences(box.Schema, "a", "b"), schema.Config().Differences(box.Schema.Config(), "a", "b")...)
	return c
}

func replayComparison(e engine.Engine, box *boxfile.File, opts Options) *comparison {
	if opts.Build == nil {
		opts.Build = platform.Here()
	}
	c := newComparison(box, opts.Build, e.View().Schema, opts)
	c.exported, c.losses = e.Traits().Exported, e.Losses()
	c.follow(box)
	return c
}

// follow takes in what a side's box says of its past.
func (c *comparison) follow(box *boxfile.File) {
	c.tellStory(box)
	if box.Alarm != nil {
		c.disputed = max(c.disputed, box.Alarm.Tick)
	}
	// In version 1, a game that never guesses has a confirmed tick too.
	if box.Version > 1 && box.Confirmed != 0 {
		c.confirmed = min(cmp.Or(c.confirmed, box.Confirmed), box.Confirmed)
	}
	if part, _ := lastPart(box); part.Start.Origin == matchlog.Loaded {
		c.starts = append(c.starts, part.Start.Tick)
	}
}

// concludeWithoutWindow returns the result of the ticks before the window alone.
func (c *comparison) concludeWithoutWindow() Result {
	if c.agreed != nil {
		c.result.First, c.result.Last = c.agreed[0], c.agreed[1]
	}
	return c.conclude()
}
