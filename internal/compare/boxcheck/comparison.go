package boxcheck

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/compare/advice"
	"github.com/laige-go/laige/internal/compare/blame"
	"github.com/laige-go/laige/internal/compare/differ"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/loss"
)

// A comparison holds a box against side A.
type comparison struct {
	Options
	box *boxfile.File

	// build is that of side A.
	build platform.Build

	// confirmed is the last tick that cannot rest on guessed input, or 0 if that is unknown.
	// guessed is the first later tick whose input differs, where the comparison ends.
	confirmed, guessed uint64

	// disputed is the latest tick at which a side has heard another checksum from a peer. That was no guess.
	disputed uint64

	otherSeed bool
	words     advice.Vocabulary

	// resumed is set if side A is a replay that starts from the box's own state, at the tick resumedAt.
	resumed   bool
	resumedAt uint64

	// early is the first difference before the window. agreed has the first and the
	// last tick there with equal checksums.
	early  *explain.Report
	agreed *[2]uint64

	// isAtWindow is set once a replay has come to the part of the match that leads into the window.
	isAtWindow bool

	// starts has the ticks at which a side has loaded a save.
	starts []uint64

	// isBlind is set while a side has not looked at the latest tick. blindTicks has
	// side A's ticks since the last that both looked at.
	isBlind    bool
	blindTicks []*journal.Tick

	// If side A is a replay of a game with tracked values, exported names those of
	// its exporters, and losses has what its load did not bring back.
	exported []string
	losses   []loss.Loss

	a, b   source.Source
	result Result

	// inputTick is the first tick with different input, and strayTick the first
	// after which only one side was written to. Each is 0 for none.
	inputTick, strayTick uint64

	// bothWrite is set once both sides have been written to between the same two ticks.
	bothWrite bool

	activity advice.Activity
}

// maxBlindTicks is the most ticks in a row that a box passes over.
const maxBlindTicks = 8

// longestRollback is the most ticks that a game is thought to run on guessed input.
const longestRollback = 30

// noVerdict is the error for a replay that differs from the box, and may itself be at fault.
func noVerdict(tick uint64, why string) error {
	return fault.Invalid.Errorf("no verdict: the replay differs from the box at tick %d, but it started from a load that was incomplete. %s "+
		"To check this box, %w", tick, why, fault.GiveLog)
}

// run compares the sides from a tick on, and closes side A.
func (c *comparison) run(a source.Source, first uint64) (Result, error) {
	defer a.Close()
	if c.guessed != 0 {
		return c.concludeWithoutWindow(), nil
	}
	b, err := source.OfBox(c.box).Open()
	if err != nil {
		return Result{}, err
	}
	defer b.Close()
	c.a, c.b = a, b
	if err := cmp.Or(c.skipTo(a, first), b.SkipTo(first)); err != nil {
		return Result{}, err
	}
	c.result.First, c.result.Last = first, first
	if !differ.Equal(a.State(), b.State(), canon.Everything) {
		err := c.explainFirstState()
		return c.result, err
	}
	if err := c.compareTicks(); err != nil {
		return Result{}, err
	}
	if c.early != nil && c.result.Report != nil {
		c.remark("the sides had also differed at tick %d, and then agreed again", c.early.Tick)
	}
	return c.conclude(), nil
}

// conclude returns the result, with what came before the window if nothing else differs.
func (c *comparison) conclude() Result {
	if c.result.Report == nil && c.early != nil {
		c.result.Report = c.early
	}
	if c.result.Report == nil {
		c.remarkOnAgreement()
	}
	return c.result
}

// report words a difference.
func (c *comparison) report(found blame.Difference, s advice.Situation) explain.Report {
	c.result.Kinds = nil
	for _, field := range found.Fields() {
		c.result.Kinds = append(c.result.Kinds, field.Path.Kind())
	}
	report := advice.Report(found, s)
	if found.Step == explain.StepLoad {
		report.Advice = c.adviceForLoad()
	}
	if found.Step == explain.StepSetup {
		report.Advice += c.words.Seed
	}
	return report
}

