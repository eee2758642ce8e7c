// Package fields compares states as lists of named values. The diff of two
// logs, the sync test and laige-detcheck --explain all use it.
//
// It builds on the mechanism text and answers in the types of package explain.
// It imports no tool or command line.
package fields

import (
	"cmp"
	"iter"

	"github.com/laige-go/laige/explain"
)

// A List yields names and values, which are never empty.
type List = iter.Seq2[string, string]

// A Section is the state after one step of a tick.
type Section struct {
	Label  string
	Fields List
}

// How many differences a report lists.
const (
	DefaultEntries = 16
	MaxEntries     = 64
)

// Limit turns an Entries option, where 0 is the default and a negative number
// is none, into a limit.
func Limit(entries int) int { return min(max(cmp.Or(entries, DefaultEntries), 0), MaxEntries) }

// Explain finds the first step after which two runs of a tick differ, and
// lists at most limit of its fields. The caller fills in the tick, and the
// cause through [Finding.Report].
func Explain(a, b iter.Seq[Section], limit int) (Finding, error) {
	nextA, stopA := iter.Pull(a)
	defer stopA()
	nextB, stopB := iter.Pull(b)
	defer stopB()
	for {
		sa, okA := nextA()
		sb, okB := nextB()
		if !okA && !okB {
			return Finding{}, nil
		}
		// A side that has run out of steps has an empty label.
		if sa.Label != sb.Label {
			f := Finding{step: cmp.Or(sa.Label, sb.Label), limit: limit, clues: clues{otherSteps: true}}
			f.add(explain.Field{Name: "step", A: sa.Label, B: sb.Label}, 0)
			return f, nil
		}
		f, err := Diff(sa.Label, sa.Fields, sb.Fields, limit)
		if f.count > 0 || err != nil {
			return f, err
		}
	}
}
