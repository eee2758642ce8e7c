package boxcheck

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/canon"
)

// This file turns the difference that a comparison has found into its report.

// concludeWithoutWindow makes the result from the ticks before the window alone.
func (c *comparison) concludeWithoutWindow() {
	if c.agreed != nil {
		c.result.First, c.result.Last = c.agreed[0], c.agreed[1]
	}
	c.conclude()
}

// conclude completes the result, with what came before the window if nothing else differs.
func (c *comparison) conclude() {
	c.result.Report = cmp.Or(c.result.Report, c.early)
	if c.result.Report == nil && c.writes.doubted != nil && !c.wish.repeatsAllWrites {
		c.result.Report, c.result.Kinds, c.stretch = c.writes.doubted, c.writes.doubtedKinds, c.writes.doubtedStretch
	}
	c.tellWrites()
	c.blameMarks()
	c.recoverStep()
	if c.result.Report == nil {
		c.remarkOnAgreement()
	} else {
		c.tellRestores()
	}
}

// report words a difference as the result's.
func (c *comparison) report(found diff.Difference, s advice.Situation) explain.Report {
	c.result.Kinds = kindsOf(found)
	return c.word(found, s)
}

func (c *comparison) word(found diff.Difference, s advice.Situation) explain.Report {
	report := advice.Report(found, s)
	if found.Step == explain.StepLoad {
		report.Advice = c.adviceForLoad()
	}
	if found.Step == explain.StepSetup {
		report.Advice += c.words.Seed
	}
	return report
}

// explainFirstState reports states that differ where the comparison begins.
func (c *comparison) explainFirstState() error {
	first := c.result.First
	if c.early == nil {
		c.outcome = outcome{first, c.a.State().Checksum()}
	}
	finding, err := c.blame(journal.At(c.a.State()), journal.At(c.b.State()))
	if err != nil {
		return err
	}
	switch {
	case c.early != nil && c.early.Tick == first && c.early.Step == explain.StepWholeTick:
		// The window opens just after the guilty tick, so it has the fields.
		finding.Step = explain.StepWholeTick
		c.keepState(c.b.State())
		c.result.Report = new(c.report(finding, c.situation()))
		return nil
	case c.early != nil && (c.early.Tick < first || c.early.Count > 0):
		c.result.Report = c.early
		if c.early.Count == 0 {
			c.result.Later = c.report(finding, c.situation()).Fields
		}
		return nil
	}
	hasLoaded := first > 0 && slices.Contains(c.starts, first)
	if hasLoaded {
		finding.Step = explain.StepLoad
	}
	c.keepState(c.b.State())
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

// explainTick sets the report, if a tick has a step at which the sides differ.
func (c *comparison) explainTick(a, b journal.Transition) error {
	start := journal.Transition{State: a.State.Clone(), Tick: a.Tick}
	found, err := c.blame(a, b)
	if err != nil || found.Count == 0 {
		return err
	}
	c.keepState(b.State)
	return c.explain(found, start)
}

// explainEnds is explainTick for a tick whose start a side has not seen.
func (c *comparison) explainEnds(a, b *journal.Tick) error {
	finding, err := diff.Options{Limit: c.Limit}.States(c.a.State(), c.b.State())
	if err != nil {
		return err
	}
	c.keepState(c.b.State())
	if finding.Count == 0 {
		finding = diff.Failures(a, b, c.Limit)
	}
	return c.explain(diff.Difference{Finding: finding, Tick: b.Number, Step: explain.StepWholeTick}, c.a.Rewind())
}

// keepState gives the result side B's state after the reported step.
func (c *comparison) keepState(b *canon.State) {
	c.result.Checksum, c.result.State = b.Checksum(), b.Clone()
}

// explain sets the report for a difference in a tick of side A.
func (c *comparison) explain(found diff.Difference, a journal.Transition) error {
	if found.Step == explain.StepWholeTick {
		c.findWriters(a, found.Finding)
	}
	c.guiltyLabels = found.Labels
	situation := c.situation()
	written := IsWrite(found.Step)
	if situation.Cause == explain.Live && !written && (found.Step == explain.StepStart || c.inputTick != 0) {
		situation.Cause = explain.Input
		c.remark("the inputs first differ at tick %d", cmp.Or(c.inputTick, found.Tick))
		if c.final == math.MaxUint64 && found.Tick+longestRollback > c.box.Last {
			c.remark("if the game rolls back, input so near the end may be a guess which a rollback would have mended")
		}
	}
	c.result.Report = new(c.report(found, situation))
	return nil
}

func (c *comparison) blame(a, b journal.Transition) (diff.Difference, error) {
	return diff.Comparison{Options: diff.Options{Limit: c.Limit}, Input: true}.Blame(a, b)
}

func (c *comparison) situation() advice.Situation {
	s := advice.Situation{Cause: explain.Live, Sides: [2]advice.Side{{Build: c.build}, {Build: c.box.Build}}, Layouts: c.result.Layouts, Exported: c.exported}
	s.Foreign = c.box.Schema.HasCells
	if c.otherSeed {
		s.Cause = explain.Seed
	}
	return s
}

func kindsOf(found diff.Difference) (kinds []string) {
	for _, field := range found.Fields() {
		kinds = append(kinds, field.Path.Kind())
	}
	return kinds
}
