package journal

import (
	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/canon"
	"github.com/laige-go/laige/internal/pattern"
)

// A Moment is the end of a step. What is written after tick 40 belongs to tick 40.
type Moment struct {
	Tick uint64
	Step string
}

// A Follower turns the ticks of a journal into the changes of some fields.
type Follower struct {
	selection *canon.Selection

	// before is a step behind now while that step is looked at, and otherwise equal to it.
	before, now *canon.State
	systems     []string
}

// NewFollower starts from a copy of a state.
func NewFollower(start *canon.State, selection *canon.Selection) *Follower {
	return &Follower{selection, start.Clone(), start.Clone(), start.Schema.RunningOrder()}
}

// Follow moves over the next tick, and calls visit for each change in the order of the steps.
func (f *Follower) Follow(t *Tick, visit func(Moment, canon.Change)) error {
	for st := range t.all() {
		mustApply(f.now, st, forward)
		// A file is checked only at the ends of its ticks.
		if t.fromFile {
			if err := impossible(t.Number, f.now.CheckStructure()); err != nil {
				return err
			}
		}
		moment := f.momentOf(t, st.label)
		f.selection.Changes(f.before, f.now, func(c canon.Change) { visit(moment, c) })
		mustApply(f.before, st, forward)
	}
	return nil
}

func (f *Follower) momentOf(t *Tick, l label) Moment {
	switch position := int(l - firstSystem); {
	case l == betweenTicks:
		return Moment{t.Number - 1, explain.StepBetweenTicks}
	case l == afterRestore:
		return Moment{t.Number - 1, explain.StepAfterRestore}
	case l == wholeTick:
		return Moment{t.Number, explain.StepWholeTick}
	case position < len(f.systems):
		return Moment{t.Number, f.systems[position]}
	}
	// This is the Check hook.
	return Moment{t.Number, explain.StepBetweenTicks}
}

// A KeptSum is a checksum of the names and printed values of some fields, and so
// owes nothing to their layout. It is a sum, which only the changes have to touch.
type KeptSum struct {
	selection *canon.Selection
	last      *canon.State
	sum       uint64
}

// NewKeptSum returns the sum of the fields that a matcher keeps.
func NewKeptSum(schema *canon.Schema, m *pattern.Matcher) *KeptSum {
	return &KeptSum{selection: schema.Select(m)}
}

// Of returns the sum for a state.
func (k *KeptSum) Of(s *canon.State) uint64 {
	hash := func(name, value string) uint64 {
		if value == "" {
			return 0
		}
		return xxh3.HashStringSeed(value, xxh3.HashString(name))
	}
	k.selection.Changes(k.last, s, func(c canon.Change) { k.sum += hash(c.Name, c.New) - hash(c.Name, c.Old) })
	if k.last == nil {
		k.last = &canon.State{Schema: s.Schema, Regions: make([][]byte, len(s.Regions))}
	}
	for i, kept := range k.selection.Regions() {
		if kept {
			k.last.Regions[i] = append(k.last.Regions[i][:0], s.Regions[i]...)
		}
	}
	return k.sum
}
