package graph

import (
	"github.com/laige-go/laige/internal/state/fields"
)

// A Census is told of the differences between two graphs, one of which has more
// in it by design, as a client has than a server.
type Census struct {
	// Field is called for each field that differs in objects that both have.
	Field func(fields.Path)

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
	shared := map[string]bool{}
	for block := range a.Blocks {
		shared[a.Blocks[block].Type.Name] = shared[a.Blocks[block].Type.Name] || p.counterparts[0][block].paired
	}
	for side, g := range p.graphs {
		for block := range g.Blocks {
			if p.counterparts[side][block].paired || p.ownerIsPaired(side, block) {
				c.takeBlock(p, side, block, shared[g.Blocks[block].Type.Name])
			}
		}
	}
	for _, block := range p.reordered {
		c.Field(a.nameOf(block).path)
	}
	for _, m := range p.moves {
		c.Field(p.differenceOf(m).Path)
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
	for i := range b.Count {
		value := g.listed(block, i)
		otherBlock, j, ok := p.Counterpart(side, block, i)
		switch object := g.objectAt(value); {
		case ok && side == 0:
			p.compare([2]leaf{value, other.listed(otherBlock, j)}, func(leaves [2]leaf, difference fields.Pair) {
				// The objects that only one side has explain the length of such a list.
				if !leaves[0].listsInterfaces() {
					c.Field(difference.Path)
				}
			})
		case ok:
		case value.Kind == Interface && object != nil:
			c.Object(object.owner, object.Name)
		case isPaired || value.Kind == Interface:
			c.Field(g.PathAt(value.Place, value.Type))
			fallthrough
		case !typeIsShared:
			if object != nil && !object.isPart {
				c.Object(object.owner, object.Name)
			}
		}
	}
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
