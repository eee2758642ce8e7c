// Package fields shows a state as a list of typed values, each at a path. They
// stay typed until a report prints them, so nothing has to parse them back.
package fields

import "iter"

// A Field is one value of a state.
type Field struct {
	Path  Path
	Value Value
	Role  Role
}

// A Pair is one field in two states: one from each side, or an earlier and a
// later one. The value is zero in a state that lacks the field.
type Pair struct {
	Path Path
	A, B Value
	Role Role
}

// A Role says what a field means, if it is more than a value of the game's. Names
// come from users, so advice goes by the role and never by the spelling.
type Role uint8

// The roles.
const (
	Plain   Role = iota
	Draws        // It counts a generator's draws.
	Order        // It decides the order of later slots or loops.
	Input        // It is a part of a tick's input.
	Sharing      // It is a slice that lies in another's memory on only one side.
	Step         // It names a step that only one side runs.
	Moved        // It is an object that has changed places with others in its list.
)

// A List yields the fields of a state.
type List = iter.Seq[Field]

// A Section is the state after one step of a tick.
type Section struct {
	Step   string
	Fields List
}

// Printed returns the names and values of a list as text.
func Printed(list List) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		list(func(f Field) bool { return yield(f.Path.String(), f.Value.String()) })
	}
}

// Where returns the fields of a list whose paths are kept.
func Where(list List, keep func(Path) bool) List {
	return func(yield func(Field) bool) {
		list(func(f Field) bool { return !keep(f.Path) || yield(f) })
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

// Changes calls visit for each field that differs between two lists. It holds all
// of the first list in memory.
func Changes(a, b List, visit func(Pair)) {
	var inA []Field
	unmatched := map[string]int{}
	for f := range a {
		unmatched[f.Path.name] = len(inA)
		inA = append(inA, f)
	}
	for f := range b {
		pair := Pair{Path: f.Path, B: f.Value, Role: f.Role}
		if i, ok := unmatched[f.Path.name]; ok {
			pair.A = inA[i].Value
			delete(unmatched, f.Path.name)
		}
		if !pair.A.Equal(pair.B) {
			visit(pair)
		}
	}
	for _, f := range inA {
		if _, ok := unmatched[f.Path.name]; ok {
			visit(Pair{Path: f.Path, A: f.Value, Role: f.Role})
		}
	}
}
