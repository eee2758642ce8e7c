package locate

import (
	"maps"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/locate/instrument"
	"github.com/laige-go/laige/internal/locate/probe"
)

// A box proves that both sides began a step with the same state and input. So the
// player's step read something else. This file finds what ours read from outside the
// state, on the way to the field's write or to the branches that guard it.

// A lead is a read from outside the state, or a call that asks the machine.
type lead struct {
	site *instrument.Site

	// operand is nil for a call.
	operand *instrument.Operand
	value   probe.Leaf

	// order counts the leads as they were first read.
	order int

	// isFresh is set if the step itself had written it before.
	isFresh bool
}

// leads are those that a value depends on, with how far away each is. A value keeps only the nearest.
type leads []reach

type reach struct {
	*lead
	distance int
}

const maxLeads = 24

// with returns the leads of both, where the other's are so much further away. It changes neither.
func (l leads) with(other leads, further int) leads {
	isShared := true
	for _, r := range other {
		r.distance += further
		i := slices.IndexFunc(l, func(known reach) bool { return known.lead == r.lead })
		if i >= 0 && l[i].distance <= r.distance {
			continue
		}
		if isShared {
			l, isShared = slices.Clone(l), false
		}
		if i >= 0 {
			l[i] = r
		} else {
			l = append(l, r)
		}
	}
	if len(l) > maxLeads {
		slices.SortStableFunc(l, func(a, b reach) int { return a.distance - b.distance })
	}
	return l[:min(len(l), maxLeads)]
}

// A slicer goes through one trace.
type slicer struct {
	*simulation
	table   *instrument.Table
	state   parts
	trace   *trace
	writers map[*instrument.Site]written

	// mayWrite has the functions that lead to a writer, and guarded the sites under each condition.
	mayWrite map[*instrument.Site]bool
	guarded  map[*instrument.Site][]*instrument.Site

	// held has what each variable and each kind of memory depends on, by its key.
	held map[string]leads

	// known has the leads by their sites and operands, and wrote the holders that the step has written.
	known map[leadKey]*lead
	wrote map[string]bool

	// found is what the targets depend on. write is the likeliest site that wrote one.
	found      leads
	write      *instrument.Site
	writeScore int
}

type leadKey struct {
	site    *instrument.Site
	operand int
}

// These are how much further away a lead is for each way in which it can matter.
const (
	byBranch    = 1
	byOtherHeld = 2
	byCallee    = 3
	byOtherUnit = 2
)

func (s *search) newSlicer(t *trace, targets []target, state parts) *slicer {
	sl := &slicer{
		simulation: newSimulation(s.table.Sites), table: s.table, state: state, trace: t, writers: s.writersOfTargets(targets),
		mayWrite: map[*instrument.Site]bool{}, guarded: map[*instrument.Site][]*instrument.Site{},
		held: map[string]leads{}, known: map[leadKey]*lead{}, wrote: map[string]bool{},
	}
	surest := 0
	for _, w := range sl.writers {
		surest = max(surest, w.sureness)
	}
	maps.DeleteFunc(sl.writers, func(_ *instrument.Site, w written) bool {
		return w.sureness == mayWrite && surest > mayWrite && !w.isDraw
	})
	for queue := slices.Collect(maps.Keys(sl.writers)); len(queue) > 0; queue = queue[1:] {
		if f := queue[0].Function; !sl.mayWrite[f] {
			sl.mayWrite[f] = true
			queue = append(queue, sl.callers[f]...)
		}
	}
	for _, site := range s.table.Sites {
		for _, guard := range slices.Concat(site.Guards, site.Loops) {
			sl.guarded[guard] = append(sl.guarded[guard], site)
		}
	}
	return sl
}

// isNoState reports whether an operand is no part of the state.
func (sl *slicer) isNoState(o *instrument.Operand) bool {
	switch {
	case o.IsEngines || (o.IsLocal && !o.IsOuter):
		return false
	case slices.ContainsFunc(o.Fields, sl.state.leavesOut):
		return true
	case sl.table.Tracked[o.Variable]:
		return false
	case o.IsOuter && !o.IsHandle:
		return true
	case len(o.Fields) == 0:
		// What a pointer of the package leads to may be a flag.
		_, isPackages := sl.table.Variables[o.Variable]
		return isPackages && o.Key != o.Variable
	}
	owner, _, _ := strings.Cut(o.Fields[0], ".")
	return !sl.state[owner]
}

