package watchpoint

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/text"
)

// A parting is where the sides' writes to one field first differ. It has an index into
// each side's writes, or none for a side that has no such write.
type parting [2]int

const none = -1

// when tells which of two partings came first. Until then, both sides have made the same writes.
func (p parting) when() int {
	if p[0] == none || p[1] == none {
		return max(p[0], p[1])
	}
	return min(p[0], p[1])
}

// findParting compares the writes to one field by their values first. Stacks count only if
// one side has made more writes, because a counter takes the same values whoever adds to it.
func findParting(writes [2][]write, name string, sameStack func(a, b write) bool) (parting, bool) {
	var own [2][]int
	for side := range own {
		for i, w := range writes[side] {
			if w.spot.Name() == name {
				own[side] = append(own[side], i)
			}
		}
	}
	for n := range min(len(own[0]), len(own[1])) {
		p := parting{own[0][n], own[1][n]}
		a, b := writes[0][p[0]], writes[1][p[1]]
		if len(own[0]) != len(own[1]) && !sameStack(a, b) {
			// The side that soon makes the other's write has made an extra one first.
			lagA := slices.IndexFunc(own[0][n:], func(i int) bool { return sameStack(writes[0][i], b) })
			lagB := slices.IndexFunc(own[1][n:], func(i int) bool { return sameStack(a, writes[1][i]) })
			switch {
			case lagA == none && lagB == none:
			case lagB == none || (lagA != none && (lagA < lagB || (lagA == lagB && len(own[0]) > len(own[1])))):
				p[1] = none
			default:
				p[0] = none
			}
			return p, true
		}
		if a.new != b.new {
			return p, true
		}
	}
	switch {
	case len(own[0]) > len(own[1]):
		return parting{own[0][len(own[1])], none}, true
	case len(own[1]) > len(own[0]):
		return parting{none, own[1][len(own[0])]}, true
	}
	return parting{}, false
}

// sameStack goes by lines within one program. Two builds differ in their tail calls and
// in the lines that they give, so there it goes by the innermost functions.
func (s *search) sameStack(a, b write) bool {
	if s.sides[0].Path == s.sides[1].Path {
		return slices.Equal(a.frames, b.frames)
	}
	depth := min(2, len(a.frames), len(b.frames))
	return slices.EqualFunc(a.frames[:depth], b.frames[:depth], func(a, b frame) bool { return a.function == b.function })
}

// blameFirstDifference sets the lines if the two sides' writes differ.
func (s *search) blameFirstDifference() bool {
	writes := [2][]write{s.sides[0].writes, s.sides[1].writes}
	var partings []parting
	for _, field := range slices.Concat(s.sides[0].spots, s.sides[1].spots) {
		if p, ok := findParting(writes, field.Name(), s.sameStack); ok {
			partings = append(partings, p)
		}
	}
	if len(partings) == 0 {
		return false
	}
	switch p := slices.MinFunc(partings, func(a, b parting) int { return cmp.Compare(a.when(), b.when()) }); {
	case p[0] == none:
		s.blameExtraWrite(s.sides[1], writes[1][p[1]], writes[0])
	case p[1] == none:
		s.blameExtraWrite(s.sides[0], writes[0][p[0]], writes[1])
	default:
		s.blameValues(writes[0][p[0]], writes[1][p[1]])
	}
	return true
}

// generator matches the usual names for the state of a random number generator.
var generator = regexp.MustCompile(`(?i)rand|rng|rnd|seed`)

func (s *search) blameExtraWrite(side *side, w write, others []write) {
	name := text.Term(w.spot.Name())
	s.Cause = fmt.Sprintf("Side %s changes %s where the other does not. Look at what decides whether the lines below run, and what they store.", side.name, name)
	line := side.lineOf(w, fmt.Sprintf("only side %s changes %s here at this point", side.name, name))
	if w.spot.role != born && w.old != "" {
		line.Meaning += ", from " + w.old
	}
	// A line that both sides run, such as that of a generator, is less to blame than its caller.
	isShared := slices.ContainsFunc(others, func(other write) bool { return other.frames[0].function == w.frames[0].function })
	if isShared || generator.MatchString(w.spot.Name()) {
		s.Add(callersOf(w, 1)...)
	}
	s.Add(line)
	s.Add(callersOf(w, len(w.frames))...)
	s.Debug = side.stopAt(s.from, w)
}

