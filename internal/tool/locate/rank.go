package locate

import (
	"cmp"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/tool/instrument"
)

// maxLines is how many lines a report has, with that of the write.
const maxLines = 5

// blame returns the lines that lead to the differing fields, the likeliest cause
// first and the write last.
func blame(traces [2]*trace, fields []explain.Field) []Line {
	f := &flow{memory: newMemory(), definitions: map[string]*instrument.Site{}}
	finder := newWriteFinder(f, traces, fields)
	f.observe = finder.observe
	f.calls(&execution{nodes: [2]*node{&traces[0].root, &traces[1].root}})
	writes, field := finder.found()
	if len(writes) == 0 {
		return nil
	}
	r := ranking{traces: traces, write: writes[0]}
	r.choose(leadingTo(writes))
	last := r.line(r.write)
	last.Kind, last.A, last.B, last.Operand = Write, field.A, field.B, field.Name
	return append(r.lines, last)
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
	write  *difference
	lines  []Line

	// functions holds those that have a line.
	functions []*instrument.Site
}

func (r *ranking) choose(nearestFirst []*difference) {
	where := func(list []*difference, keep func(*difference) bool) []*difference {
		return slices.DeleteFunc(slices.Clone(list), func(d *difference) bool { return !keep(d) })
	}
	inOrder := slices.SortedFunc(slices.Values(nearestFirst), func(a, b *difference) int { return cmp.Compare(a.order, b.order) })
	origins := where(inOrder, func(d *difference) bool { return len(d.causes) == 0 })
	branches := where(inOrder, func(d *difference) bool { return d.role == deciding })

	// A clock or a map's order is a cause wherever it comes into the chain.
	r.add(2, where(nearestFirst, func(d *difference) bool {
		return d.site.Varies && d.role != reading && (!d.oneSided || d.role == deciding)
	})...)
	// A draw from a local generator, as for a camera, is no fault until it decides whether something is written.
	if len(origins) > 0 && origins[0].site.Draws && r.write.oneSided {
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
	l := Line{Kind: Value, File: d.site.File, Line: d.site.Line, A: r.traces[0].print(d.shown[0]), B: r.traces[1].print(d.shown[1])}
	l.Varies = d.site.Varies
	if d.role == reading && len(d.causes) == 0 {
		l.Operand = d.operand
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
		l.A, l.B = caseAt(l.A), caseAt(l.B)
	}
	return l
}

func caseAt(line string) string {
	if line == "" {
		return "no-case"
	}
	return "case-at-" + line
}
