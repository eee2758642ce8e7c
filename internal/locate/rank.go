package locate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/locate/instrument"
	"github.com/laige-go/laige/internal/locate/probe"
)

// blame ranks the lines that lead to the differing fields. It returns nil if no write is found.
func (s *search) blame(traces [2]*trace, fields []explain.Field) *ranking {
	return s.rank(traces, func(f *flow) finder { return newWriteFinder(f, traces, fields) })
}

func (s *search) rank(traces [2]*trace, newFinder func(*flow) finder) *ranking {
	f := &flow{memory: newMemory(), definitions: map[string]*instrument.Site{}, ran: map[*instrument.Site]bool{}}
	finder := newFinder(f)
	f.observe = finder.observe
	f.calls(&execution{nodes: [2]*node{&traces[0].root, &traces[1].root}})
	writes, field, isSure := finder.found()
	if len(writes) == 0 {
		return nil
	}
	r := &ranking{traces: traces, write: writes[0], isSure: isSure, changed: s.changed, sites: f.ran}
	r.choose(leadingTo(writes))
	r.last = lineAt(r.write.site, Write, "this wrote "+field.Name)
	r.last.A, r.last.B = field.A, field.B
	return r
}

// leadingTo returns the writes and all that caused them, the nearest first. What
// is not among these is harmless, however early it differed.
func leadingTo(writes []*difference) []*difference {
	var all []*difference
	seen := map[*difference]bool{}
	for queue := slices.Clone(writes); len(queue) > 0; queue = queue[1:] {
		if d := queue[0]; !seen[d] {
			seen[d] = true
			all = append(all, d)
			queue = append(queue, d.causes...)
		}
	}
	return all
}

// A ranking picks the lines before the write.
type ranking struct {
	traces [2]*trace

	// sites has all that ran, and changed those that two versions do not have alike.
	sites, changed map[*instrument.Site]bool

	write  *difference
	isSure bool

	// origins are the differences without a cause, as they happened. first is that of the first line.
	origins []*difference
	first   *difference

	// lines has the likeliest cause first, and last is that of the write.
	lines []Line
	last  Line

	// functions holds those that have a line.
	functions []*instrument.Site
}

func (r *ranking) choose(nearestFirst []*difference) {
	where := func(list []*difference, keep func(*difference) bool) []*difference {
		return slices.DeleteFunc(slices.Clone(list), func(d *difference) bool { return !keep(d) })
	}
	inOrder := slices.SortedFunc(slices.Values(nearestFirst), func(a, b *difference) int { return cmp.Compare(a.order, b.order) })
	origins := where(inOrder, func(d *difference) bool { return len(d.causes) == 0 })
	// The order of a map is harmless once it is sorted, unless nothing else differs.
	isSorted := func(d *difference) bool { return d.site.IsSorted }
	if others := slices.DeleteFunc(slices.Clone(origins), isSorted); len(others) > 0 {
		origins, inOrder, nearestFirst = others, slices.DeleteFunc(inOrder, isSorted), slices.DeleteFunc(slices.Clone(nearestFirst), isSorted)
	}
	r.origins = origins
	branches := where(inOrder, func(d *difference) bool { return d.role == deciding })

	r.add(2, where(inOrder, func(d *difference) bool { return r.changed[d.site] })...)
	// A clock or a map's order is a cause wherever it comes into the chain.
	r.add(2, where(nearestFirst, func(d *difference) bool {
		return d.site.Varies && d.role != reading && (!d.oneSided || d.role == deciding)
	})...)
	// A draw from a local generator, as for a camera, is no fault until it decides whether something is written.
	if len(origins) > 0 && origins[0].site.Draws && r.write.oneSided {
		r.add(1, r.write.causes...)
	}
	// If a setting lets one side make a call, the fault is that the call writes.
	if call := r.write.call; call != nil && r.write.oneSided && len(origins) > 0 && origins[0].role == reading {
		r.add(1, &difference{site: call, role: calling})
		r.add(1, r.write.causes...)
	}
	r.add(2, origins...)
	r.add(1, branches...)
	// The function that is to blame may be a callback, such as the order of a sort.
	for _, d := range slices.Backward(nearestFirst) {
		if d.role >= writing && !slices.Contains(r.functions, d.site.Function) && d.site.Function != r.write.site.Function {
			r.add(1, d)
		}
	}
	carriers := where(inOrder, func(d *difference) bool { return d.role >= writing && d.site != r.write.site && d.shown != pair{} })
	if !r.write.oneSided {
		r.add(1, carriers...)
	}
	// These lines did the same on both sides, but chose what the guilty ones work on.
	if len(origins) > 0 && !origins[0].site.Varies {
		r.addFeeders(origins[0], 1)
	}
	if r.write.oneSided {
		r.addFeeders(r.write, 1)
	}
	r.add(maxLines, carriers...)
}

// add adds the lines of the first so many differences that are on new ones.
func (r *ranking) add(limit int, list ...*difference) {
	for _, d := range list {
		taken := slices.ContainsFunc(r.lines, func(l Line) bool { return l.File == d.site.File && l.Line == d.site.Line })
		if !taken && limit > 0 && len(r.lines) < maxLines-1 {
			limit--
			r.first = cmp.Or(r.first, d)
			r.lines = append(r.lines, r.line(d))
			r.functions = append(r.functions, d.site.Function)
		}
	}
}

func (r *ranking) addFeeders(d *difference, limit int) {
	var feeders []*difference
	for _, site := range slices.Backward(d.feeders) {
		feeders = append(feeders, &difference{site: site, role: writing})
	}
	r.add(limit, feeders...)
}

func (r *ranking) line(d *difference) Line {
	l := lineAt(d.site, Value, r.meaning(d))
	l.A, l.B = r.traces[0].print(d.shown[0]), r.traces[1].print(d.shown[1])
	if d.role == calling {
		l.Kind = Call
	}
	if d.role != deciding {
		return l
	}
	l.Kind = Branch
	switch {
	case d.oneSided && d.shown == pair{}:
		outcomes := [2]string{"done", "done"}
		outcomes[d.alone] = "again"
		l.A, l.B = outcomes[0], outcomes[1]
	case d.site.Kind == instrument.Choice && d.shown != pair{}:
		l.A, l.B = caseAt(d.site, d.shown[0]), caseAt(d.site, d.shown[1])
	}
	return l
}

func caseAt(choice *instrument.Site, taken probe.Leaf) string {
	if line, ok := choice.Cases[uint32(taken.Bits)]; ok && taken.Kind != 0 {
		return fmt.Sprint("case-at-", line)
	}
	return "no-case"
}

func (r *ranking) meaning(d *difference) string {
	switch {
	case r.changed[d.site]:
		return "the versions differ here"
	case d.role == calling:
		return "only one side made this call, which leads to the write"
	case d.role == deciding:
		return "the sides went different ways here"
	case d.site.Varies:
		return "this is not the same in every run"
	case d.role == reading && len(d.causes) == 0:
		return d.operand + " differed before the step"
	case d.shown == pair{}:
		return "this feeds the lines that differ"
	}
	return "the sides got different values here"
}
