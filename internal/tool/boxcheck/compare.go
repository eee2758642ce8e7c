package boxcheck

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/canon"
	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/journal"
	"github.com/laige-go/laige/internal/platform"
	"github.com/laige-go/laige/internal/tool/watch"
	"github.com/laige-go/laige/internal/track"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// Options configure a comparison.
type Options struct {
	// Limit is how many fields to list.
	Limit    int
	Progress func(done, total uint64)
}

// A Result is the verdict on two sides. Side B is always a box.
type Result struct {
	// First and Last are the ticks that were compared.
	First, Last uint64

	// Report is nil if the sides agree.
	Report *explain.Report

	// Builds, Notes and Layouts list what else differs between the sides.
	Builds, Notes []platform.Difference
	Layouts       []string

	// Remarks are what a person should know besides.
	Remarks []string
}

// Against compares a box, as side B, with another.
func (b *Box) Against(a *Box, opts Options) (Result, error) {
	if differences := a.Schema.Differences(b.Schema, a.Path, b.Path); a.Schema.Game != b.Schema.Game && len(differences) > 0 {
		return Result{}, fault.Invalid.Errorf("the boxes are of different games, %q and %q; compare two of one match", a.Schema.Game, b.Schema.Game)
	}
	if a.First > b.Last || b.First > a.Last {
		return Result{}, fault.Invalid.Errorf("the boxes have no tick in common: %s has ticks %d to %d, and %s %d to %d; "+
			"compare each with a replay, or keep more ticks with blackbox.Options.Ticks", a.Path, a.First, a.Last, b.Path, b.First, b.Last)
	}
	side, err := a.timeline()
	if err != nil {
		return Result{}, err
	}
	defer side.reader.Close()
	c := &comparison{Options: opts, box: b, build: a.Build, confirmed: min(a.Confirmed, b.Confirmed)}
	c.remarkIfStopped(a)
	c.result.Notes = platform.Compare(a.Notes, b.Notes)
	return c.run(side, max(a.First, b.First))
}

// AgainstReplay compares a box, as side B, with what a game makes of its inputs.
// The replay starts from Setup if the box does, and otherwise from the box's first state.
func (b *Box) AgainstReplay(game sim.Game, opts Options) (Result, error) {
	e, err := b.engine(game)
	if err != nil {
		return Result{}, err
	}
	c := &comparison{Options: opts, box: b, build: platform.Here(), confirmed: b.Confirmed, resumed: !b.FromSetup}
	c.takeReplay(e.World())
	side := &replayed{step: func(other *journal.Tick) error { return e.Step(other.Input) }}
	side.journal.Follow(e.World())
	return c.run(side, b.First)
}

// engine returns an engine in the state that a replay of the box starts from.
func (b *Box) engine(game sim.Game) (*sim.Engine, error) {
	e, err := sim.NewEngine(game)
	if err != nil {
		return nil, fault.Invalid.Errorf("the box does not fit: it is of the game %q, and with its config this one fails: %s", b.Schema.Game, fault.Detail(err))
	}
	here := journal.PortOf(e.World()).Schema()
	if differences := b.Schema.Differences(here, "the box", "this game"); len(differences) > 0 && (!b.FromSetup || b.Schema.Game != here.Game) {
		return nil, fault.Invalid.Errorf("the box does not fit: %s; explain it with the build that made it, or against another player's box", strings.Join(differences, "; "))
	}
	if b.FromSetup {
		return e, nil
	}
	return e, b.restoreFirst(e)
}

// Source returns what the box holds, to be watched.
func (b *Box) Source() (watch.Source, error) {
	reader, err := b.File.Read()
	return watch.Recorded(reader), fault.At(b.Path, err)
}

// Replay returns what a game makes of the box's inputs, to be watched.
func (b *Box) Replay(game sim.Game) (watch.Source, error) {
	e, err := b.engine(game)
	if err != nil {
		return nil, err
	}
	inputs, err := b.Source()
	return watch.Rerun(e, inputs), err
}

func (b *Box) restoreFirst(e *sim.Engine) error {
	first, err := b.StateAt(b.First)
	if err != nil {
		return err
	}
	snapshot, err := Snapshot(first)
	if err != nil {
		return err
	}
	return e.Restore(snapshot)
}

