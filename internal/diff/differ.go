// Package diff finds the fields in which two states differ, and the first step after which
// they do. Every check that names a field uses it.
package diff

import (
	"cmp"
	"iter"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/graph"
)

// How many differences a report lists.
const (
	DefaultEntries = 16
	MaxEntries     = 64
)

// Limit turns an Entries option, where 0 is the default and a negative number
// is none, into a limit.
func Limit(entries int) int { return min(max(cmp.Or(entries, DefaultEntries), 0), MaxEntries) }

// Options say how to compare. The zero value counts all differences, and lists none.
type Options struct {
	Scope canon.Scope

	// Limit is how many fields to list.
	Limit int

	// Matcher, if set, keeps the only fields that count.
	Matcher *fields.Matcher
}

// States compares two states, which may be of different schemas.
func (o Options) States(a, b *canon.State) (finding Finding, err error) {
	if o.Matcher != nil {
		return Lists(a.KeptUnlike(b, o.Matcher), b.KeptUnlike(a, o.Matcher), o.Limit)
	}
	finding = Finding{limit: o.Limit}
	if !a.HasSameEntityBytes(b, o.Scope) {
		finding, err = Lists(a.EntitiesUnlike(b, o.Scope), b.EntitiesUnlike(a, o.Scope), o.Limit)
	}
	if err != nil {
		return finding, err
	}
	tracked, err := Tracked(a, b, o.Limit)
	finding.extend(tracked)
	return finding, err
}

// Equal reports whether two states have the same fields.
func Equal(a, b *canon.State, scope canon.Scope) bool {
	if !a.HasSameTracked(b) {
		return false
	}
	finding, err := Options{Scope: scope}.States(a, b)
	return err == nil && finding.Count == 0
}

// Tracked compares the tracked values of two states.
func Tracked(a, b *canon.State, limit int) (Finding, error) {
	finding := Finding{limit: limit}
	if a.HasSameTracked(b) {
		return finding, nil
	}
	if err := a.TrackedDifferences(b, finding.append); err != nil || finding.Count > 0 {
		return finding, err
	}
	return Lists(a.TrackedFields, b.TrackedFields, limit)
}

// Graphs compares two graphs. It pairs their values first, so that one inserted
// element does not make all the later ones differ.
func Graphs(a, b *graph.Graph, limit int) (Finding, error) {
	finding := Finding{limit: limit}
	graph.Pair(a, b).Differences(finding.append)
	if finding.Count > 0 {
		return finding, nil
	}
	// Some differences, such as a type with two layouts, show only by name.
	return Lists(a.Fields, b.Fields, limit)
}

// Steps returns the difference of two sides that run different steps. An empty name stands for none.
func Steps(a, b string) fields.Pair {
	return fields.Pair{Path: fields.Named("step"), A: fields.Describe(a), B: fields.Describe(b), Role: fields.Step}
}

// Sections finds the first step after which two dumps of a tick differ.
func Sections(a, b iter.Seq[fields.Section], limit int) (step string, _ Finding, _ error) {
	nextA, stopA := iter.Pull(a)
	defer stopA()
	nextB, stopB := iter.Pull(b)
	defer stopB()
	for {
		sectionA, okA := nextA()
		sectionB, okB := nextB()
		if !okA && !okB {
			return "", Finding{}, nil
		}
		// A side that has run out of steps has an empty name.
		step = cmp.Or(sectionA.Step, sectionB.Step)
		if sectionA.Step != sectionB.Step {
			return step, Single(Steps(sectionA.Step, sectionB.Step), limit), nil
		}
		finding, err := Lists(sectionA.Fields, sectionB.Fields, limit)
		if finding.Count > 0 || err != nil {
			return step, finding, fault.At("step "+text.Quote(step), err)
		}
	}
}
