package graph

import (
	"bytes"

	"github.com/laige-go/laige/internal/state/fields"
)

// Differences calls visit for each field in which paired values differ, under the
// path that it has in the first graph. What only one graph has is listed for that
// side alone. It finds nothing if a type has one name and two layouts.
func (p *Pairing) Differences(visit func(fields.Pair)) {
	if p.layoutsDiffer {
		return
	}
	a, b := p.graphs[0], p.graphs[1]
	for block, index := range a.elements {
		if otherBlock, otherIndex, ok := p.Counterpart(0, block, index); ok {
			p.compare([2]leaf{a.listed(block, index), b.listed(otherBlock, otherIndex)}, func(_ [2]leaf, pair fields.Pair) { visit(pair) })
			continue
		}
		a.fieldsOf(block, index, func(f fields.Field) bool {
			visit(fields.Pair{Path: f.Path, A: f.Value})
			return true
		})
	}
	for block, index := range b.elements {
		if _, _, ok := p.Counterpart(1, block, index); ok {
			continue
		}
		b.fieldsOf(block, index, func(f fields.Field) bool {
			visit(fields.Pair{Path: f.Path, B: f.Value})
			return true
		})
	}
	for _, m := range p.moves {
		visit(p.differenceOf(m))
	}
}

// compare visits the leaves in which two paired values differ.
func (p *Pairing) compare(values [2]leaf, visit func([2]leaf, fields.Pair)) {
	if values[0].isFlat() && p.same(values) {
		return
	}
	a, b := p.graphs[0], p.graphs[1]
	for leaves := range p.eachPairedLeaf(values, anyType) {
		if p.same(leaves) {
			continue
		}
		pair := fields.Pair{A: a.value(leaves[0]), B: b.value(leaves[1])}
		// A link to an inserted node prints like any other. The node's fields show it.
		if pair.A.Equal(pair.B) {
			continue
		}
		pair.Path = a.path(leaves[0])
		if leaves[0].Kind == Slice {
			refA, refB := a.Ref(leaves[0].Place, Slice), b.Ref(leaves[1].Place, Slice)
			if refA.Len == refB.Len && refA.Leads() && refB.Leads() && a.isInline(leaves[0]) != b.isInline(leaves[1]) {
				pair.Role = fields.Sharing
			}
		}
		visit(leaves, pair)
	}
}

// same reports whether two leaves, or two flat values, are alike. References
// are if they lead to counterparts.
func (p *Pairing) same(l [2]leaf) bool {
	a, b := p.graphs[0], p.graphs[1]
	bytesA, bytesB := a.Bytes(l[0].Place), b.Bytes(l[1].Place)
	switch {
	case l[0].isFlat():
		return bytes.Equal(bytesA[:l[0].Size], bytesB[:l[1].Size])
	case l[0].hasText:
		return bytes.Equal(a.Image.TextAt(bytesA), b.Image.TextAt(bytesB))
	}
	refA, refB := a.Ref(l[0].Place, l[0].Kind), b.Ref(l[1].Place, l[1].Kind)
	if refA.IsConst() && refB.IsConst() {
		return a.constText(refA, l[0].Kind) == b.constText(refB, l[1].Kind)
	}
	if !refA.Leads() || !refB.Leads() {
		return refA == refB
	}
	if l[0].Kind == Map {
		counterpart := p.counterparts[0][refA.Block]
		return counterpart.paired && counterpart.block == refB.Block && a.Blocks[refA.Block].Count == b.Blocks[refB.Block].Count
	}
	place, ok := p.counterpartAt(0, refA.Place)
	return ok && place == refB.Place && refA.Len == refB.Len
}
