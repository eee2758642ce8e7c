package track

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/track/linked"
)

// This file says what a tracker does not cover, so that no report passes for more than it is.

// Undeclared names the types that interfaces have held since the start, and that
// a new process would not know.
func (t *Tracker) Undeclared() (names []string) {
	for goType, s := range t.scanner.boxed {
		if t.atStart[goType] == nil && !slices.Contains(builtins, goType) {
			names = append(names, s.image.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Rules returns those that the tracker was made with.
func (t *Tracker) Rules() []Rule { return t.rules }

// UnusedRules returns the rules that have applied to nothing so far, as Go code.
func (t *Tracker) UnusedRules() (unused []string) {
	for _, r := range t.rules {
		if (r.Verb == TypeNames && typesByName()[r.Text] == nil) || (r.Verb != TypeNames && !t.scanner.known.uses(r)) {
			unused = append(unused, r.String())
		}
	}
	return unused
}

// LeftOut says in words what rules and tags have left out so far, or returns "".
func (t *Tracker) LeftOut() string {
	var fields, types int
	for s := range t.scanner.known {
		fields += s.skippedFields
		if s.skipped {
			types++
		}
	}
	var parts []string
	if fields > 0 {
		parts = append(parts, text.Plural(fields, "skipped field"))
	}
	if types > 0 {
		parts = append(parts, text.Plural(types, "skipped type")+" in interfaces")
	}
	if size := t.ConstSize(); size > 0 {
		parts = append(parts, "any change to "+text.Plural(size, "constant byte"))
	}
	return strings.Join(parts, ", ")
}

// SkippedCallbacks names the fields that rules leave out, and that hold functions.
func (t *Tracker) SkippedCallbacks() (names []string) {
	for s := range t.scanner.known {
		names = append(names, s.skippedCallbacks...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// holdsFunction reports whether a type is a function, or has one within so many levels of lists and structs.
func holdsFunction(t reflect.Type, levels int) bool {
	switch kind := t.Kind(); {
	case kind == reflect.Func || levels == 0:
		return kind == reflect.Func
	case kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		return holdsFunction(t.Elem(), levels-1)
	case kind == reflect.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return holdsFunction(f.Type, levels-1) })
	}
	return false
}

// typesByName has the types of this program, by their names in an image.
var typesByName = sync.OnceValue(func() map[string][]reflect.Type {
	byName := map[string][]reflect.Type{}
	for _, t := range linked.Types() {
		byName[typeName(t)] = append(byName[typeName(t)], t)
	}
	return byName
})