// AgainstLog is AgainstReplay with the replay of a log, from the log's start.
func (b *Box) AgainstLog(game sim.Game, log *replay.Log, opts Options) (Result, error) {
	player, err := replay.NewPlayer(game, log)
	if err != nil {
		return Result{}, err
	}
	w := player.Engine().World()
	first, last := w.Tick(), w.Tick()+log.Frames()
	if first > b.Last || b.First > last {
		return Result{}, fault.Invalid.Errorf("the log and the box have no tick in common: the log has ticks %d to %d, and the box %d to %d; give the log of the same match",
			first, last, b.First, b.Last)
	}
	for w.Tick() < b.First {
		opts.Progress(w.Tick()-first, b.Last-first)
		if err := player.Step(); err != nil {
			return Result{}, err
		}
	}
	side := &replayed{step: func(*journal.Tick) error { return player.Step() }}
	side.journal.Follow(w)
	c := &comparison{Options: opts, box: b, build: platform.Here(), confirmed: b.Confirmed}
	c.takeReplay(w)
	return c.run(side, w.Tick())
}

// A comparison holds a box against side A.
type comparison struct {
	Options
	box *Box

	// build is that of side A.
	build platform.Build

	// confirmed is the last tick that cannot rest on guessed input, or 0 if that is unknown.
	confirmed uint64

	// resumed is set if side A is a replay that starts from the box's own state.
	resumed bool

	// If side A is a replay of a game with tracked values, isExported tells its
	// exporters' fields, and losses has what its load did not bring back.
	isExported func(field string) bool
	losses     []track.Loss

	a, b   timeline
	result Result

	// inputTick is the first tick with different input, and strayTick the first
	// after which only one side was written to. Each is 0 for none.
	inputTick, strayTick uint64

	// bothWrite is set once both sides have been written to between the same two ticks.
	bothWrite bool

	activity advice.Activity
}

func (c *comparison) remark(format string, args ...any) {
	c.result.Remarks = append(c.result.Remarks, fmt.Sprintf(format, args...))
}

func (c *comparison) remarkIfStopped(b *Box) {
	if b.Stopped != "" {
		c.remark("%s stopped recording after tick %d, while the game went on: %s", b.Path, b.Last, b.Stopped)
	}
}

// takeReplay notes what is known of the world that plays side A.
func (c *comparison) takeReplay(w *sim.World) {
	if tracker := journal.PortOf(w).Tracker; tracker != nil {
		c.isExported, c.losses = tracker.IsExported, tracker.Losses()
	}
}

// noVerdict is the error for a replay that differs from the box, and may itself be at fault.
func noVerdict(tick uint64, why string) error {
	return fault.Invalid.Errorf("no verdict: the replay differs from the box at tick %d, but it started from a load that was incomplete. %s "+
		"To check this box, give a log that starts where the match did (--log), or a peer's box", tick, why)
}

func (c *comparison) run(a timeline, first uint64) (Result, error) {
	b, err := c.box.timeline()
	if err != nil {
		return Result{}, err
	}
	defer b.reader.Close()
	c.a, c.b = a, b
	c.remarkIfStopped(c.box)
	if err := cmp.Or(runTo(a, first), runTo(b, first)); err != nil {
		return Result{}, err
	}
	c.result.First, c.result.Last = first, first
	c.result.Builds = platform.Compare(c.build, c.box.Build)
	schemaA, schemaB := a.state().Schema, b.state().Schema
	c.result.Layouts = append(schemaA.Differences(schemaB, "a", "b"), schemaA.Config.Differences(schemaB.Config, "a", "b")...)

	if !canon.Equal(a.state(), b.state(), canon.Everything) {
		return c.result, c.explainFirstState()
	}
	for c.result.Report == nil {
		more, err := c.compareNext()
		if err != nil {
			return Result{}, err
		}
		if !more {
			c.remarkOnAgreement()
			break
		}
	}
	return c.result, nil
}

// explainFirstState reports states that differ where the comparison begins.
func (c *comparison) explainFirstState() error {
	first := c.result.First
	finding, err := canon.Compare(explain.StepSetup, c.a.state(), c.b.state(), canon.Everything, c.Limit)
	if err != nil {
		return err
	}
	switch {
	case len(c.losses) > 0:
		return noVerdict(first, track.Describe(c.losses))
	case c.resumed && finding.Count > 0:
		return noVerdict(first, fmt.Sprintf("Loading the box's own state changed %s, so look at Hooks.AfterRestore.", finding.Fields()[0].Name))
	}
	report := advice.Report(first, finding, c.situation())
	if first > 0 && report.Cause != explain.Seed {
		report.Step = ""
		report.Unavailable = explain.BeforeWindow
		report.Advice = fmt.Sprintf("The states already differ at tick %d, where the window opens, so the cause has left the box. "+
			"Exchange checksums more often, save at the first disagreement, or keep more ticks with blackbox.Options.Ticks.", first)
	}
	c.result.Report = &report
	return nil
}

