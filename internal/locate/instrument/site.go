// Package instrument puts probes into Go source, and describes where it put them.
//
// A probe is a statement beside the one that it watches, on the same line. It
// evaluates that statement's operands a second time, and only those without side
// effects. The statement itself is left as it was, so its meaning, its order of
// evaluation and its line all stay. For "u.HP -= hit" the result is roughly:
//
//	if f.On { f.Before(7, Values{u, u.HP, hit}) }; u.HP -= hit; if f.On { f.After(7, Values{u.HP}) }
package instrument

import "slices"

// A Site is a place with a probe.
type Site struct {
	Kind Kind
	File string
	Line int

	// Text is the source from the site to the end of its line.
	Text string

	// Offset is the position in the file. Within one pass through a loop, the
	// sites of a function run in this order.
	Offset int

	// Function is the site of the function that has this one.
	Function *Site

	// Loops are the heads of the loops around the site, from the outermost in.
	// The head of a loop is a part of it.
	Loops []*Site

	// Guards are the conditions and choices around the site, in its function. Exits is
	// set for one that has a return, a break or a continue under it.
	Guards []*Site
	Exits  bool

	// Cases has the line of each case of a choice, by the number that the trace has for it.
	Cases map[uint32]int

	// Name is that of a function, as Calls has it. Role says whether the engine runs it.
	Name string
	Role Role

	// MayLoad is set for a function with the signature of Hooks.Load.
	MayLoad bool

	// Calls names the functions that the site calls, and Mentions those that it takes as
	// values. A method of an interface is a dot and its name.
	Calls, Mentions []string

	// Inits has the holders of the fields that its composite literals fill.
	Inits []string

	// Reads and Writes are the operands. Those that are Seen have values in the
	// trace, in this order. A function reads its arguments and writes its results.
	Reads, Writes []Operand

	// Varies is set if the site asks for something that differs between runs, such
	// as the time or the order of a map.
	Varies bool

	// IsSorted is set if the site goes through a map only to gather what is then sorted.
	IsSorted bool

	// Spawns is set if the site starts a goroutine, and ReadsOutside if it reads a file or a flag.
	Spawns, ReadsOutside bool

	// CallsUnprobed is set if the site may call code without probes. Draws and
	// ChangesWorld say if some of that is ours.
	CallsUnprobed, Draws, ChangesWorld bool

	// CallsDependency is set if some of that code may be another module's.
	CallsDependency bool
}

// A Role says what a function is to the engine, as far as its signature tells.
type Role uint8

// The roles.
const (
	System Role = iota + 1
	Setup
	Bot
)

// A Variable is one that a package declares.
type Variable struct {
	// Site stands for its declaration, and has no probe.
	*Site

	// IsComputed is set if its first value takes a call or another variable.
	IsComputed bool
}

// IsHead reports whether the site starts each pass through a loop.
func (s *Site) IsHead() bool { return len(s.Loops) > 0 && s.Loops[len(s.Loops)-1] == s }

// MayChangeShared reports whether the site may change something that outlives its function. A run can log such a site.
func (s *Site) MayChangeShared() bool {
	isShared := func(o Operand) bool { return !o.IsLocal || o.IsOuter }
	return s.Spawns || len(s.Inits) > 0 || slices.ContainsFunc(s.Writes, isShared) ||
		slices.ContainsFunc(s.Reads, func(o Operand) bool { return o.Handed && isShared(o) })
}

// A Kind is a sort of site.
type Kind uint8

// The kinds.
const (
	Function Kind = iota + 1
	Statement
	Return
	Condition // It writes its outcome.
	Choice    // It is a switch or a select, and writes a number for the case that it takes.
	Loop      // It is what a loop does before its first pass.
	Pass      // It is the top of a loop's body, and writes the variables of a range.
)

// An Operand is a variable, or a part of one, that a site reads or writes.
type Operand struct {
	Text string

	// Seen is set if the probe records the value. It cannot if that is large, or
	// if getting at it takes a call.
	Seen bool

	// IsPlain is set if the value leads to no other memory, so that to see it is to see all of it.
	IsPlain bool

	// Key stands for the memory: a variable, or a field or an element of any value
	// of a type. Whole stands for it as something with parts, and Within for what
	// it is a part of. Operands that have none of these in common rarely overlap.
	Key, Whole string
	Within     []string

	// Variable is the key of the variable that the operand starts from, if it does.
	// IsLocal is set if it lies within that, and that belongs to a function.
	Variable string
	IsLocal  bool

	// Holder is the key of the innermost field on the way to the operand, or else of its
	// variable. Fields has the fields on that way, as Type.Field, from the outermost in.
	Holder string
	Fields []string

	// IsOuter is set if its variable outlives the function, as one of a package or
	// one that is captured does. IsHandle is set if that variable only leads elsewhere.
	IsOuter, IsHandle bool

	// IsEngines is set for a part of one of the engine's own types.
	IsEngines bool

	// Names are those under which a report could list what is written.
	Names []string

	// Selectors are the site's reads that decide which memory this is, by index:
	// a pointer, or an index.
	Selectors []int

	// Passed is set for a read that only goes to a function with probes, and Handed
	// for one that is itself an argument of a function that may have none.
	Passed, Handed bool
}

// A Table numbers the sites of a program. Several builds may share one, and a site
// that they have in common then has one number.
type Table struct {
	Sites []*Site

	// Variables has those of the packages, and Tracked marks those that are given to sim.Track, by their keys.
	Variables map[string]Variable
	Tracked   map[string]bool

	numbers map[place]int
}

type place struct {
	file   string
	offset int
	kind   Kind
}

// add returns a site's number, and the site that has it.
func (t *Table) add(s *Site) (int, *Site) {
	key := place{s.File, s.Offset, s.Kind}
	if _, ok := t.numbers[key]; !ok {
		t.numbers[key] = len(t.Sites)
		t.Sites = append(t.Sites, s)
	}
	return t.numbers[key], t.Sites[t.numbers[key]]
}
