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
			p.compare([2]leaf{a.listed(block, index), b.listed(otherBlock, otherIndex)}, visit)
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
func (p *Pairing) compare(values [2]leaf, visit func(fields.Pair)) {
	a, b := p.graphs[0], p.graphs[1]
	p.unlikeLeaves(values, func(leaves [2]leaf) {
		pair := fields.Pair{A: a.value(leaves[0]), B: b.value(leaves[1])}
		// A link to an inserted node prints like any other. The node's fields show it.
		if pair.A.Equal(pair.B) {
			return
		}
		pair.Path = a.path(leaves[0])
		if leaves[0].Kind == Slice {
			refA, refB := a.Ref(leaves[0].Place, Slice), b.Ref(leaves[1].Place, Slice)
			if refA.Len == refB.Len && refA.Leads() && refB.Leads() && a.isInline(leaves[0]) != b.isInline(leaves[1]) {
				pair.Role = fields.Sharing
			}
		}
		visit(pair)
	})
}

// unlikeLeaves visits the leaves of two paired values that are not the same.
func (p *Pairing) unlikeLeaves(values [2]leaf, visit func([2]leaf)) {
	a, b := values[0], values[1]
	switch {
	case p.sameThroughout(values):
		return
	case !a.isComposite():
		visit(values)
	case a.Kind == Array:
		for pair := range p.pairedElements(values) {
			p.unlikeLeaves(pair, visit)
		}
	}
	for i, f := range a.Fields {
		p.unlikeLeaves([2]leaf{{a.Plus(f.Offset), f.Type}, {b.Plus(f.Offset), b.Fields[i].Type}}, visit)
	}
}

// sameThroughout is same for any two values, whose arrays it compares by position.
func (p *Pairing) sameThroughout(values [2]leaf) bool {
	return allAlike(p.graphs, values, p.same)
}

// allAlike reports whether two values of one layout have the same numbers, and their other leaves are alike.
func allAlike(graphs [2]*Graph, values [2]leaf, isAlike func([2]leaf) bool) bool {
	a, b := values[0], values[1]
	bytesA, bytesB := graphs[0].Bytes(a.Place), graphs[1].Bytes(b.Place)
	switch {
	case a.isFlat():
		return bytes.Equal(bytesA[:a.Size], bytesB[:a.Size])
	case !a.isComposite():
		return isAlike(values)
	}
	for i := range a.Len {
		if offset := i * a.Elem.Size; !allAlike(graphs, [2]leaf{{a.Plus(offset), a.Elem}, {b.Plus(offset), b.Elem}}, isAlike) {
			return false
		}
	}
	for i, s := range a.valueSteps {
		switch {
		case s.Type == nil:
			if !bytes.Equal(bytesA[s.offset:][:s.size], bytesB[s.offset:][:s.size]) {
				return false
			}
		case s.Kind.IsRef() && readInt(bytesA[s.offset:]) == Nil && readInt(bytesB[s.offset:]) == Nil:
		case !allAlike(graphs, [2]leaf{{a.Plus(s.offset), s.Type}, {b.Plus(s.offset), b.valueSteps[i].Type}}, isAlike):
			return false
		}
	}
	return true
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
		return haveSameText(p.graphs, l)
	}
	refA, refB := a.Ref(l[0].Place, l[0].Kind), b.Ref(l[1].Place, l[1].Kind)
	if refA.IsConst() && refB.IsConst() {
		return a.sameConstant(refA, b, refB)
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
