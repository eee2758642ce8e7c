package locate

import (
	"slices"

	"github.com/laige-go/laige/internal/locate/instrument"
	"github.com/laige-go/laige/internal/locate/probe"
)

// This file follows one execution of a site: its reads, its calls and its writes.

// execute follows one site, and returns the difference in what it wrote or decided.
// For a pass through a loop, loop is what came before the first.
func (f *flow) execute(e *execution, loop *execution) *difference {
	f.ran[e.site] = true
	f.read(e)
	decided := f.calls(e)
	operands := e.writes()
	e.written = pairUp(operands, both(e.nodes, func(n *node) values { return n.writes }))
	differing := make([][]pair, len(operands))
	for i, pairs := range e.written {
		// The first sight of two objects in the order of a map does not pair them.
		differing[i] = f.differing(pairs, !e.site.Varies && !e.hasRead(pairs))
	}
	d := f.judge(e, loop, differing)
	if d != nil {
		f.remember(e, d, differing)
	}
	f.observe(e, d)
	for _, o := range operands {
		if o.Key == o.Variable {
			f.definitions[o.Variable] = e.site
		}
	}
	if d == nil {
		return decided
	}
	return d
}

// maxLeaves bounds the leaves of one operand that are traced to their writers.
const maxLeaves = 4

func (f *flow) read(e *execution) {
	e.reads = make([][]*difference, len(e.site.Reads))
	for i, pairs := range pairUp(e.site.Reads, both(e.nodes, func(n *node) values { return n.reads })) {
		if e.site.Reads[i].Handed && len(pairs) == 1 && (pairs[0][0].Kind == probe.Address || pairs[0][1].Kind == probe.Address) {
			e.objects = append(e.objects, pairs[0])
		}
		if e.isOneSided() {
			continue
		}
		o := &e.site.Reads[i]
		// Two objects that come from different places are not taken for the same.
		pairs = f.differing(pairs, len(e.selected(o)) == 0)
		for _, p := range pairs[:min(len(pairs), maxLeaves)] {
			// Two different places are no surprise to hold different values.
			causes := e.selected(o)
			if len(causes) == 0 {
				causes = append(causes, f.writerOf(o, p))
			}
			d := f.newDifference(e.site, reading, causes...)
			d.shown, d.operand, d.read = p, o.Text, o
			e.reads[i] = append(e.reads[i], d)
		}
	}
}

// hasRead reports whether one of some leaves is a difference that the site has read.
func (e *execution) hasRead(pairs []pair) bool {
	return slices.ContainsFunc(slices.Concat(e.reads...), func(d *difference) bool { return slices.Contains(pairs, d.shown) })
}

// selected returns the differences that made an operand another place on each side.
func (e *execution) selected(o *instrument.Operand) (all []*difference) {
	for _, selector := range o.Selectors {
		all = append(all, e.reads[selector]...)
	}
	return all
}

// calls follows the calls that a site made. If the sides made different ones, it returns that difference.
func (f *flow) calls(e *execution) (decided *difference) {
	calls := both(e.nodes, func(n *node) []*frame { return n.calls })
	for len(calls[0]) > 0 && len(calls[1]) > 0 && calls[0][0].site == calls[1][0].site {
		if d := f.function([2]*frame{calls[0][0], calls[1][0]}, e, nil); d != nil && len(e.returns) < 4*maxLeaves {
			e.returns = append(e.returns, d)
		}
		calls = [2][]*frame{calls[0][1:], calls[1][1:]}
	}
	control := e.control
	if control == nil && len(calls[0])+len(calls[1]) > 0 && e.site != nil {
		decided = f.newDifference(e.site, deciding, f.inputs(e, true)...)
		if len(decided.causes) == 0 {
			// A function or a method was chosen by a value that has nothing to compare.
			decided.causes = f.possibleWriters(e, func(*instrument.Operand) bool { return true })
		}
		control = decided
		e.returns = append(e.returns, decided)
	}
	for side, rest := range calls {
		for _, call := range rest {
			var frames [2]*frame
			frames[side] = call
			if control == nil {
				control = f.newDifference(call.site, deciding)
			}
			outer := f.call
			if e.isOneSided() {
				f.call = e.site
			}
			f.function(frames, e, control)
			f.call = outer
		}
	}
	return decided
}

// judge returns the difference in what a site wrote or decided, or nil if it is known to have none.
func (f *flow) judge(e *execution, loop *execution, differing [][]pair) *difference {
	site, operands := e.site, e.writes()
	proof := slices.IndexFunc(differing, func(pairs []pair) bool { return len(pairs) > 0 })
	causes := f.inputs(e, false)
	switch {
	case e.isOneSided():
		causes = []*difference{e.control}
	case proof >= 0 && site.Kind == instrument.Pass:
		causes = f.inputs(loop, true)
		if len(site.Reads) > 0 && !site.Varies {
			causes = append(causes, f.writerOf(&site.Reads[0], differing[proof][0]))
		} else if len(causes) == 0 && !site.Varies {
			causes = f.hiddenInputs(loop)
		}
	case proof >= 0 && len(causes) == 0:
		// A function may also have written through a pointer, and returned nothing of it.
		causes = f.hiddenInputs(e)
		if len(causes) == 0 && site.Kind != instrument.Return {
			causes = f.inputs(e, true)
		}
	case proof >= 0:
	case e.hasUnseenEffect():
		// Nothing shows the effect, so it is taken to differ if anything that leads to it may.
		if len(causes) == 0 && (site.ChangesWorld || !site.CallsUnprobed) {
			causes = f.hiddenInputs(e)
		}
		if len(causes) == 0 && !site.Varies {
			return nil
		}
	default:
		// Equal values make a difference if they go to different places.
		causes = nil
		for i := range operands {
			causes = append(causes, e.selected(&operands[i])...)
		}
		if len(causes) == 0 {
			return nil
		}
	}
	d := f.newDifference(site, writing, causes...)
	if (site.Kind == instrument.Condition || site.Kind == instrument.Choice) && proof >= 0 {
		d.role = deciding
	}
	if proof >= 0 {
		d.shown, d.operand = differing[proof][0], operands[proof].Text
	}
	if e.isOneSided() {
		d.oneSided, d.alone = true, slices.Index(e.nodes[:], nil)^1
	}
	return d
}

// remember notes what a difference has reached.
func (f *flow) remember(e *execution, d *difference, differing [][]pair) {
	operands := e.writes()
	for i := range operands {
		o := &operands[i]
		if pairs := differing[i]; len(pairs) > 0 {
			f.write(o, pairs, d)
		} else if len(e.written[i]) == 0 || len(e.selected(o)) > 0 {
			f.write(o, e.written[i], d)
		}
	}
	if !e.site.CallsUnprobed {
		return
	}
	for _, p := range e.objects {
		for side, leaf := range p {
			if leaf.Bits != 0 {
				f.touched[side][leaf.Bits] = d
			}
		}
	}
}