// skipTo shows progress, because a log may start hours before the box.
func (c *comparison) skipTo(s source.Source, tick uint64) error {
	for now := s.State().Tick; now < tick; now++ {
		c.Progress(now, c.box.Last)
		if err := s.SkipTo(now + 1); err != nil {
			return err
		}
	}
	return nil
}

// explainFirstState reports states that differ where the comparison begins.
func (c *comparison) explainFirstState() error {
	first := c.result.First
	finding, err := c.blame(journal.At(c.a.State()), journal.At(c.b.State()))
	if err != nil {
		return err
	}
	switch {
	case c.early != nil && c.early.Tick == first && c.early.Step == explain.StepWholeTick:
		// The window opens just after the guilty tick, so it has the fields.
		finding.Step = explain.StepWholeTick
		c.result.Report = new(c.report(finding, c.situation()))
		return nil
	case c.early != nil && (c.early.Tick < first || c.early.Count > 0):
		c.result.Report = c.early
		if c.early.Count == 0 {
			c.result.Later = c.report(finding, c.situation()).Fields
		}
		return nil
	case len(c.losses) > 0:
		return noVerdict(first, loss.Describe(c.losses))
	case c.resumed && c.resumedAt == first && finding.Count > 0:
		return noVerdict(first, fmt.Sprintf("Loading the box's own state changed %s, so look at Hooks.AfterRestore.", finding.First()))
	}
	hasLoaded := first > 0 && slices.Contains(c.starts, first)
	if hasLoaded {
		finding.Step = explain.StepLoad
	}
	report := c.report(finding, c.situation())
	if first > 0 && !hasLoaded && report.Cause != explain.Seed {
		report.Step = ""
		report.Unavailable = explain.BeforeWindow
		report.Advice = fmt.Sprintf("The states already differ at tick %d, where the window opens, so the cause has left the box. "+
			"Exchange checksums more often, save at the first disagreement, or keep more ticks with %s.", first, c.words.Ticks)
	}
	c.result.Report = &report
	return nil
}

// compareTicks moves both sides on until they differ, or either ends.
func (c *comparison) compareTicks() error {
	for {
		if !c.activity.Changed {
			c.activity.See(c.b.State().Checksum(), c.b.State().IsEmpty())
		}
		tickB, err := c.b.Next()
		if err != nil {
			return c.compareEnds(err, c.b.Pending)
		}
		tickA, err := c.a.Next()
		if err != nil {
			return c.compareEnds(err, func() (journal.Transition, error) { return c.b.Rewind(), nil })
		}
		if c.isGuess(tickB.Number, tickA.Input, tickB.Input) {
			return c.compareWritesBefore()
		}
		c.Progress(tickB.Number-c.result.First, c.box.Last-c.result.First+1)
		c.result.Last = tickB.Number
		if !c.isBlind {
			c.blindTicks = nil
		}
		if c.isBlind = tickA.Unseen || tickB.Unseen; c.isBlind && len(c.blindTicks) < maxBlindTicks {
			c.blindTicks = append(c.blindTicks, tickA.Clone())
		}
		if c.isBlind || differ.Equal(c.a.State(), c.b.State(), canon.Everything) && (tickA.Failure == "") == (tickB.Failure == "") {
			c.noteHarmless(tickA, tickB)
			continue
		}
		if tickA.Unwatched || tickB.Unwatched {
			c.noteHarmless(tickA, tickB)
			return c.explainEnds(tickA, tickB)
		}
		break
	}
	if err := c.explainTick(c.a.Rewind(), c.b.Rewind()); err != nil || c.result.Report != nil {
		return err
	}
	return fault.Malformed.Errorf("the states differ after tick %d, but after none of its steps; the black box is not valid", c.result.Last)
}

// isGuess reports whether a rollback may yet have mended a tick's input. Two healthy
// players differ from there on, so nothing later can be compared.
func (c *comparison) isGuess(tick uint64, inputA, inputB []byte) bool {
	if c.confirmed != 0 && tick > max(c.confirmed, c.disputed) && !bytes.Equal(inputA, inputB) {
		c.guessed = tick
	}
	return c.guessed != 0
}