func (sl *slicer) leadAt(n *node, operand int) leads {
	key := leadKey{n.site, operand}
	if sl.known[key] == nil {
		l := &lead{site: n.site, order: len(sl.known)}
		if operand >= 0 {
			l.operand = &n.site.Reads[operand]
			l.isFresh = sl.wrote[l.operand.Holder]
			l.value = elementOr(pairUp(n.site.Reads, [2]values{n.reads})[operand], 0)[0]
		}
		sl.known[key] = l
	}
	return leads{{sl.known[key], 0}}
}

// function goes through a call, and returns what its results depend on.
func (sl *slicer) function(f *frame, arguments, control leads) (results leads) {
	for _, o := range f.site.Reads {
		sl.held[o.Variable] = arguments
	}
	decided := map[*instrument.Site]leads{}
	var exits, loop leads
	for i := range f.nodes {
		n := &f.nodes[i]
		guards := exits
		for _, guard := range slices.Concat(n.site.Guards, n.site.Loops) {
			guards = guards.with(decided[guard], byBranch)
		}
		data := sl.inputs(n, control.with(guards, 0))
		switch n.site.Kind {
		case instrument.Loop:
			loop = data
		case instrument.Pass:
			if _, ok := decided[n.site]; !ok || f.nodes[i-1].site.Kind == instrument.Loop {
				decided[n.site] = loop
			}
			data = data.with(decided[n.site], 0)
		case instrument.Condition, instrument.Choice:
			decided[n.site] = data
			sl.decide(n.site, data)
			if n.site.Exits {
				exits = exits.with(data, byBranch)
			}
		case instrument.Return:
			results = results.with(data, 0).with(guards, 0)
		}
		sl.store(n, data.with(guards, 0), control)
	}
	return results
}

// inputs returns what a node reads or gets back from its calls.
func (sl *slicer) inputs(n *node, control leads) (data leads) {
	var all leads
	for i := range n.site.Reads {
		o := &n.site.Reads[i]
		read := sl.held[o.Variable]
		if !o.IsLocal && o.Key != o.Variable {
			read = read.with(sl.held[o.Key], byOtherHeld)
		}
		if sl.isNoState(o) {
			read = read.with(sl.leadAt(n, i), 0)
		}
		if all = all.with(read, 0); !o.Passed {
			data = data.with(read, 0)
		}
	}
	if (n.site.Varies || n.site.ReadsOutside) && !n.site.IsSorted {
		data = data.with(sl.leadAt(n, -1), 0)
	}
	for _, call := range n.calls {
		data = data.with(sl.function(call, all, leads{}.with(control, byBranch)), 0)
	}
	return data
}

// decide takes a branch. What its other way would have written depends on it too.
func (sl *slicer) decide(branch *instrument.Site, data leads) {
	if len(data) == 0 {
		return
	}
	if branch.Exits && sl.mayWrite[branch.Function] {
		sl.found = sl.found.with(data, byCallee)
	}
	for _, site := range sl.guarded[branch] {
		for _, o := range site.Writes {
			if key := keyOf(o); key != "" {
				sl.held[key] = sl.held[key].with(data, byBranch)
			}
		}
		if _, writes := sl.writers[site]; writes {
			sl.found = sl.found.with(data, 0)
			sl.noteWrite(site, 1)
		} else if slices.ContainsFunc(sl.callees(site, true), func(f *instrument.Site) bool { return sl.mayWrite[f] }) {
			sl.found = sl.found.with(data, byCallee)
		}
	}
}

func keyOf(o instrument.Operand) string {
	if o.IsLocal {
		return o.Variable
	}
	return o.Key
}

func (sl *slicer) store(n *node, data, control leads) {
	for _, holder := range n.site.Inits {
		sl.wrote[holder] = true
	}
	for _, o := range n.site.Writes {
		switch key := keyOf(o); {
		case key == "":
		case o.Key == o.Variable && o.IsLocal:
			sl.held[key] = data
		default:
			sl.held[key] = sl.held[key].with(data, 0).with(control, 0)
		}
		sl.wrote[o.Holder] = sl.wrote[o.Holder] || o.Key == o.Holder
	}
	w, writes := sl.writers[n.site]
	if !writes {
		return
	}
	// The same statement writes the field of many objects, and the one that left our value counts most.
	further, score := byOtherUnit, 2
	if slices.ContainsFunc(slices.Concat(n.writes.leaves()...), func(leaf probe.Leaf) bool { return sl.trace.print(leaf) == w.A }) {
		further, score = 0, 3
	}
	sl.found = sl.found.with(data, further).with(control, further)
	sl.noteWrite(n.site, score)
}

func (sl *slicer) noteWrite(site *instrument.Site, score int) {
	if score >= sl.writeScore {
		sl.write, sl.writeScore = site, score
	}
}
