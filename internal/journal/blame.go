package journal

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"iter"
	"slices"
	"strconv"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/canon"
	"github.com/laige-go/laige/internal/fields"
	"github.com/laige-go/laige/internal/pattern"
)

// A Run is one run of a tick, with the state that it began from. Comparing or
// listing it moves that state forward.
type Run struct {
	State *canon.State
	Tick  *Tick
}

// A Difference is the first step after which two runs differ. Its Count is 0
// if they never do.
type Difference struct {
	fields.Finding

	// Tick is that of the step. What is written after tick 40 belongs to tick 40.
	Tick uint64
}

// A Comparison says how to compare two runs.
type Comparison struct {
	Scope canon.Scope

	// Limit is how many fields to list.
	Limit int

	// Input makes different input a difference, at the step "start".
	Input bool

	// Matcher, if set, keeps the only fields that count.
	Matcher *pattern.Matcher
}

// Compare compares two states, in the name of a step.
func (c Comparison) Compare(step string, a, b *canon.State) (fields.Finding, error) {
	if c.Matcher != nil {
		return canon.CompareKept(step, a, b, c.Matcher, c.Limit)
	}
	return canon.Compare(step, a, b, c.Scope, c.Limit)
}

// Blame finds the first step after which two runs of a tick differ. It is the
// one place where a step is named.
func (c Comparison) Blame(a, b Run) (Difference, error) {
	sides := [2]*cursor{newCursor(a), newCursor(b)}
	d, err := c.beforeInput(sides)
	if err != nil || d.Count > 0 || !a.Tick.Ran || !b.Tick.Ran {
		return d, err
	}
	d.Tick = a.Tick.Number
	if c.Input && !bytes.Equal(a.Tick.Input, b.Tick.Input) {
		d.Finding, err = fields.Diff(explain.StepStart, inputFields(a.Tick.Input), inputFields(b.Tick.Input), c.Limit)
		return d, err
	}
	for _, stop := range stops(sides) {
		changedA, errA := sides[0].advanceTo(stop.labels[0])
		changedB, errB := sides[1].advanceTo(stop.labels[1])
		if err := cmp.Or(errA, errB); err != nil {
			return d, err
		}
		if !changedA && !changedB {
			continue
		}
		d.Finding, err = c.Compare(stop.name, a.State, b.State)
		if err != nil || d.Count > 0 {
			return d, err
		}
	}
	if (a.Tick.Failure == "") != (b.Tick.Failure == "") {
		failure := explain.Field{Name: "failure", A: a.Tick.Failure, B: b.Tick.Failure}
		d.Finding = fields.Single(explain.StepWholeTick, failure, fields.Exact, c.Limit)
	}
	return d, nil
}

// beforeInput compares what was written since the last tick. Two sides may
// make the same writes in different portions, so only the outcome counts.
func (c Comparison) beforeInput(sides [2]*cursor) (Difference, error) {
	d := Difference{Tick: sides[0].Tick.Number - 1}
	name := explain.StepBetweenTicks
	if sides[0].has(afterRestore) != sides[1].has(afterRestore) {
		name = explain.StepAfterRestore
	}
	_, errA := sides[0].advanceTo(afterRestore)
	_, errB := sides[1].advanceTo(afterRestore)
	err := cmp.Or(errA, errB)
	if err == nil {
		d.Finding, err = c.Compare(name, sides[0].State, sides[1].State)
	}
	return d, err
}

// A cursor is a place in a run.
type cursor struct {
	Run
	left []step
}

func newCursor(r Run) *cursor { return &cursor{Run: r, left: slices.Collect(r.Tick.all())} }

func (c *cursor) has(l label) bool {
	return slices.ContainsFunc(c.left, func(st step) bool { return st.label == l })
}

// advanceTo applies the steps up to a label, and reports whether there were
// any. A file is checked only at the ends of its ticks, so this checks the rest.
func (c *cursor) advanceTo(last label) (changed bool, err error) {
	for len(c.left) > 0 && c.left[0].label <= last {
		mustApply(c.State, c.left[0], forward)
		c.left = c.left[1:]
		changed = true
	}
	if changed {
		err = impossible(c.Tick.Number, c.State.CheckStructure())
	}
	return changed, err
}

// A stop is a moment in a tick at which to compare: the end of the named step,
// where each side has come as far as its label.
type stop struct {
	name   string
	labels [2]label
}

// stops lines up the steps of two runs by name. Two builds may have different
// systems, and one that only one side has gets a stop of its own.
func stops(sides [2]*cursor) []stop {
	const end = firstSystem + canon.MaxSystems
	if sides[0].has(wholeTick) || sides[1].has(wholeTick) {
		return []stop{{explain.StepWholeTick, [2]label{end, end}}}
	}
	a, b := sides[0].State.Schema.RunningOrder(), sides[1].State.Schema.RunningOrder()
	var all []stop
	reached := [2]label{wholeTick, wholeTick}
	for len(a) > 0 || len(b) > 0 {
		same := len(a) > 0 && len(b) > 0 && a[0] == b[0]
		onlyB := len(a) == 0 || len(b) > 0 && !slices.Contains(a, b[0])
		var name string
		if same || !onlyB {
			name, a = a[0], a[1:]
			reached[0]++
		}
		if same || onlyB {
			name, b = b[0], b[1:]
			reached[1]++
		}
		all = append(all, stop{name, reached})
	}
	// What is left is the Check hook.
	return append(all, stop{explain.StepBetweenTicks, [2]label{end, end}})
}

// Sections yields the tick as version 1 of the step protocol prints it: the
// input, and then the whole state after each system.
func (r Run) Sections() iter.Seq[fields.Section] {
	return func(yield func(fields.Section) bool) {
		if !yield(fields.Section{Label: explain.StepStart, Fields: inputFields(r.Tick.Input)}) {
			return
		}
		c := newCursor(r)
		for i, name := range r.State.Schema.RunningOrder() {
			c.advanceTo(firstSystem + label(i)) // This process recorded it, so it is sound.
			if !yield(fields.Section{Label: name, Fields: r.State.Fields()}) {
				return
			}
		}
	}
}

// inputFields splits a long input, to keep lines short.
func inputFields(input []byte) fields.List {
	const chunk = 32
	return func(yield func(fields.Field) bool) {
		for offset := 0; offset == 0 || offset < len(input); offset += chunk {
			name := "input"
			if offset > 0 {
				name += "+" + strconv.Itoa(offset)
			}
			value := cmp.Or(hex.EncodeToString(input[offset:min(offset+chunk, len(input))]), "empty")
			if !yield(fields.Field{Name: name, Value: value, Kind: fields.Input}) {
				return
			}
		}
	}
}
