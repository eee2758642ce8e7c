package source

import (
	"cmp"
	"io"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
)

// This file follows some fields through a match.

// A Watch is a source, and what to look at in it.
type Watch struct {
	Source  Source
	Matcher *fields.Matcher

	// From and To are the first and the last tick to go through. What was written
	// just before the first comes with it.
	From, To uint64

	// OnStart is given the state before those ticks, OnTick each tick, and OnChange
	// each change. Only the last must be set.
	OnStart  func(*canon.State)
	OnTick   func(*journal.Tick) (more bool)
	OnChange func(Moment, fields.Pair)
}

// Run goes through the ticks, which ends the source but does not close it.
func (w Watch) Run() error {
	if err := w.Source.SkipTo(max(w.From, 1) - 1); err != nil {
		return err
	}
	start := w.Source.State()
	selection := start.Schema.Select(w.Matcher)
	f := follower{Watch: w, selection: selection, before: start.Clone(), now: start.Clone()}
	// This tells the matcher of the fields that never change.
	selection.Changes(nil, start, func(fields.Pair) {})
	if w.OnStart != nil {
		w.OnStart(start)
	}
	w.Source.Narrow(selection.Regions)
	for last := start.Tick; last < w.To; last++ {
		tick, err := w.Source.Next()
		if err == io.EOF {
			break
		}
		if err == nil {
			err = f.follow(tick)
		}
		if err != nil || (w.OnTick != nil && !w.OnTick(tick)) {
			return err
		}
	}
	// What is written after the last tick comes with the next.
	pending, err := w.Source.Pending()
	if err == nil {
		err = f.follow(pending.Tick)
	}
	return cmp.Or(err, w.Source.Err())
}

// A follower turns ticks into the changes of some fields.
type follower struct {
	Watch
	selection *canon.Selection

	// before is a step behind now while that step is looked at, and otherwise equal to it.
	before, now *canon.State
}

func (f *follower) follow(t *journal.Tick) error {
	for step := range t.Steps() {
		moment := f.momentOf(t, step.Label)
		if moment.Tick > f.To {
			break
		}
		if err := t.ApplyStep(f.now, step); err != nil {
			return err
		}
		f.selection.Changes(f.before, f.now, func(change fields.Pair) { f.OnChange(moment, change) })
		step.Apply(f.before)
	}
	return nil
}

// A Moment is the end of a step. What is written after tick 40 belongs to tick 40.
type Moment struct {
	Tick uint64
	Step string

	// Repeat counts the earlier steps of that name in the tick.
	Repeat int
}

func (f *follower) momentOf(t *journal.Tick, l journal.Label) Moment {
	names := t.StepNames(f.now.Schema)
	switch position := int(l - journal.FirstSystem); {
	case l == journal.BetweenTicks:
		return Moment{Tick: t.Number - 1, Step: explain.StepBetweenTicks}
	case l == journal.AfterRestore:
		return Moment{Tick: t.Number - 1, Step: explain.StepAfterRestore}
	case l == journal.WholeTick:
		return Moment{Tick: t.Number, Step: explain.StepWholeTick}
	case position < len(names):
		return Moment{Tick: t.Number, Step: names[position], Repeat: journal.Repeats(names, position)}
	}
	// This is the Check hook.
	return Moment{Tick: t.Number, Step: explain.StepBetweenTicks}
}
