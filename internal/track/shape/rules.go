package shape

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/laige-go/laige/internal/track/linked"
)

// A Rule is one thing that a game has said about its types.
type Rule struct {
	Verb Verb

	// A rule has a type if its verb is SkipType, and otherwise a text.
	Text string
	Type reflect.Type
}

// A Verb is the name of the option of package sim that makes a rule.
type Verb string

// The verbs.
const (
	Skip        Verb = "Skip" // The text is Type.Field or package.Type.
	SkipType    Verb = "SkipType"
	SkipPackage Verb = "SkipPackage" // The text is an import path, perhaps with /... after it.
	Const       Verb = "Const"       // The text is Type.Field.
	TypeNames   Verb = "TypeNames"   // The text is a type's name in an image.
)

// String returns the rule as Go code.
func (r Rule) String() string {
	if r.Verb == SkipType {
		return fmt.Sprintf("sim.SkipType[%v]()", r.Type)
	}
	return fmt.Sprintf("sim.%s(%q)", r.Verb, r.Text)
}

// namesField reports whether the rule's text names a field, with its type's package or without.
func (r Rule) namesField(owner reflect.Type, field string) bool {
	return owner.Name() != "" && (r.Text == QualifiedName(owner)+"."+field || r.Text == BareName(owner)+"."+field)
}

// skipsType reports whether the rule leaves out a type by itself, whatever that holds.
func (r Rule) skipsType(t reflect.Type) bool {
	switch r.Verb {
	case SkipType:
		return t == r.Type
	case SkipPackage:
		parent, withChildren := strings.CutSuffix(r.Text, "/...")
		return t.PkgPath() != "" && (t.PkgPath() == parent || (withChildren && strings.HasPrefix(t.PkgPath(), parent+"/")))
	}
	return r.Verb == Skip && t.PkgPath() != "" && r.Text == QualifiedName(t)
}

// TypeRules returns the rules that leave out a type, or one that its pointers, slices, arrays and maps lead to.
func TypeRules(rules []Rule, t reflect.Type) (found []Rule) {
	// A type may lead back to itself, as "type List []List" does.
	seen := map[reflect.Type]bool{}
	for queue := []reflect.Type{t}; len(queue) > 0 && found == nil; queue = queue[1:] {
		t := queue[0]
		if seen[t] {
			continue
		}
		seen[t] = true
		for _, r := range rules {
			if r.skipsType(t) {
				found = append(found, r)
			}
		}
		if t.Kind() == reflect.Map {
			queue = append(queue, t.Key())
		}
		if refKind(t) != 0 || t.Kind() == reflect.Array {
			queue = append(queue, target(t))
		}
	}
	return found
}

// fieldRules returns the rules of a verb that name a field.
func fieldRules(rules []Rule, verb Verb, owner reflect.Type, field string) []Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool { return r.Verb != verb || !r.namesField(owner, field) })
}

// NamesType reports whether a rule leaves out whole types. A Skip of a field
// and one of a type look alike, so it looks for a type of that name.
func (r Rule) NamesType() bool {
	return r.Verb == SkipType || r.Verb == SkipPackage || (r.Verb == Skip && qualifiedNames()[r.Text])
}

var qualifiedNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, t := range linked.Types() {
		if t.PkgPath() != "" {
			names[QualifiedName(t)] = true
		}
	}
	return names
})
