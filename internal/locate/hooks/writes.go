package hooks

import (
	"fmt"
	"slices"

	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/locate/native"
	"github.com/laige-go/laige/internal/protocol"
)

// This file finds the write of a differing field.

func lineAt(at native.Frame, role proof.Role, format string, args ...any) proof.Line {
	return proof.Line{Kind: role, File: at.File, Line: at.Line, Function: at.Function, Meaning: fmt.Sprintf(format, args...)}
}

func when(tick uint32) string {
	if tick == 0 {
		return "during the set-up"
	}
	return fmt.Sprintf("at tick %d", tick)
}

func isSameLine(a, b native.Frame) bool { return a.File == b.File && a.Line == b.Line }

// differingFields returns the names of those that two traces leave different, or that only one has.
func differingFields(a, b *trace) (names []string) {
	const most = 64
	for side, t := range []*trace{a, b} {
		for _, field := range t.fields.Fields {
			other, ok := []*trace{b, a}[side].fields.Find(field.Name())
			if field.Address != 0 && (!ok || (side == 0 && other.Value != field.Value)) && len(names) < most {
				names = append(names, field.Name())
			}
		}
	}
	return names
}

// A write is a store to a field.
type write struct {
	// order is its place among the events.
	order int
	value string
	stack []native.Frame
}

// writesTo returns those of a trace.
func (t *trace) writesTo(name string) (writes []write) {
	field, ok := t.fields.Find(name)
	for i, e := range t.events {
		if !ok || e.Kind != store || field.Address-e.Address >= uint64(e.Value.Size) || len(t.stack(e.Node)) == 0 {
			continue
		}
		bits := e.Value.Bits >> (8 * (field.Address - e.Address))
		if field.Width < 8 {
			bits &= 1<<(8*field.Width) - 1
		}
		writes = append(writes, write{i, field.Print(bits), t.stack(e.Node)})
	}
	return writes
}

// A parting is the first write to a field that the sides do not make alike.
type parting struct {
	name string
	side int
	write

	// partner is the other side's write, with another value. It has no stack if that side does not make this one.
	partner write

	// others has the stacks of all that side's events.
	others [][]native.Frame
}

// firstParting returns the earliest for some fields. Its name is empty if there is none.
func firstParting(traces [2]*trace, names []string, isSameStack func(a, b []native.Frame) bool) (first parting) {
	// The traces are not equally long, so an order counts as a share of its own.
	share := func(p parting) float64 { return float64(p.order) / float64(len(traces[p.side].events)) }
	for _, name := range names {
		p, ok := partingOf([2][]write{traces[0].writesTo(name), traces[1].writesTo(name)}, isSameStack)
		if p.name = name; ok && (first.name == "" || share(p) < share(first)) {
			first = p
		}
	}
	other, isSeen := traces[1-first.side], map[uint32]bool{}
	for _, e := range other.events {
		if !isSeen[e.Node] {
			isSeen[e.Node], first.others = true, append(first.others, other.stack(e.Node))
		}
	}
	return first
}

func partingOf(writes [2][]write, isSameStack func(a, b []native.Frame) bool) (p parting, ok bool) {
	a, b := writes[0], writes[1]
	// With as many writes on both sides, only their values count.
	for len(a) > 0 && len(b) > 0 && a[0].value == b[0].value && (len(a) == len(b) || isSameStack(a[0].stack, b[0].stack)) {
		a, b = a[1:], b[1:]
	}
	switch {
	case len(a)+len(b) == 0:
		return p, false
	case len(a) > 0 && len(b) > 0 && isSameStack(a[0].stack, b[0].stack):
		return parting{side: 1, write: b[0], partner: a[0]}, true
	case len(a) > len(b):
		p = parting{side: 0, write: a[0]}
	default:
		p = parting{side: 1, write: b[0]}
	}
	return p, true
}

func isSameLines(a, b []native.Frame) bool { return slices.EqualFunc(a, b, isSameLine) }

// addFinalWrite adds the first write of a differing field that two runs of one build do not make alike.
func addFinalWrite(d *proof.Draft, traces [2]*trace, names []string) {
	firstParting(traces, names, isSameLines).addTo(d)
}

func (p parting) addTo(d *proof.Draft) {
	if p.name == "" {
		return
	}
	l := lineAt(p.stack[0], proof.Write, "this writes %s", text.Term(p.name))
	if l.A, l.B = p.partner.value, p.value; p.side == 0 {
		l.A, l.B = l.B, l.A
	}
	if p.partner.stack == nil {
		l.Meaning += " at this point on side " + protocol.SideName(p.side) + " only"
		addCallers(d, p.side, p.stack, p.others, proof.Near)
	}
	d.Add(proof.Essential, l)
}

// addCallers adds the innermost two calls on a stack that none of some other stacks has.
func addCallers(d *proof.Draft, side int, stack []native.Frame, others [][]native.Frame, need proof.Need) {
	var calls []native.Frame
	for _, call := range stack[1:] {
		isShared := slices.ContainsFunc(others, func(other []native.Frame) bool {
			return slices.ContainsFunc(other, func(f native.Frame) bool { return isSameLine(f, call) })
		})
		// The scenario's main calls every step.
		if !isShared && call.Function != "main" && len(calls) < 2 {
			calls = append(calls, call)
		}
	}
	for i, call := range slices.Backward(calls) {
		d.Add(need+proof.Need(i), lineAt(call, proof.Call, "side %s comes to that by this call", protocol.SideName(side)))
	}
}
