package boxcheck

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/history/boxfile"
)

// This file words what a person should know besides the verdict.

func (c *comparison) remark(format string, args ...any) {
	c.result.Remarks = append(c.result.Remarks, fmt.Sprintf(format, args...))
}

// maxToldLoads bounds the loads that a report lists.
const maxToldLoads = 4

// tellStory says how a box's side came to its state, and what the box lacks.
func (c *comparison) tellStory(b *boxfile.File) {
	parts := b.Match.Parts
	hasStart := b.Match.Gaps&boxfile.NoStart == 0
	if untold := len(parts) - maxToldLoads; untold > 0 {
		c.remark("%s started or loaded a save %d times, of which these are the latest", b.Path, len(parts))
	}
	for i := max(len(parts)-maxToldLoads, 0); i < len(parts); i++ {
		switch start := parts[i].Start; {
		case start.Origin == boxfile.Attached:
			c.remark("%s began to record at tick %d, from a state that Setup did not leave", b.Path, start.Tick)
		case start.Origin != boxfile.Loaded:
		case hasStart && (i == 0 || (i == 1 && parts[0].Last == 0)):
			c.remark("%s joined at tick %d, by loading a save", b.Path, start.Tick)
		case i > 0:
			c.remark("%s loaded a save of tick %d when it was at tick %d", b.Path, start.Tick, parts[i-1].Last)
		default:
			c.remark("%s loaded a save of tick %d", b.Path, start.Tick)
		}
	}
	last, _ := lastPart(b)
	if !hasStart {
		c.remark("%s had no room for what came before its latest load; raise %s", b.Path, c.words.MaxBytes)
	}
	if b.Match.Gaps&boxfile.NoEnd != 0 && len(parts) > 0 {
		c.remark("%s had no room for the match after tick %d, but for its window; raise %s", b.Path, last.Last, c.words.MaxBytes)
	}
	if b.Unwatched > 0 || last.Unwatched > 0 {
		c.remark("%s looked at only some ticks, to keep within its budget; the sides may have parted up to 7 ticks earlier, and a write between ticks is missed or counts as part of a tick", b.Path)
	}
	if b.Stopped != "" {
		c.remark("%s stopped recording after tick %d, while the game went on: %s", b.Path, b.Last, b.Stopped)
	}
}

const unjudgedWrite = "no peer's checksum has judged that write; if every player's game makes it, it is no fault"

// tellWrites says which writes between ticks the replay has repeated.
func (c *comparison) tellWrites() {
	if count := c.writes.repeated - c.writes.unvouched; count > 0 {
		c.remark("the replay repeated %s between ticks, which the game makes on purpose, as its peers' checksums show", text.Plural(count, "write"))
	}
	if c.writes.unvouched > 0 {
		c.remark("the replay repeated %s between ticks from after the disagreement, which no peer could judge", text.Plural(c.writes.unvouched, "write"))
	}
	if report := c.result.Report; report != nil && report.Step == explain.StepBetweenTicks && c.engine != nil && !c.stretch.IsDisputed {
		c.remark(unjudgedWrite)
	}
}

// tellRestores says how often each player had rolled back or loaded before the finding.
func (c *comparison) tellRestores() {
	for _, s := range []*stretch{c.peerStretch, c.stretch} {
		if s == nil {
			continue
		}
		restores := s.restoresBefore(c.result.Report.Tick)
		c.result.Restores.Rollbacks += restores.Rollbacks
		c.result.Restores.Loads += restores.Loads
		if restores.Any() {
			c.remark("%s", describeRestores(s.box, restores))
		}
	}
	if c.result.Restores.Any() && c.result.Report.Cause == explain.Live {
		c.remark("%s", c.words.FirstSuspect)
	}
}

// describeRestores returns "" if there are none.
func describeRestores(box *boxfile.File, r Restores) string {
	var deeds []string
	if r.Rollbacks > 0 {
		deeds = append(deeds, "rolled back "+text.Plural(int(min(r.Rollbacks, math.MaxInt32)), "time"))
	}
	if r.Loads > 0 {
		deeds = append(deeds, "loaded "+text.Plural(int(r.Loads), "save"))
	}
	if deeds == nil {
		return ""
	}
	return fmt.Sprintf("the game of %s %s in this match, beginning before the fault", box.Path, strings.Join(deeds, " and "))
}

// remarkOnAgreement says what an OK does not cover.
func (c *comparison) remarkOnAgreement() {
	c.remark("the sides agree from tick %d to tick %d", c.result.First, c.result.Last)
	if c.agreed != nil && c.agreed[0] < c.result.First {
		c.remark("before that, their checksums agree from tick %d to tick %d", c.agreed[0], c.agreed[1])
	}
	if warning := c.activity.Warning(); warning != "" {
		c.remark("warning: %s", warning)
	}
	if c.box.LeftOut != "" {
		c.remark("%s", advice.LeftOut(c.box.LeftOut))
	}
	if c.guessed != 0 {
		c.remark("nothing was compared from tick %d on: it was not confirmed, so one side may have guessed its input", c.guessed)
	} else if c.result.Last < c.box.Last {
		c.remark("the box goes on to tick %d, which nothing was there to check", c.box.Last)
	}
	if c.inputTick != 0 {
		c.remark("the inputs differ at tick %d, to no effect", c.inputTick)
	}
	if c.strayTick != 0 {
		c.remark("something wrote to one side's state after tick %d; the next tick wiped that out, but another time it may not", c.strayTick-1)
	}
	if c.stretch.isResumed && c.Log == nil {
		c.remark("the replay took the box's own state at tick %d on trust; to check that too, give the match's log or a peer's box", c.stretch.resumedAt)
	}
	if alarm := c.box.Alarm; alarm != nil {
		c.remark("peer %d disagreed at tick %d, so look at that peer's box too", alarm.Peer, alarm.Tick)
	} else if i := slices.IndexFunc(c.box.Stretches, func(s boxfile.Stretch) bool { return s.IsDisputed }); i >= 0 {
		c.remark("a peer disagreed at tick %d, so look at that peer's box too", c.box.Stretches[i].Disputed)
	}
}