// compareNext moves both sides over a tick. It returns false at the end of either.
func (c *comparison) compareNext() (more bool, err error) {
	if !c.activity.Changed {
		c.activity.See(new(canon.Summer).Sum(c.b.state()), c.b.state().IsEmpty())
	}
	tickB, err := c.b.next(nil)
	if err != nil {
		return false, err
	}
	tickA, err := c.a.next(tickB)
	if err != nil {
		return false, err
	}
	c.Progress(tickB.Number-c.result.First, c.box.Last-c.result.First+1)
	if !tickA.Ran || !tickB.Ran {
		// If a game writes between ticks on purpose, one box may have been saved
		// before those writes and the other after.
		if !c.bothWrite {
			err = c.explainTick()
		}
		return c.result.Report != nil, err
	}
	c.result.Last = tickB.Number
	if canon.Equal(c.a.state(), c.b.state(), canon.Everything) && (tickA.Failure == "") == (tickB.Failure == "") {
		c.noteHarmless(tickA, tickB)
		return true, nil
	}
	if err := c.explainTick(); err != nil || c.result.Report != nil {
		return true, err
	}
	return false, fault.Malformed.Errorf("the states differ after tick %d, but after none of its steps; the black box is not valid", tickB.Number)
}

// noteHarmless remembers differences that a tick has left no trace of.
func (c *comparison) noteHarmless(a, b *journal.Tick) {
	if c.inputTick == 0 && !bytes.Equal(a.Input, b.Input) {
		c.inputTick = b.Number
	}
	if c.strayTick == 0 && a.WroteBefore() != b.WroteBefore() {
		c.strayTick = b.Number
	}
	c.bothWrite = c.bothWrite || a.WroteBefore() && b.WroteBefore()
}

// explainTick sets the report, if the latest tick has a step at which the sides differ.
func (c *comparison) explainTick() error {
	situation := c.situation()
	found, err := journal.Comparison{Limit: c.Limit, Input: true}.Blame(c.a.rewound(), c.b.rewound())
	if err != nil || found.Count == 0 {
		return err
	}
	written := found.Step == explain.StepBetweenTicks || found.Step == explain.StepAfterRestore
	if situation.Cause == explain.Live && !written && (found.Step == explain.StepStart || c.inputTick != 0) {
		situation.Cause = explain.Input
		c.remark("the inputs first differ at tick %d", cmp.Or(c.inputTick, found.Tick))
		if c.confirmed != 0 && found.Tick > c.confirmed {
			c.remark("only the ticks up to %d were confirmed, so that input may be a guess which a rollback would have mended", c.confirmed)
		}
	}
	// The box itself shows a write between ticks. Any other verdict rests on the replay.
	if situation.Cause == explain.Live && !written && len(c.losses) > 0 {
		return noVerdict(found.Tick, track.Describe(c.losses))
	}
	if c.resumed && !written {
		c.remark("the replay began at tick %d with nothing outside the world, as a late joiner does; the match's log would replay it from the start", c.result.First)
	}
	c.result.Report = new(advice.Report(found.Tick, found.Finding, situation))
	return nil
}

func (c *comparison) situation() advice.Situation {
	s := advice.Situation{Cause: explain.Live, Sides: [2]advice.Side{{Build: c.build}, {Build: c.box.Build}}, Layouts: c.result.Layouts, IsExported: c.isExported}
	if c.a.state().Schema.Config.Seed != c.b.state().Schema.Config.Seed {
		s.Cause = explain.Seed
	}
	return s
}

// remarkOnAgreement says what an OK does not cover.
func (c *comparison) remarkOnAgreement() {
	c.remark("the sides agree from tick %d to tick %d", c.result.First, c.result.Last)
	if warning := c.activity.Warning(); warning != "" {
		c.remark("warning: %s", warning)
	}
	if c.result.Last < c.box.Last {
		c.remark("the box goes on to tick %d, which nothing was there to check", c.box.Last)
	}
	if c.inputTick != 0 {
		c.remark("the inputs differ at tick %d, to no effect", c.inputTick)
	}
	if c.strayTick != 0 {
		c.remark("something wrote to one world after tick %d; the next tick wiped that out, but another time it may not", c.strayTick-1)
	}
	if c.resumed {
		c.remark("the replay took the box's own state at tick %d on trust; to check that too, give the match's log or a peer's box", c.result.First)
	}
	if alarm := c.box.Alarm; alarm != nil {
		c.remark("peer %d disagreed at tick %d, so look at that peer's box too", alarm.Peer, alarm.Tick)
	}
}
