package boxcheck

import (
	"slices"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/fields"
)

// A box of a large state has only whole ticks. The other side, such as a replay, may
// have the steps. Those show which systems write the fields that differ.

// writers has the positions of some systems in the running order. Both are -1 if there are none.
type writers struct{ first, last int }

func (w *writers) add(position int) {
	if w.first < 0 {
		w.first = position
	}
	w.last = position
}

// A stepSearch is what side A shows of a tick whose step is not known.
type stepSearch struct {
	names []string
	// ofField has the writers of each differing field, and ofKind those of any field of its kind.
	ofField, ofKind []writers
}

// findWriters names the systems that write some fields in side A's tick, and in those before it that were not compared.
func (c *comparison) findWriters(a journal.Transition, found diff.Finding) {
	ticks, differing := []*journal.Tick{a.Tick}, found.Fields()
	for _, tick := range slices.Backward(c.blindTicks) {
		if tick.Number == a.State.Tick {
			tick.Undo(a.State, nil)
			ticks = slices.Insert(ticks, 0, tick)
		}
	}
	var filter fields.Filter
	for _, pair := range differing {
		filter.Only = append(filter.Only, pair.Path.String(), pair.Path.Kind())
	}
	none := slices.Repeat([]writers{{-1, -1}}, len(differing))
	search := &stepSearch{names: a.Tick.StepNames(a.State.Schema), ofField: none, ofKind: slices.Clone(none)}
	var names []string
	before, selection := a.State.Clone(), a.State.Schema.Select(fields.NewMatcher(filter))
	for _, tick := range ticks {
		steps := tick.StepNames(a.State.Schema)
		for step := range tick.Steps() {
			if tick.ApplyStep(a.State, step) != nil || len(differing) == 0 {
				return
			}
			if position := int(step.Label - journal.FirstSystem); position >= 0 && position < len(steps) {
				selection.Changes(before, a.State, func(change fields.Pair) {
					if name := text.Word(steps[position]); search.add(differing, change.Path, position) && !slices.Contains(names, name) {
						names = append(names, name)
					}
				})
			}
			before.CopyFrom(a.State)
		}
	}
	if len(names) > 0 {
		c.remark("on side a, these systems write the differing fields: %s", strings.Join(names, ", "))
	}
	if len(ticks) == 1 && !a.State.Schema.HasCells {
		c.stepSearch = search
	}
}

// add notes that a system has changed a field, and reports whether that is one of those that differ.
func (s *stepSearch) add(differing []fields.Pair, changed fields.Path, position int) (differs bool) {
	kind := changed.Kind()
	for i, pair := range differing {
		if pair.Path.String() == changed.String() {
			s.ofField[i].add(position)
			differs = true
		}
		if pair.Path.Kind() == kind {
			s.ofKind[i].add(position)
		}
	}
	return differs
}

// guilty returns the position of the only system at which the sides can have parted, or -1. The argument
// drawsPart is the first system in which their draws differ, or -1. It takes for granted that each side
// writes a kind of field in the same systems.
func (s *stepSearch) guilty(drawsPart int) int {
	earliest, latest := len(s.names), len(s.names)
	for i, w := range s.ofField {
		if w.first < 0 {
			w = s.ofKind[i]
		}
		if w.first < 0 && drawsPart < 0 {
			return -1
		}
		if w.first >= 0 {
			earliest, latest = min(earliest, s.ofKind[i].first), min(latest, s.ofKind[i].last)
		}
	}
	switch {
	case drawsPart >= 0 && drawsPart <= latest:
		return drawsPart
	case earliest == latest && earliest < len(s.names):
		return earliest
	}
	return -1
}

// recoverStep gives a report on a whole tick its step, if the writers and the marks leave only one.
func (c *comparison) recoverStep() {
	report, search := c.result.Report, c.stepSearch
	if search == nil || report == nil || report.Step != explain.StepWholeTick || report.Tick != c.result.Last {
		return
	}
	drawsPart := c.firstStepOfOtherDraws(len(search.names))
	position := search.guilty(drawsPart)
	if position < 0 {
		return
	}
	report.Step, c.result.IsStepInferred = search.names[position], true
	if position == drawsPart {
		c.remark("the box has whole ticks, so the fields are as at the end of the tick; the step is the first in which the sides' draws differ")
	} else {
		c.remark("the box has whole ticks, so the fields are as at the end of the tick; the step is inferred from which systems write them on side a")
	}
}
