package boxcheck

import (
	"slices"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/marks"
)

// This file finds the line of a draw that only one side made.

// A markTrail follows the marks of both sides through the window.
type markTrail struct {
	marks.Comparison

	// latestA has side A's marks of the latest tick.
	latestA marks.Tick
}

// startMarks comes before the first tick of the window. A side without marks may be of a release
// that kept none, so they are compared only if both sides have some.
func (c *comparison) startMarks() {
	if c.box.Marks == nil {
		return
	}
	revision := c.box.Build.Get(platform.Revision)
	c.trail = new(markTrail)
	c.trail.Logs[1] = c.box.Marks
	c.trail.IsSameCode = revision != "" && revision == c.build.Get(platform.Revision) && !strings.HasSuffix(revision, platform.Edited)
	c.fetchMarks(0)
}

// fetchMarks takes side A's marks of a tick that it has just gone through.
func (c *comparison) fetchMarks(tick uint64) {
	t := c.trail
	switch {
	case t == nil:
	case c.peerStretch != nil:
		t.Logs[0], t.latestA = c.peerStretch.box.Marks, c.peerStretch.box.MarksOf(tick)
	case c.engine != nil:
		if t.Logs[0], t.latestA = c.engine.Marks(), nil; t.Logs[0] != nil {
			t.latestA = t.Logs[0].Ticks[0]
		}
	}
}

// learnMarks takes a tick after which the sides agree.
func (c *comparison) learnMarks(tick uint64) {
	if t := c.trail; t != nil && t.Logs[0] != nil {
		t.Learn([2]marks.Tick{t.latestA, c.box.MarksOf(tick)})
	}
}

// blameMarks gives the result the lines at which the marks part in the step of its report.
func (c *comparison) blameMarks() {
	report, t := c.result.Report, c.trail
	if t == nil || report == nil || report.Cause != explain.Live {
		return
	}
	tick, labels := report.Tick, [2]int{int(c.guiltyLabels[0]), int(c.guiltyLabels[1])}
	if report.Step == explain.StepWholeTick || slices.Min(c.guiltyLabels[:]) < journal.FirstSystem {
		labels = [2]int{marks.AnyStep, marks.AnyStep}
	}
	if IsWrite(report.Step) {
		tick, labels = tick+1, [2]int{marks.BetweenTicks, marks.BetweenTicks}
		// A replay does nothing between ticks.
		if t.latestA = nil; c.peerStretch != nil {
			c.fetchMarks(tick)
		}
	} else if t.Logs[0] == nil || tick != c.result.Last {
		return
	}
	if tick <= c.box.First || (c.peerStretch != nil && tick <= c.peerStretch.box.First) {
		return
	}
	extras, err := t.FirstExtra([2]marks.Tick{t.latestA, c.box.MarksOf(tick)}, labels)
	if err != nil {
		c.remark("%v", err)
	}
	for _, extra := range extras {
		c.addExtra(extra, proof.MaxLines/len(extras))
	}
}

// mostCallers is how many lines one draw gets.
const mostCallers = 3

func (c *comparison) addExtra(extra marks.Extra, room int) {
	side, chain := string(rune('a'+extra.Side)), &c.result.Source
	if len(extra.Calls) == 0 {
		return
	}
	if first := extra.Calls[0]; c.trail.HasMoved && c.engine != nil && extra.Side == 1 {
		c.remark("side b made a draw that the replay did not, at line %d of %s as its own version has it; the lines here are other ones", first.Line, first.File)
		return
	}
	if c.trail.HasMoved {
		c.remark("the sides are two versions, and the lines are those of side %s", side)
	}
	meaning := "side " + side + " made a draw here that the other did not"
	for _, site := range extra.Calls[:min(len(extra.Calls), room, mostCallers)] {
		chain.Add(proof.Line{Kind: proof.Call, File: site.File, Line: site.Line, Function: site.Function, Meaning: meaning})
		meaning = "this call led to that draw"
	}
	chain.Proof = proof.Observed
	chain.Cause = "The sides did not make the same draws from the game's generator. If that draw is for sound, graphics or the UI, let it use a generator of its own. " +
		"Otherwise look at what decides whether it is made."
}

// firstStepOfOtherDraws returns the position of the first system whose marks part in the reported tick, or -1.
func (c *comparison) firstStepOfOtherDraws(systems int) int {
	t, tick := c.trail, c.result.Report.Tick
	if t == nil || t.Logs[0] == nil || c.result.Report.Cause != explain.Live || tick <= c.box.First {
		return -1
	}
	for position := range systems {
		label := int(journal.FirstSystem) + position
		extras, err := t.FirstExtra([2]marks.Tick{t.latestA, c.box.MarksOf(tick)}, [2]int{label, label})
		if err != nil {
			break
		}
		if len(extras) > 0 {
			return position
		}
	}
	return -1
}
