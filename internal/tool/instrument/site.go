// Package instrument puts probes into Go source, and describes where it put them.
//
// A probe is a statement beside the one that it watches, on the same line. It
// evaluates that statement's operands a second time, and only those without side
// effects. The statement itself is left as it was, so its meaning, its order of
// evaluation and its line all stay. For "u.HP -= hit" the result is roughly:
//
//	if f.On { f.Before(7, Values{u, u.HP, hit}) }; u.HP -= hit; if f.On { f.After(7, Values{u.HP}) }
package instrument

// A Site is a place with a probe.
type Site struct {
	Kind Kind
	File string
	Line int

	// Offset is the position in the file. Within one pass through a loop, the
	// sites of a function run in this order.
	Offset int

	// Function is the site of the function that has this one.
	Function *Site

	// Loops are the heads of the loops around the site, from the outermost in.
	// The head of a loop is a part of it.
	Loops []*Site

	// Reads and Writes are the operands. Those that are Seen have values in the
	// trace, in this order. A function reads its arguments and writes its results.
	Reads, Writes []Operand

	// Varies is set if the site asks for something that differs between runs, such
	// as the time or the order of a map.
	Varies bool

	// CallsUnprobed is set if the site may call code without probes. Draws and
	// ChangesWorld say if some of that is ours.
	CallsUnprobed, Draws, ChangesWorld bool
}

// IsHead reports whether the site starts each pass through a loop.
func (s *Site) IsHead() bool { return len(s.Loops) > 0 && s.Loops[len(s.Loops)-1] == s }

// A Kind is a sort of site.
type Kind uint8

// The kinds.
const (
	Function Kind = iota + 1
	Statement
	Return
	Condition // It writes its outcome.
	Choice    // It is a switch or a select, and writes the line of the case that it takes.
	Loop      // It is what a loop does before its first pass.
	Pass      // It is the top of a loop's body, and writes the variables of a range.
)

// An Operand is a variable, or a part of one, that a site reads or writes.
type Operand struct {
	Text string

	// Seen is set if the probe records the value. It cannot if that is large, or
	// if getting at it takes a call.
	Seen bool

	// Key stands for the memory: a variable, or a field or an element of any value
	// of a type. Whole stands for it as something with parts, and Within for what
	// it is a part of. Operands that have none of these in common rarely overlap.
	Key, Whole string
	Within     []string

	// Variable is the key of the variable that the operand starts from, if it does.
	// IsLocal is set if it lies within that, and that belongs to a function.
	Variable string
	IsLocal  bool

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
	Sites   []*Site
	numbers map[place]int
}

type place struct {
	file   string
	offset int
	kind   Kind
}

// add returns a site's number, and the site that has it.
func (t *Table) add(s *Site) (int, *Site) {
	if t.numbers == nil {
		t.numbers = map[place]int{}
	}
	key := place{s.File, s.Offset, s.Kind}
	if _, ok := t.numbers[key]; !ok {
		t.numbers[key] = len(t.Sites)
		t.Sites = append(t.Sites, s)
	}
	return t.numbers[key], t.Sites[t.numbers[key]]
}
