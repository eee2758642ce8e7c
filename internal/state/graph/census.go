package graph

import (
	"bytes"
	"sync"

	"github.com/laige-go/laige/internal/state/fields"
)

// A Census is told of the differences between two graphs, one of which has more
// in it by design, as a client has than a server.
type Census struct {
	// Field is called for each field that differs in objects that both have. Its path may have only
	// its kind, because the name and the values take much longer.
	Field func(kind fields.Path, describe func() fields.Pair)

	// Object is called with the two names of the type of each object that only one has. It is not
	// called for what such an object leads to.
	Object func(name, qualified string)
}

// Take compares two graphs. It returns false, and finds nothing, if a type has one name and two layouts.
func (c Census) Take(a, b *Graph) bool {
	p := pair(a, b, true)
	if p.layoutsDiffer {
		return false
	}
	isShared := sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for block := range a.Blocks {
			names[a.Blocks[block].Type.Name] = names[a.Blocks[block].Type.Name] || p.counterparts[0][block].paired
		}
		return names
	})
	for side, g := range p.graphs {
		for block := range g.Blocks {
			if p.counterparts[side][block].paired {
				c.takeBlock(p, side, block, true)
			} else if p.ownerIsPaired(side, block) {
				c.takeBlock(p, side, block, isShared()[g.Blocks[block].Type.Name])
			}
		}
	}
	for _, block := range p.reordered {
		path := a.nameOf(block).path
		c.Field(path, func() fields.Pair {
			return fields.Pair{Path: path, A: fields.Describe("one-order"), B: fields.Describe("another-order")}
		})
	}
	for _, m := range p.moves {
		c.Field(a.kindAt(m.object.Place, m.object.Type), func() fields.Pair { return p.differenceOf(m) })
	}
	return true
}

func (p *Pairing) ownerIsPaired(side, block int) bool {
	_, ok := p.counterpartAt(side, p.graphs[side].claims().claims[block].Place)
	return ok
}

func (c Census) takeBlock(p *Pairing, side, block int, typeIsShared bool) {
	g, other := p.graphs[side], p.graphs[1-side]
	b, isPaired := &g.Blocks[block], p.counterparts[side][block].paired
	if isPaired && b.Type.isFlat() && p.counterparts[side][block].indexes == nil && p.sameBytes(side, block) {
		return
	}
	for i := range b.Count {
		value := g.listed(block, i)
		otherBlock, j, ok := p.Counterpart(side, block, i)
		switch object := g.objectAt(value); {
		case ok && side == 0:
			p.unlikeLeaves([2]leaf{value, other.listed(otherBlock, j)}, func(leaves [2]leaf) { c.takeLeaves(p, leaves) })
		case ok:
		case value.Kind == Interface && object != nil:
			c.Object(object.owner, object.Name)
		case isPaired || value.Kind == Interface:
			c.Field(g.kindAt(value.Place, value.Type), func() fields.Pair {
				var sides [2]fields.Value
				sides[side] = fields.Describe("present")
				return fields.Pair{Path: g.PathAt(value.Place, value.Type), A: sides[0], B: sides[1]}
			})
			fallthrough
		case !typeIsShared:
			if object != nil && !object.isPart {
				c.Object(object.owner, object.Name)
			}
		}
	}
}

// sameBytes reports whether a paired block of numbers equals its counterpart.
func (p *Pairing) sameBytes(side, block int) bool {
	g, other := p.graphs[side], p.graphs[1-side]
	counterpart := p.counterparts[side][block].block
	return bytes.Equal(g.Bytes(Place{Block: block})[:g.Blocks[block].size()], other.Bytes(Place{Block: counterpart})[:other.Blocks[counterpart].size()])
}

func (c Census) takeLeaves(p *Pairing, leaves [2]leaf) {
	a, b := p.graphs[0], p.graphs[1]
	describe := func() fields.Pair {
		return fields.Pair{Path: a.path(leaves[0]), A: a.value(leaves[0]), B: b.value(leaves[1])}
	}
	// The objects that only one side has explain the length of a list of interfaces, and a link to an inserted node prints like any other.
	if leaves[0].listsInterfaces() || (leaves[0].Kind.IsRef() && a.value(leaves[0]).Equal(b.value(leaves[1]))) {
		return
	}
	c.Field(a.kindAt(leaves[0].Place, leaves[0].Type), describe)
}

func (t *Type) listsInterfaces() bool {
	return (t.Kind == Slice && t.Elem.Kind == Interface) || (t.Kind == Map && t.Elem.value().Type.Kind == Interface)
}

// objectAt returns the named struct that a value is, or that it holds or points to. It may be nil.
func (g *Graph) objectAt(value leaf) *Type {
	t := value.Type
	if t.Kind == Interface {
		if r := g.Ref(value.Place, Interface); r.Leads() {
			t = g.Blocks[r.Block].Type
		}
	}
	if t.Kind == Pointer {
		t = t.Elem
	}
	if t.owner == "" {
		return nil
	}
	return t
}
