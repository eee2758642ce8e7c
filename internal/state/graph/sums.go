package graph

import (
	"iter"
	"slices"

	"github.com/zeebo/xxh3"
)

// sumOfElement is sumOf for an element of a list. If that is a pointer, or an
// interface that holds one, it stands for what it leads to.
func (g *Graph) sumOfElement(block, index int) uint64 {
	return g.sumOf(g.objectOf(leaf{g.element(block, index), g.Blocks[block].Type}))
}

// objectOf returns what a pointer or an interface leads to, and any other value as it is.
func (g *Graph) objectOf(value leaf) leaf {
	for _, kind := range []Kind{Interface, Pointer} {
		if value.Kind == kind && g.Ref(value.Place, kind).Leads() {
			value = g.valueAround(g.Ref(value.Place, kind).Place)
		}
	}
	return value
}

// valueAround returns the value of a block in which a place lies.
func (g *Graph) valueAround(p Place) leaf {
	t := g.Blocks[p.Block].Type
	p.Offset -= p.Offset % t.Size
	return leaf{p, t}
}

// sumAt is sumOf for the value in which a place lies.
func (g *Graph) sumAt(p Place) uint64 { return g.sumOf(g.valueAround(p)) }

// sumOf returns a hash by which to recognise a value. It covers what the value owns too,
// but no later node of its own list.
func (g *Graph) sumOf(value leaf) uint64 {
	if g.sums == nil {
		g.sums = make([]uint64, len(g.Blocks))
		for _, block := range slices.Backward(g.claims().order) {
			b := &g.Blocks[block]
			if b.Count > 1 && b.Type.isFlat() {
				g.sums[block] = xxh3.Hash(g.Bytes(Place{Block: block})[:b.size()])
				continue
			}
			for i := range b.Count {
				g.sums[block] = mix(g.sums[block], g.sumOwned(leaf{g.element(block, i), b.Type}))
			}
		}
	}
	if b := &g.Blocks[value.Block]; b.Count == 1 && b.Type == value.Type {
		return g.sums[value.Block]
	}
	return g.sumOwned(value)
}

// sumOwned is sumOf, once the blocks that the value owns have their sums.
func (g *Graph) sumOwned(value leaf) uint64 {
	sum := g.ShallowSum(value.Place, value.Type)
	value.eachRef(value.Place, func(l leaf) bool {
		if readInt(g.Bytes(l.Place)) == Nil {
			return true
		}
		if r := g.Ref(l.Place, l.Kind); r.IsConst() {
			sum = mix(sum, mix(xxh3.HashString(g.constName(r)), uint64(r.Offset)<<32|uint64(r.Len)))
		} else if block, ok := g.owned(l); ok && g.Blocks[block].Type != value.Type {
			sum = mix(sum, g.sums[block])
		}
		return true
	})
	return sum
}

// ShallowSum returns a hash of the numbers and the text of the value at a place, and not of what it leads to.
func (g *Graph) ShallowSum(p Place, t *Type) (sum uint64) {
	switch {
	case t.isFlat():
		return xxh3.Hash(g.Bytes(p)[:t.Size])
	case t.Kind.IsRef():
		return 0
	case !t.isComposite():
		return xxh3.Hash(g.Image.TextAt(g.Bytes(p)))
	}
	for i := range t.Len {
		sum = mix(sum, g.ShallowSum(p.Plus(i*t.Elem.Size), t.Elem))
	}
	for _, s := range t.valueSteps {
		if s.Type == nil {
			sum = mix(sum, xxh3.Hash(g.Bytes(p)[s.offset:][:s.size]))
		} else if !s.Kind.IsRef() {
			sum = mix(sum, g.ShallowSum(p.Plus(s.offset), s.Type))
		}
	}
	return sum
}

// ValuesOf returns the values of a type, by its name, that lie in a block.
func (g *Graph) ValuesOf(block int, typeName string) iter.Seq2[Place, *Type] {
	return func(yield func(Place, *Type) bool) {
		var search func(leaf) bool
		search = func(value leaf) bool {
			if value.Name == typeName {
				return yield(value.Place, value.Type)
			}
			for i := range value.Len {
				if !search(leaf{value.Plus(i * value.Elem.Size), value.Elem}) {
					return false
				}
			}
			for _, f := range value.Fields {
				if !search(leaf{value.Plus(f.Offset), f.Type}) {
					return false
				}
			}
			return true
		}
		for i := range g.Blocks[block].Count {
			if !search(leaf{g.element(block, i), g.Blocks[block].Type}) {
				return
			}
		}
	}
}

// mix adds a hash to a sequence of them. The factor is odd, so no earlier one is lost.
func mix(sum, next uint64) uint64 { return (sum^sum>>29)*0x9e3779b97f4a7c15 + next }
