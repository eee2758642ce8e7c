package hooks

import (
	"cmp"
	"errors"
	"math"
	"path/filepath"
	"slices"

	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/locate/native"
)

// This file compares two builds. No patch of one fits the other, so it says what each was seen to do.

const causeOfMaths = "The maths library gives different results on the two sides. Use a library of your own for that function, or a table."

func (s *search) inTwoBuilds() error {
	// An optimiser merges the stores that would show the order of two calls.
	if s.Sides[0].Toolchain.IsClang != s.Sides[1].Toolchain.IsClang && s.compareBuilds(unoptimised) == nil && s.tick == s.Report.Tick {
		return nil
	}
	s.tick = s.Report.Tick
	return s.compareBuilds(asGiven)
}

func (s *search) compareBuilds(f flavour) error {
	sides, err := s.openBoth(f)
	if err != nil {
		return err
	}
	bases := [2]*trace{sides[0].base, sides[1].base}
	names := differingFields(bases[0], bases[1])
	if s.blameUnsetField(sides[:], names) {
		return nil
	}
	clearEqualFaults(bases)
	if s.blameBadLoads(sides[:]) {
		return nil
	}
	// Builds differ in what they inline, and versions in their lines.
	p := firstParting(bases, names, func(a, b []native.Frame) bool { return a[0].Function == b[0].Function })
	if p.name == "" && s.blameLeftover(bases[1], names) {
		return nil
	}
	if p.name == "" {
		return errors.New("no hook saw a write of the fields differ")
	}
	var d proof.Draft
	if !addMathsCall(&d, bases, p) && !addSwappedCalls(&d, bases, p) {
		addFirstRounding(&d, bases, p)
	}
	p.addTo(&d)
	s.conclude(&d, proof.Observed)
	return nil
}

// clearEqualFaults forgets the loads of bad memory at a line where both builds get the same values. Those are no cause of this desync.
func clearEqualFaults(bases [2]*trace) {
	lineOf := func(t *trace, e event) site {
		return site{file: filepath.Base(t.place(e.Node).File), line: t.place(e.Node).Line}
	}
	var loaded [2]map[site][]uint64
	for side, t := range bases {
		loaded[side] = map[site][]uint64{}
		for _, e := range t.events {
			if e.Kind == load && e.Deed.isFault() && !slices.Contains(loaded[side][lineOf(t, e)], e.Value.Bits) {
				loaded[side][lineOf(t, e)] = append(loaded[side][lineOf(t, e)], e.Value.Bits)
			}
		}
	}
	for _, t := range bases {
		for i, e := range t.events {
			if e.Kind == load && e.Deed.isFault() && slices.Equal(loaded[0][lineOf(t, e)], loaded[1][lineOf(t, e)]) {
				t.events[i].Deed = deed{}
			}
		}
	}
}

// addMathsCall adds the last call before a write that both sides make with the same arguments, and that gives them different results.
func addMathsCall(d *proof.Draft, bases [2]*trace, before parting) bool {
	type question struct {
		line      int
		arguments uint64
	}
	other := bases[1-before.side]
	answers := map[question][]value{}
	for _, e := range other.events {
		if q := (question{other.place(e.Node).Line, e.Address}); e.Kind == maths {
			answers[q] = append(answers[q], e.Value)
		}
	}
	own := bases[before.side]
	for _, e := range slices.Backward(own.events[:before.order]) {
		if e.Kind != maths {
			continue
		}
		if given := answers[question{own.place(e.Node).Line, e.Address}]; len(given) > 0 && !slices.Contains(given, e.Value) {
			d.Cause = causeOfMaths
			d.Add(proof.Essential, lineAt(own.place(e.Node), proof.Value, "the maths library gave the sides different results here, for the same arguments"))
			return true
		}
	}
	return false
}

