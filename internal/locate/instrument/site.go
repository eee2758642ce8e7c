// Package instrument puts probes into Go source, and describes where it put them.
//
// A probe wraps an expression, and gives back what it is given. All edits stay on their line,
// so the lines of a probed program are those of its source. "u.HP -= rules.Hit" becomes roughly:
//
//	(*probe.To(7, &u.HP)) -= (*probe.Load(frame, 8, &rules.Hit))
//
// A load wraps the address and not the value, because Go reads a variable only after the
// calls in its expression. A probe that read it earlier could change the game.
package instrument

import (
	"slices"

	"github.com/laige-go/laige/internal/check/vetrules"
)

// A Site is a place with a probe.
type Site struct {
	Kind Kind
	File string

	// Line is where it starts, and LastLine where it ends.
	Line, LastLine int

	// Text is the expression, or a part of it.
	Text string

	// Function is the number of the site of the function that has this one.
	Function int

	// Hazard is set for a call or a variable of the standard library that can vary.
	Hazard vetrules.Kind

	// IsOutside is set for a call that asks for a file or a flag. Library is the package of what a call without probes runs.
	IsOutside bool
	Library   string

	// Memory has a word for each sort of memory that a load or a store may touch. Two that share none do not overlap, as a rule.
	Memory []string

	// Updates is set for a store whose new value depends on the old.
	Updates bool

	// Field is the name of the field that is loaded. Fields has the line at which a literal sets each.
	Field  string
	Fields map[string]int

	// Variable is the key of the package variable that a load starts from, if it does.
	Variable string

	// Alias is the line that declares the local variable through which a call draws from a generator, or goes through a map. It is 0 for none.
	Alias int

	// IsComparison is set for what the comparison that is given to a sort returns.
	IsComparison bool
}

// A Kind is a sort of site.
type Kind uint8

// The kinds.
const (
	Function Kind = iota + 1
	Loop
	Load
	Condition
	Value    // It is what is assigned or returned.
	Result   // It is what code without probes returns, or what a channel gives.
	Choice   // It is the case that a select takes.
	Argument // It is what a callback is given.
	Order    // It is the order of a map.
	Store
	Literal // It makes an object.
	Hand    // It gives memory to code without probes.
	Spawn
)

// Stores reports whether the site may change memory.
func (s *Site) Stores() bool { return s.Kind == Store || s.Kind == Literal || s.Kind == Hand }

// MayOverlap reports whether two sites may touch the same memory.
func (s *Site) MayOverlap(other *Site) bool {
	return slices.ContainsFunc(s.Memory, func(word string) bool { return slices.Contains(other.Memory, word) })
}

// A Table numbers the sites of a program, from 1. Several builds may share one, and a site
// that they have in common then has one number. The zero value is empty.
type Table struct {
	Sites []*Site

	// Variables has the declaration of each package variable whose first value is no constant, by its key.
	Variables map[string]*Site

	numbers map[place]int
}

type place struct {
	file       string
	start, end int
	kind       Kind
}

// add returns the number of the site at a place, and the site. That is a new one the first time.
func (t *Table) add(at place) (number int, site *Site, isNew bool) {
	if t.numbers == nil {
		t.numbers, t.Variables, t.Sites = map[place]int{}, map[string]*Site{}, []*Site{{}}
	}
	number, isKnown := t.numbers[at]
	if !isKnown {
		number = len(t.Sites)
		t.numbers[at] = number
		t.Sites = append(t.Sites, &Site{Kind: at.kind, File: at.file})
	}
	return number, t.Sites[number], !isKnown
}
