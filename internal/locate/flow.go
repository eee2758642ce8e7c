package locate

import (
	"slices"

	"github.com/laige-go/laige/internal/locate/instrument"
)

// A difference is something that the sides did not read, write or decide alike,
// with the earlier ones that explain it. One without causes is where the sides parted.
type difference struct {
	site   *instrument.Site
	causes []*difference

	// order counts the differences as they happened.
	order int

	// shown is the first leaf that differs, if any was seen, and operand is what has it.
	shown   pair
	operand string

	// feeders are the sites that last wrote the variables that this one read.
	feeders []*instrument.Site

	role role

	// oneSided is set if only one side came here, and alone then says which.
	oneSided bool
	alone    int

	// call is the innermost call on the way here that only one side made, if there is one.
	call *instrument.Site

	// read is the operand of a reading.
	read *instrument.Operand
}

type role uint8

const (
	reading   role = iota
	receiving      // an argument
	writing
	deciding
	calling
)

// A flow goes through two traces, and links each difference to its causes.
type flow struct {
	*memory
	count int

	// definitions has the site that last wrote each variable, differing or not.
	definitions map[string]*instrument.Site

	// call is that of the differences that are being made.
	call *instrument.Site

	// ran has the sites that either side has run.
	ran map[*instrument.Site]bool

	// observe hears of every site that ran. Its difference is nil if it had none.
	observe func(e *execution, d *difference)
}

// An execution is one site that ran on both sides, or on one.
type execution struct {
	site  *instrument.Site
	nodes [2]*node

	// control is why only one side ran it, if that is so.
	control *difference

	// reads has the differences of each operand, and returns those of the calls' results.
	reads   [][]*difference
	returns []*difference

	// objects are the addresses that it gave to code without probes, and written
	// has the leaves of each operand that it wrote.
	objects []pair
	written [][]pair
}

func (e *execution) isOneSided() bool { return e.nodes[0] == nil || e.nodes[1] == nil }

// hasUnseenEffect reports whether the site may have changed something that its probes do not show.
func (e *execution) hasUnseenEffect() bool {
	writesUnseen := slices.ContainsFunc(e.written, func(pairs []pair) bool { return len(pairs) == 0 })
	return (writesUnseen && e.site.Kind != instrument.Choice) || (e.site.CallsUnprobed && e.site.Kind == instrument.Statement)
}

// writes returns the operands that the site writes.
func (e *execution) writes() []instrument.Operand {
	if e.site.Kind == instrument.Return {
		return e.site.Function.Writes
	}
	return e.site.Writes
}

func (f *flow) newDifference(site *instrument.Site, r role, causes ...*difference) *difference {
	f.count++
	d := &difference{site: site, role: r, order: f.count, call: f.call}
	for _, cause := range causes {
		if cause != nil && !slices.Contains(d.causes, cause) {
			d.causes = append(d.causes, cause)
		}
	}
	for _, o := range site.Reads {
		if feeder := f.definitions[o.Variable]; feeder != nil && o.Variable != "" {
			d.feeders = append(d.feeders, feeder)
		}
	}
	return d
}

// pairUp returns the leaves of each operand, side by side. An operand that was
// not seen has none.
func pairUp(operands []instrument.Operand, lists [2]values) [][]pair {
	all := make([][]pair, len(operands))
	for side, list := range lists {
		recorded := list.leaves()
		for i, o := range operands {
			if !o.Seen || len(recorded) == 0 {
				continue
			}
			for j, leaf := range recorded[0] {
				if j == len(all[i]) {
					all[i] = append(all[i], pair{})
				}
				all[i][j][side] = leaf
			}
			recorded = recorded[1:]
		}
	}
	return all
}

// both returns a part of each side's node or frame, where that side has one.
func both[T, Part any](sides [2]*T, part func(*T) Part) (parts [2]Part) {
	for side, t := range sides {
		if t != nil {
			parts[side] = part(t)
		}
	}
	return parts
}

