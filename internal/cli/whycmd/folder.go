package whycmd

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/triage"
	"github.com/laige-go/laige/internal/protocol"
)

// listedGroups is how many groups of reports an answer names.
const listedGroups = 4

// explainReports groups many boxes by how they diverge, and explains the largest group. If
// they may be of one match and none is at fault by itself, it compares them with each other.
func (q *inquiry) explainReports(mayBePeers bool) error {
	before := q.answer
	revisionOf := func(b boxInfo) string { return b.build.Get(platform.Revision) }
	revision := commonest(q.boxes, revisionOf)
	g, err := q.gameFor(q.boxes[slices.IndexFunc(q.boxes, func(b boxInfo) bool { return revisionOf(b) == revision })])
	if err != nil {
		return err
	}
	if g == nil && mayBePeers {
		q.answer = before
		return q.explainPeers()
	}
	var paths, others []string
	for _, b := range q.boxes {
		if g == nil || revisionOf(b) == revision {
			paths = append(paths, b.path)
		} else {
			others = append(others, b.path)
		}
	}
	if len(others) > 0 {
		q.warn("%d of the boxes, such as %s, are of other revisions and are passed over; give them by themselves", len(others), others[0])
	}
	report := triage.NewReport(q.Game)
	var program *protocol.Program
	if g != nil {
		program = new(q.program(g))
	}
	judge := func(ctx context.Context, path string) (triage.Outcome, error) {
		return triage.Drive(ctx, program, path), ctx.Err()
	}
	if err := report.AddAll(q.ctx, paths, judge, q.Stderr.Progress("checking the boxes")); err != nil {
		return err
	}
	for _, s := range report.PassedOver {
		q.warn("%d of the boxes gave no verdict, such as %s: %s", s.Boxes, s.Example, strings.TrimPrefix(s.Why, "no verdict: "))
	}
	switch {
	case len(report.Groups) > 0:
		return q.explainLargest(g, report)
	case mayBePeers && len(others) > 0, mayBePeers && q.hasAlarm():
		return q.explainPeers()
	case g == nil:
		q.conclude(noVerdict, "none of the %d boxes shows a write between ticks, and only the game can check the rest", len(paths))
	case report.OK == 0:
		q.conclude(noVerdict, "none of the boxes could be checked")
	default:
		q.conclude(agreed, "%d of the %d boxes were replayed, and each agrees with its replay", report.OK, len(q.boxes))
		q.Next = nextStep{"check the game itself", q.again()}
	}
	return nil
}

func (q *inquiry) hasAlarm() bool {
	return slices.ContainsFunc(q.boxes, func(b boxInfo) bool { return b.hasAlarm })
}

func (q *inquiry) explainLargest(g *game, report *triage.Report) error {
	largest := report.Groups[0]
	q.note("%d of the %d boxes diverge in this way, and %d show no fault", largest.Boxes, report.Boxes, report.OK)
	for _, group := range report.Groups[1:min(len(report.Groups), listedGroups)] {
		q.note("another group of %d, such as %s, is first seen to differ in %s, at %s", group.Boxes, group.Example, cmp.Or(group.Step, "an unknown step"), cmp.Or(group.Field, "an unknown field"))
	}
	if more := len(report.Groups) - listedGroups; more > 0 {
		q.note("that leaves out %s", text.Plural(more, "more group"))
	}
	var common []platform.Fact
	for _, name := range slices.Sorted(maps.Keys(largest.Common)) {
		if !strings.HasPrefix(name, "build.") {
			common = append(common, platform.Fact{Name: name, Value: largest.Common[name]})
		}
	}
	if largest.Boxes > 1 && len(common) > 0 {
		q.note("the group has in common: %s", listFacts(common))
	}
	box, err := q.open(boxInfo{path: largest.Example})
	if err != nil {
		return err
	}
	if g == nil {
		return q.describeAlone(box)
	}
	result, err := q.replay(g, box)
	if err != nil {
		return err
	}
	q.explainReplay(g, box, result)
	if len(report.Groups) > 1 {
		q.Next = nextStep{"explain the next group", q.again(report.Groups[1].Example)}
	}
	return nil
}
