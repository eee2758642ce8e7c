package whycmd

import (
	"cmp"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/history/boxfile"
)

// explainPeers compares the boxes of one match, and finds the line for the odd one.
func (q *inquiry) explainPeers() error {
	var boxes []*boxfile.File
	for _, info := range q.boxes {
		box, err := q.open(info)
		if err != nil {
			return err
		}
		boxes = append(boxes, box)
	}
	opts := q.boxOptions("comparing the boxes")
	agree := func(a, b int) (bool, error) {
		result, err := boxcheck.AgainstBox(boxes[a], boxes[b], opts)
		return result.Report == nil, cmp.Or(q.ctx.Err(), err)
	}
	groups, err := boxcheck.GroupPeers(len(boxes), agree)
	if err != nil {
		q.warn("the boxes cannot be compared with each other: %s", message(err))
		return q.explainReports(false)
	}
	a, b := groups.Pair(agree)
	result, err := boxcheck.AgainstBox(boxes[a], boxes[b], opts)
	if err == nil && groups.IsTie() && hasWrite(boxes[a], result.Report, opts) {
		a, b = b, a
		result, err = boxcheck.AgainstBox(boxes[a], boxes[b], opts)
	}
	if err != nil {
		return err
	}
	if result.Report == nil {
		q.conclude(agreed, "the %d boxes agree with each other", len(boxes))
		q.noteOnBox(boxes[b], result)
		q.Next = nextStep{"check the game itself", q.again()}
		if !boxes[b].Build.IsGo() && len(givenGameFlags(q.Tool)) == 0 {
			q.Next.Command = cli.ShellLine(q.Self, []string{"--run=SCENARIO"})
		}
		return nil
	}
	if !groups.IsTie() {
		q.note("%d of the %d boxes agree with %s, so %s is the odd one", len(groups[0]), len(boxes), boxes[a].Path, boxes[b].Path)
	}
	q.setReport(boxes[b].Path+" parts from "+boxes[a].Path, result.Report, boxes[a].Path, boxes[b].Path)
	q.setBoxes(boxes[a], boxes[b])
	if cause := result.Report.Cause; cause == explain.Live {
		if isExplained, err := q.blameOneOf(boxes, b, a); isExplained || err != nil {
			return err
		}
	} else {
		q.note("the sides differ in their %s, so no rule of the game is at fault", cause)
	}
	q.takeMarks(result)
	switch {
	case !groups.IsTie():
	case hasWrite(boxes[b], result.Report, opts) && !hasWrite(boxes[a], result.Report, opts):
		q.note("only %s has that write, so it is the odd one", boxes[b].Path)
	default:
		q.note("no side has a majority, so the boxes alone do not show which is the odd one")
	}
	q.noteOnBox(boxes[b], result)
	return nil
}

// blameOneOf replays two boxes that differ, and answers with the first that the replay does not bear out.
func (q *inquiry) blameOneOf(boxes []*boxfile.File, suspects ...int) (isExplained bool, err error) {
	games := map[string]*game{}
	for n, i := range suspects {
		revision := q.boxes[i].build.Get(platform.Revision)
		if games[revision] == nil {
			if games[revision], err = q.gameFor(q.boxes[i]); games[revision] == nil {
				return false, err
			}
		}
		result, err := q.replay(games[revision], boxes[i])
		switch {
		case err != nil:
			q.note("the replay of %s gave %s", boxes[i].Path, message(err))
		case result.Report == nil:
			q.note("%s agrees with a replay here", boxes[i].Path)
		default:
			if result.Report.Cause == explain.Live {
				q.note("%s differs from both %s and the replay, so it is the odd one", boxes[i].Path, boxes[suspects[1-n]].Path)
			}
			q.explainReplay(games[revision], boxes[i], result)
			return true, nil
		}
	}
	return false, q.ctx.Err()
}

// hasWrite reports whether a box itself shows the write between ticks that a report is about.
func hasWrite(box *boxfile.File, report *explain.Report, opts boxcheck.Options) bool {
	if report == nil || !boxcheck.IsWrite(report.Step) {
		return false
	}
	own, err := boxcheck.Alone(box, opts)
	return err == nil && own.Report != nil && own.Report.Tick == report.Tick
}