// addSwappedCalls looks before a write for the last two calls of one statement that both write a field, and whose order the builds do not share.
func addSwappedCalls(d *proof.Draft, bases [2]*trace, before parting) bool {
	// The generator's own field may well end the same, so all that are written more than once count.
	counts := map[uint64]int{}
	for _, e := range bases[0].events {
		counts[e.Address] += asInt(e.Kind == store && e.IsState)
	}
	const mostFields = 200
	var found proof.Line
	tried, latest := 0, 0
	for _, field := range bases[0].fields.Fields {
		if counts[field.Address] < 2 || tried == mostFields {
			continue
		}
		tried++
		own, other := bases[before.side].writesTo(field.Name()), bases[1-before.side].writesTo(field.Name())
		for i := 1; i < min(len(own), len(other)) && own[i].value == other[i].value && own[i].order < before.order; i++ {
			if at, meaning := swapOf([2]write(own[i-1:]), [2]write(other[i-1:])); meaning != "" && own[i].order > latest {
				found, latest = lineAt(at, proof.Call, "%s, and each writes %s", meaning, text.Term(field.Name())), own[i].order
			}
		}
	}
	if latest > 0 {
		d.Cause = "C and C++ leave open the order in which the arguments of a call are worked out. Make each call in a statement of its own."
		d.Add(proof.Essential, found)
	}
	return latest > 0
}

// swapOf takes two writes in a row from each build. Its meaning is empty unless they come from calls in another order.
func swapOf(a, b [2]write) (at native.Frame, meaning string) {
	callA, orderA := forkOf(a[0].stack, a[1].stack)
	callB, orderB := forkOf(b[0].stack, b[1].stack)
	// g++ gives all the arguments of a call one place.
	const open = "two calls in this one expression may come in either order"
	switch {
	case orderA*orderB < 0 && callA.Function == callB.Function:
		return callA, "the builds make two calls here in opposite orders"
	case orderA != 0 && slices.Equal(b[0].stack, b[1].stack):
		return callA, open
	case orderB != 0 && slices.Equal(a[0].stack, a[1].stack):
		return callB, open
	}
	return at, ""
}

// forkOf returns the earlier of the two calls at which two stacks part, and their order in the source. That is 0 unless they are near each other in one function.
func forkOf(first, second []native.Frame) (native.Frame, int) {
	for i := 1; i <= min(len(first), len(second)); i++ {
		x, y := first[len(first)-i], second[len(second)-i]
		if x == y {
			continue
		}
		if x.Function != y.Function || max(x.Line-y.Line, y.Line-x.Line) > 3 {
			break
		}
		order := cmp.Or(cmp.Compare(y.Line, x.Line), cmp.Compare(y.Column, x.Column))
		x.Line = min(x.Line, y.Line)
		return x, order
	}
	return native.Frame{}, 0
}

// addFirstRounding adds the first store before a write whose floats are nearly the same on both sides, but not quite.
func addFirstRounding(d *proof.Draft, bases [2]*trace, before parting) {
	stores := map[native.Frame][]value{}
	keyOf := func(t *trace, e event) native.Frame {
		at := t.place(e.Node)
		return native.Frame{File: at.File, Line: at.Line, Column: int(e.Value.Size)}
	}
	other, own := bases[1-before.side], bases[before.side]
	for _, e := range other.events {
		if e.Kind == store {
			stores[keyOf(other, e)] = append(stores[keyOf(other, e)], e.Value)
		}
	}
	for _, e := range own.events[:before.order] {
		key := keyOf(own, e)
		if e.Kind != store || len(stores[key]) == 0 {
			continue
		}
		x, isFloat := e.Value.float()
		y, _ := stores[key][0].float()
		if stores[key] = stores[key][1:]; isFloat && x != y && math.Abs(x-y) < 1e-5*math.Abs(x) {
			d.Add(proof.Origin, lineAt(own.place(e.Node), proof.Value, "this is the first store of the tick whose floats differ in their last bits"))
			return
		}
	}
}