// compareWritesBefore looks at what was written before the latest tick, and not at the tick itself.
func (c *comparison) compareWritesBefore() error {
	if c.bothWrite || c.isBlind {
		return nil
	}
	found, err := c.blame(c.a.Rewind(), c.b.Rewind())
	if err == nil && found.Count > 0 && IsWrite(found.Step) {
		c.result.Report = new(c.report(found, c.situation()))
	}
	return err
}

// IsWrite reports whether a step stands for something that wrote between two ticks.
func IsWrite(step string) bool {
	return step == explain.StepBetweenTicks || step == explain.StepAfterRestore
}

// compareEnds takes the error that has ended a side. If that is io.EOF, it compares
// what has been written since the last tick that both have.
func (c *comparison) compareEnds(end error, pendingB func() (journal.Transition, error)) error {
	if end != io.EOF {
		return end
	}
	// If a game writes between ticks on purpose, one box may have been saved
	// before those writes and the other after.
	if c.bothWrite || c.isBlind {
		return nil
	}
	a, errA := c.a.Pending()
	b, errB := pendingB()
	if err := cmp.Or(errA, errB); err != nil {
		return err
	}
	return c.explainTick(a, b)
}

// noteHarmless remembers differences that a tick has left no trace of.
func (c *comparison) noteHarmless(a, b *journal.Tick) {
	if c.inputTick == 0 && !bytes.Equal(a.Input, b.Input) {
		c.inputTick = b.Number
	}
	if c.strayTick == 0 && a.WroteBefore() != b.WroteBefore() && !a.Unwatched && !b.Unwatched {
		c.strayTick = b.Number
	}
	c.bothWrite = c.bothWrite || a.WroteBefore() && b.WroteBefore()
}

// explainTick sets the report, if a tick has a step at which the sides differ.
func (c *comparison) explainTick(a, b journal.Transition) error {
	start := journal.Transition{State: a.State.Clone(), Tick: a.Tick}
	found, err := c.blame(a, b)
	if err != nil || found.Count == 0 {
		return err
	}
	return c.explain(found, start)
}

// explainEnds is explainTick for a tick whose start a side has not seen.
func (c *comparison) explainEnds(a, b *journal.Tick) error {
	finding, err := differ.Options{Limit: c.Limit}.States(c.a.State(), c.b.State())
	if err != nil {
		return err
	}
	if finding.Count == 0 {
		finding = blame.Failures(a, b, c.Limit)
	}
	return c.explain(blame.Difference{Finding: finding, Tick: b.Number, Step: explain.StepWholeTick}, c.a.Rewind())
}

// explain sets the report for a difference in a tick of side A.
func (c *comparison) explain(found blame.Difference, a journal.Transition) error {
	if found.Step == explain.StepWholeTick {
		c.tellWriters(a, found.Fields())
	}
	situation := c.situation()
	written := IsWrite(found.Step)
	if situation.Cause == explain.Live && !written && (found.Step == explain.StepStart || c.inputTick != 0) {
		situation.Cause = explain.Input
		c.remark("the inputs first differ at tick %d", cmp.Or(c.inputTick, found.Tick))
		if c.confirmed == 0 && found.Tick+longestRollback > c.box.Last {
			c.remark("if the game rolls back, input so near the end may be a guess which a rollback would have mended")
		}
	}
	// The box itself shows a write between ticks. Any other verdict rests on the replay.
	if situation.Cause == explain.Live && !written && len(c.losses) > 0 {
		return noVerdict(found.Tick, loss.Describe(c.losses))
	}
	if c.resumed && !written {
		c.remark("the replay began at tick %d with nothing outside the world, as a late joiner does; the match's log would replay it from the start", c.resumedAt)
	}
	c.result.Report = new(c.report(found, situation))
	return nil
}

func (c *comparison) blame(a, b journal.Transition) (blame.Difference, error) {
	return blame.Comparison{Options: differ.Options{Limit: c.Limit}, Input: true}.Blame(a, b)
}

func (c *comparison) situation() advice.Situation {
	s := advice.Situation{Cause: explain.Live, Sides: [2]advice.Side{{Build: c.build}, {Build: c.box.Build}}, Layouts: c.result.Layouts, Exported: c.exported}
	s.Foreign = c.box.Schema.HasCells
	if c.otherSeed {
		s.Cause = explain.Seed
	}
	return s
}
