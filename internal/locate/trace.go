package locate

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/laige-go/laige/internal/base/packed"
	"github.com/laige-go/laige/internal/locate/instrument"
	"github.com/laige-go/laige/internal/locate/probe"
	"github.com/laige-go/laige/internal/state/fields"
)

// A trace is one side's record of a step, as a tree of calls.
type trace struct {
	// root stands for the engine, which makes the outermost calls.
	root node

	// names has the text of each string, by its hash.
	names map[uint64]string

	// muted has the functions of which some call was cut short.
	cut   bool
	muted []*instrument.Site

	// events is the log of the watched sites.
	events []event
}

// A frame is one call of a function.
type frame struct {
	site      *instrument.Site
	arguments values
	nodes     []node

	// spawned is set for the first function of another goroutine.
	spawned bool

	// cut is set if the trace lacks the end of the call.
	cut, hasLeft bool
}

// A node is one execution of a site.
type node struct {
	site          *instrument.Site
	reads, writes values
	calls         []*frame
}

// values are a list of them, as a trace has it. Most are never looked at twice.
type values []byte

// leaves returns the leaves of each value.
func (v values) leaves() (all [][]probe.Leaf) {
	p := parser{packed.Cursor{Rest: v}}
	for range p.count() {
		var leaves []probe.Leaf
		for range p.count() {
			leaves = append(leaves, probe.Leaf{Kind: probe.Kind(p.Uint64()), Bits: p.Uint64()})
		}
		all = append(all, leaves)
	}
	return all
}

type parser struct{ packed.Cursor }

// count reads the length of a list, which cannot have more items than there are bytes.
func (p *parser) count() int { return p.Int(len(p.Rest)) }

func (p *parser) values() values {
	start := p.Rest
	for range p.count() {
		for range 2 * p.count() {
			p.Uint64()
		}
	}
	return start[:len(start)-len(p.Rest)]
}

var errBadTrace = errors.New("a trace is damaged")

func parseTrace(data []byte, sites []*instrument.Site) (*trace, error) {
	t := &trace{names: map[uint64]string{}}
	// Frame 0 is the engine's.
	frames := []*frame{nil}
	for p := (parser{packed.Cursor{Rest: data}}); len(p.Rest) > 0; {
		event := probe.Event(p.Uint64())
		if event == probe.Cut {
			t.cut = true
			for _, f := range frames[1:] {
				f.cut = f.cut || !f.hasLeft
			}
			break
		}
		if event == probe.Name {
			t.readName(&p)
			continue
		}
		number, site := p.Uint64(), p.Uint64()
		entering := event == probe.Enter || event == probe.Spawn
		if entering {
			// Frames are numbered in order, so only the caller's number says anything.
			number = p.Uint64()
		}
		list := p.values()
		if p.Failed() || site >= uint64(len(sites)) || number >= uint64(len(frames)) || (number == 0 && !entering) {
			return nil, errBadTrace
		}
		if f := frames[number]; entering {
			callee := &frame{site: sites[site], arguments: list, spawned: event == probe.Spawn}
			frames = append(frames, callee)
			caller := &t.root
			if f != nil && len(f.nodes) > 0 {
				caller = &f.nodes[len(f.nodes)-1]
			}
			caller.calls = append(caller.calls, callee)
		} else if event == probe.Mute {
			f.cut, t.muted = true, append(t.muted[:0], f.site)
		} else {
			f.add(event, sites[site], list)
		}
	}
	return t, nil
}

func (t *trace) readName(p *parser) {
	hash, size := p.Uint64(), p.count()
	t.names[hash] = string(p.Bytes(size))
}

func (f *frame) add(event probe.Event, site *instrument.Site, list values) {
	last := len(f.nodes) - 1
	f.hasLeft = f.hasLeft || event == probe.Leave
	switch {
	case event == probe.Before:
		f.nodes = append(f.nodes, node{site: site, reads: list})
	case event == probe.Leave && last >= 0 && f.nodes[last].site.Kind == instrument.Return:
		f.nodes[last].writes = list
	case event == probe.After && last >= 0 && f.nodes[last].site == site && f.nodes[last].writes == nil:
		f.nodes[last].writes = list
	}
}

// numberKinds has the kind of field for each leaf that is a number.
var numberKinds = map[probe.Kind]fields.Kind{
	probe.Bool: fields.Bool, probe.Int: fields.Int, probe.Uint: fields.Uint,
	probe.Float32: fields.Float32, probe.Float64: fields.Float64, probe.Fixed: fields.Fixed,
}

// print writes a leaf as a report writes a field. It has no spaces.
func (t *trace) print(leaf probe.Leaf) string {
	switch {
	case leaf.Kind == 0:
		return ""
	case leaf.Kind == probe.Text:
		return fields.Quote(t.names[leaf.Bits])
	case leaf.Kind == probe.Address && leaf.Bits == 0:
		return "nil"
	case leaf.Kind == probe.Address:
		return "0x" + strconv.FormatUint(leaf.Bits, 16)
	}
	return fields.Value{Kind: numberKinds[leaf.Kind], Bits: leaf.Bits}.String()
}

// A cursor goes through the nodes of a frame, and knows how far the function has
// come: through which pass of which loops, to which site. That is what lines two
// frames up again after they have taken different branches.
type cursor struct {
	nodes []node

	// progress has, for each loop around the node, its offset and its pass, and
	// then the node's own offset. It grows as the function runs, but for a goto.
	progress []int
	passes   []int
}

func newCursor(f *frame) *cursor {
	c := new(cursor)
	if f != nil {
		c.nodes = f.nodes
	}
	c.arrive()
	return c
}

// take returns the next node.
func (c *cursor) take() *node {
	n := &c.nodes[0]
	c.nodes = c.nodes[1:]
	c.arrive()
	return n
}

func (c *cursor) arrive() {
	c.progress = c.progress[:0]
	if len(c.nodes) == 0 {
		c.progress = append(c.progress, math.MaxInt)
		return
	}
	site := c.nodes[0].site
	depth := len(site.Loops)
	c.passes = append(c.passes, make([]int, max(depth-len(c.passes), 0))...)[:depth]
	if site.IsHead() {
		c.passes[depth-1]++
	}
	for i, head := range site.Loops {
		c.progress = append(c.progress, head.Offset, c.passes[i])
	}
	c.progress = append(c.progress, site.Offset)
}

// aligned yields the nodes of two frames side by side. One that only one side has
// comes with nil. Either frame may be nil.
func aligned(frames [2]*frame) func(yield func([2]*node) bool) {
	return func(yield func([2]*node) bool) {
		a, b := newCursor(frames[0]), newCursor(frames[1])
		// Where a trace has been cut, nothing is known to differ.
		isCut := func(c *cursor, f *frame) bool { return f != nil && f.cut && len(c.nodes) <= 1 }
		for len(a.nodes)+len(b.nodes) > 0 && !isCut(a, frames[0]) && !isCut(b, frames[1]) {
			var nodes [2]*node
			order := slices.Compare(a.progress, b.progress)
			if order <= 0 {
				nodes[0] = a.take()
			}
			if order >= 0 {
				nodes[1] = b.take()
			}
			if !yield(nodes) {
				return
			}
		}
	}
}