func (f *flow) differing(pairs []pair, trusting bool) []pair {
	return slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return !f.differs(p, trusting) })
}

// function follows one call, and returns the difference in its results, if any.
// If only one side made the call, control is why.
func (f *flow) function(frames [2]*frame, caller *execution, control *difference) (returned *difference) {
	if control == nil {
		f.receive(frames, caller)
	}
	// loops has what each running loop did before its first pass, by depth.
	var loops []*execution
	split := control
	for nodes := range aligned(frames) {
		e := &execution{nodes: nodes}
		sites := both(nodes, func(n *node) *instrument.Site { return n.site })
		e.site = sites[0]
		if e.site == nil {
			e.site = sites[1]
		}
		depth := len(e.site.Loops)
		var loop *execution
		if e.site.Kind == instrument.Pass && depth <= len(loops) {
			loop = loops[depth-1]
		}
		if e.isOneSided() {
			if split == nil {
				// No condition says why a range ends sooner on one side.
				split = f.newDifference(e.site, deciding, f.inputs(loop, true)...)
				split.oneSided, split.alone = true, slices.Index(nodes[:], nil)^1
			}
			e.control = split
		}
		d := f.execute(e, loop)
		switch {
		case e.isOneSided():
		case d != nil && d.role == deciding:
			split = d
		default:
			split = nil
		}
		if e.site.Kind == instrument.Loop {
			loops = append(loops[:min(depth, len(loops))], e)
		}
		if e.site.Kind == instrument.Return {
			returned = latest(returned, d)
		}
	}
	return returned
}

// receive takes the arguments of a call that both sides made.
func (f *flow) receive(frames [2]*frame, caller *execution) {
	site := frames[0].site
	for i, pairs := range pairUp(site.Reads, both(frames, func(fr *frame) values { return fr.arguments })) {
		o := &site.Reads[i]
		delete(f.definitions, o.Variable)
		pairs = f.differing(pairs, true)
		if len(pairs) == 0 {
			continue
		}
		causes := f.inputs(caller, true)
		// An argument that was passed on as it was read needs no other cause.
		if same := slices.IndexFunc(causes, func(d *difference) bool { return d.shown == pairs[0] }); same >= 0 {
			causes = causes[same : same+1]
		}
		if len(causes) == 0 && caller.site != nil && !frames[0].spawned {
			computed := f.newDifference(caller.site, writing, f.hiddenInputs(caller)...)
			computed.shown = pairs[0]
			causes = append(causes, computed)
		}
		d := f.newDifference(site, receiving, causes...)
		d.shown, d.operand = pairs[0], o.Text
		f.write(o, pairs, d)
	}
}

// inputs returns the differences that a site has read, or got back from calls.
// What it only passed to those calls is left out, unless passedToo is set.
func (f *flow) inputs(e *execution, passedToo bool) (all []*difference) {
	if e == nil {
		return nil
	}
	for i, reads := range e.reads {
		if passedToo || !e.site.Reads[i].Passed {
			all = append(all, reads...)
		}
	}
	return append(all, e.returns...)
}

// hiddenInputs returns the differences that a site may have read where no probe could see it.
func (f *flow) hiddenInputs(e *execution) (all []*difference) {
	if e == nil {
		return nil
	}
	all = f.possibleWriters(e, func(o *instrument.Operand) bool { return !o.Seen })
	if e.site.CallsUnprobed {
		for _, p := range e.objects {
			all = append(all, latest(f.touched[0][p[0].Bits], f.touched[1][p[1].Bits]))
		}
	}
	return slices.DeleteFunc(all, func(d *difference) bool { return d == nil })
}

// possibleWriters returns the differences that may have been written to some of a site's operands.
func (f *flow) possibleWriters(e *execution, wanted func(*instrument.Operand) bool) (all []*difference) {
	for i := range e.site.Reads {
		if o := &e.site.Reads[i]; wanted(o) && f.latestWriter(o) != nil {
			all = append(all, f.latestWriter(o))
		}
	}
	return all
}
