// Package fields compares states as lists of named values. Every check that
// names a field uses it.
//
// It builds on the mechanism text and answers in the types of package explain.
// It imports no tool or command line.
package fields

import (
	"cmp"
	"iter"

	"github.com/laige-go/laige/explain"
)

// A Field is one named value of a state. Neither string is ever empty.
type Field struct {
	Name, Value string
	Kind        Kind
}

// A Kind says what sort of value a field holds. Names come from users, so
// advice goes by the kind and never by the spelling.
type Kind uint8

// The kinds of field.
const (
	Unknown Kind = iota // A dump in text does not say.
	Exact               // It is calculated alike on every CPU, as an integer is.
	Float32
	Float64
	Draws   // It counts a generator's draws.
	Order   // It decides the order of later slots or loops.
	Input   // It is a part of a tick's input.
	Sharing // It is a slice of one length, which lies in another on only one side.
	Step    // It names a step that only one side runs.
)

// A List yields the fields of a state.
type List = iter.Seq[Field]

// Pairs returns a list in the form that the public API has.
func Pairs(list List) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for f := range list {
			if !yield(f.Name, f.Value) {
				return
			}
		}
	}
}

// Where returns the fields of a list whose names are kept.
func Where(list List, keep func(name string) bool) List {
	return func(yield func(Field) bool) {
		for f := range list {
			if keep(f.Name) && !yield(f) {
				return
			}
		}
	}
}

// Concat returns the fields of several lists, one after the other.
func Concat(lists ...List) List {
	return func(yield func(Field) bool) {
		for _, list := range lists {
			for f := range list {
				if !yield(f) {
					return
				}
			}
		}
	}
}

// Names returns the names in a list.
func Names(list List) iter.Seq[string] {
	return func(yield func(string) bool) {
		list(func(f Field) bool { return yield(f.Name) })
	}
}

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
// lists at most limit of its fields.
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
			return Single(cmp.Or(sa.Label, sb.Label), explain.Field{Name: "step", A: sa.Label, B: sb.Label}, Step, limit), nil
		}
		f, err := Diff(sa.Label, sa.Fields, sb.Fields, limit)
		if f.Count > 0 || err != nil {
			return f, err
		}
	}
}
