package graph

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// sumOfElement is sumAt for an element of a list. If that is a pointer, or an
// interface that holds one, it stands for what it leads to.
func (g *Graph) sumOfElement(block, index int) uint64 {
	p := g.element(block, index)
	for _, kind := range []Kind{Interface, Pointer} {
		if g.Blocks[p.Block].Type.Kind == kind && g.Ref(p, kind).Leads() {
			p = g.Ref(p, kind).Place
		}
	}
	return g.sumAt(p)
}

// sumAt returns a hash by which to recognise the value in which a place lies.
// It covers the value and what that owns, but no later node of its own list.
func (g *Graph) sumAt(p Place) uint64 {
	if g.sums == nil {
		g.sums = make([]uint64, len(g.Blocks))
		for _, block := range slices.Backward(g.claims().order) {
			for i := range g.Blocks[block].Count {
				g.sums[block] = mix(g.sums[block], g.sumAt(g.element(block, i)))
			}
		}
	}
	t := g.Blocks[p.Block].Type
	p.Offset -= p.Offset % t.Size
	if t.isFlat() {
		return xxh3.Hash(g.Bytes(p)[:t.Size])
	}
	var sum uint64
	t.leaves(p, anyType, func(l leaf) bool {
		switch b := g.Bytes(l.Place); {
		case l.hasText:
			sum = mix(sum, xxh3.Hash(g.Image.TextAt(b)))
		case !l.hasRefs || g.Ref(l.Place, l.Kind).IsConst():
			sum = mix(sum, xxh3.Hash(b[:l.Size]))
		default:
			if block, ok := g.owned(l); ok && g.Blocks[block].Type != t {
				sum = mix(sum, g.sums[block])
			}
		}
		return true
	})
	return sum
}

// mix adds a hash to a sequence of them. The factor is odd, so no earlier one is lost.
func mix(sum, next uint64) uint64 { return (sum^sum>>29)*0x9e3779b97f4a7c15 + next }