// blameValues leaves the report's advice, which knows what differs between the builds.
func (s *search) blameValues(a, b write) {
	name := text.Term(a.spot.Name())
	lineA, lineB := s.sides[0].lineOf(a, "side a writes "+name+" here"), s.sides[1].lineOf(b, "side b writes "+name+" here")
	if lineA.File == lineB.File && lineA.Line == lineB.Line {
		lineB.A, lineB.Meaning = a.new, "both sides write "+name+" here, with different values"
		if !s.sameStack(a, b) {
			lineB.Meaning = "both sides write " + name + " here, but from different callers"
		}
		// A watchpoint does not show when an object came to its memory.
		if a.spot.role == born {
			lineB.Meaning = "this is the last write to the memory of " + name + " on both sides; the object is new, so if this wrote an earlier owner, the field is uninitialised"
		}
		s.Lines = []proof.Line{lineB}
	} else {
		s.Lines = []proof.Line{lineB, lineA}
	}
	s.Add(callersOf(b, 2)...)
	s.Add(callersOf(a, 2)...)
	s.Debug = s.sides[1].stopAt(s.from, b)
}

// blameOnlyWriters sets the lines to those that write the fields, if there is only one side to go by.
func (s *search) blameOnlyWriters() bool {
	side := s.sides[0]
	if len(s.sides) > 1 || len(side.writes) == 0 {
		return false
	}
	// The last write decides the value.
	for _, w := range slices.Backward(side.writes) {
		s.Add(side.lineOf(w, fmt.Sprintf("side %s writes %s here in that step; look at what this line and its guards read", side.name, text.Term(w.spot.Name()))))
	}
	for _, w := range slices.Backward(side.writes) {
		s.Add(callersOf(w, 1)...)
	}
	s.Debug = side.stopAt(s.from, side.writes[len(side.writes)-1])
	return true
}

// blameMaker is for a field that no write explains. If its object is new, that has been made without it.
func (s *search) blameMaker(ctx context.Context, name string) error {
	_, existed := s.sides[0].sections[s.from].Find(name)
	if existed && len(s.sides) == 1 {
		return fmt.Errorf("side %s does not change %s in that step; it may store the value that is there already, which a watchpoint cannot see", s.sides[0].name, text.Term(name))
	}
	if existed {
		return fmt.Errorf("no watched write to %s differs; if its object can move or be replaced, give its ID to laige_enter_at", text.Term(name))
	}
	if err := s.watch(ctx, s.siblings(name)); err != nil {
		return err
	}
	side := s.sides[len(s.sides)-1]
	if len(side.writes) == 0 {
		return fmt.Errorf("nothing in that step sets %s, so it holds whatever was in memory before", text.Term(name))
	}
	w := side.writes[0]
	s.Cause = fmt.Sprintf("The step makes a new object, and nothing sets %s, so that holds whatever was in memory before. Set it, or clear the whole object.", text.Term(name))
	s.Add(proof.Line{Kind: proof.Write, Function: w.frames[0].function, File: w.frames[0].file, Line: w.frames[0].line, Meaning: "this sets up the new object, but not " + text.Term(name)})
	s.Add(callersOf(w, 2)...)
	s.Debug = side.stopAt(s.from, w)
	return nil
}

// lineOf returns the line of a write, with its value in the side's column.
func (s *side) lineOf(w write, meaning string) proof.Line {
	l := proof.Line{Kind: proof.Write, Function: w.frames[0].function, File: w.frames[0].file, Line: w.frames[0].line, Meaning: meaning, A: w.new}
	if w.hiddenIn != "" {
		l.Kind = proof.Call
		l.Meaning += text.Printable(fmt.Sprintf("; it does so inside %s, where the optimiser hides the line, and a build with -O0 will give it", w.hiddenIn))
	}
	if s.name == "b" {
		l.A, l.B = "", w.new
	}
	return l
}

// callersOf returns the lines of at most so many calls that lead to a write, innermost first.
func callersOf(w write, most int) (lines []proof.Line) {
	for i := 1; i < len(w.frames) && i <= most; i++ {
		meaning := text.Printable(fmt.Sprintf("%s calls %s, on the way to that write", w.frames[i].function, w.frames[i-1].function))
		lines = append(lines, proof.Line{Kind: proof.Call, Function: w.frames[i].function, File: w.frames[i].file, Line: w.frames[i].line, Meaning: meaning})
	}
	return lines
}
