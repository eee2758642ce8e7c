package graph

import (
	"bytes"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/fields"
)

// Diff compares two graphs, and lists at most limit of the fields that differ.
// It compares a value with its twin in the [Pairing], under the name that it
// has in a. What only one graph has is listed for that side alone.
func Diff(step string, a, b *Graph, limit int) (fields.Finding, error) {
	p := Pair(a, b)
	if !p.relaid {
		found := fields.NewFinding(step, limit)
		p.report(found.Append)
		if found.Count > 0 {
			return found, nil
		}
	}
	// Names show every difference, if less aptly, and whatever the layout.
	return fields.Diff(step, a.Fields, b.Fields, limit)
}

func (p *Pairing) report(add func(explain.Field, fields.Kind)) {
	a, b := p.graphs[0], p.graphs[1]
	for block, index := range a.elements {
		if twinBlock, twinIndex, ok := p.Twin(0, block, index); ok {
			p.compare([2]leaf{a.listed(block, index), b.listed(twinBlock, twinIndex)}, add)
			continue
		}
		a.fieldsOf(block, index, func(f fields.Field) bool {
			add(explain.Field{Name: f.Name, A: f.Value}, f.Kind)
			return true
		})
	}
	for block, index := range b.elements {
		if _, _, ok := p.Twin(1, block, index); ok {
			continue
		}
		b.fieldsOf(block, index, func(f fields.Field) bool {
			add(explain.Field{Name: f.Name, B: f.Value}, f.Kind)
			return true
		})
	}
}

// compare adds the leaves in which two paired values differ.
func (p *Pairing) compare(values [2]leaf, add func(explain.Field, fields.Kind)) {
	if values[0].isFlat() && p.same(values) {
		return
	}
	for leaves := range twinLeaves(values, anyType) {
		if p.same(leaves) {
			continue
		}
		a, b := p.graphs[0].field(leaves[0]), p.graphs[1].field(leaves[1])
		// A link to an inserted node prints like any other. The node's fields show it.
		lengthA, _, sharedA := strings.Cut(a.Value, ",at=")
		lengthB, _, sharedB := strings.Cut(b.Value, ",at=")
		if leaves[0].Kind == Slice && lengthA == lengthB && sharedA != sharedB {
			a.Kind = fields.Sharing
		}
		if a.Value != b.Value {
			add(explain.Field{Name: a.Name, A: a.Value, B: b.Value}, a.Kind)
		}
	}
}

// same reports whether two leaves, or two flat values, are alike. References
// are if they lead to twins.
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
	if !refA.Leads() || !refB.Leads() {
		return refA == refB
	}
	if l[0].Kind == Map {
		twin := p.twins[0][refA.Block]
		return twin.paired && twin.block == refB.Block && a.Blocks[refA.Block].Count == b.Blocks[refB.Block].Count
	}
	place, ok := p.twinPlace(0, refA.Place)
	return ok && place == refB.Place && refA.Len == refB.Len
}
