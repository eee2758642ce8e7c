package graph

import (
	"bytes"
	"fmt"
	"slices"
)

// A Pairing says which value of one graph is which of another. It follows both
// from their roots, and steps over what only one has, so that an inserted
// element does not shift all that come after it.
type Pairing struct {
	graphs [2]*Graph

	// counterparts has, for each side, the counterpart of each block.
	counterparts [2][]counterpart

	// surplus has, by a type's name, how many more blocks of it the first graph
	// has that are not yet accounted for.
	surplus map[string]int

	// waiting holds references at one place in both graphs, by the worse of their ranks.
	waiting [ranks][][2]leaf

	// alike remembers which types of the first graph have the layout of which of the second.
	alike map[[2]*Type]bool

	// layoutsDiffer is set if a type has one name and two layouts, as it may in two builds.
	layoutsDiffer bool

	// orders has the permutations that have been found, and moves the difference that stands for each.
	orders map[listKey][]int
	moves  []move

	// byType pairs the elements of a list of interfaces with those that hold the same
	// type, wherever they stand. reordered has the first graph's lists where that changes their order.
	byType    bool
	reordered []int
}

// A counterpart is a block of the other graph.
type counterpart struct {
	block  int
	paired bool

	// indexes has the counterpart of each value, or -1. It is nil if they go by position.
	indexes []int32
}

// lookAhead is how many inserted values in a row are recognised as such.
const lookAhead = 64

// Pair pairs the values of two graphs.
func Pair(a, b *Graph) *Pairing { return pair(a, b, false) }

func pair(a, b *Graph, byType bool) *Pairing {
	p := &Pairing{byType: byType, graphs: [2]*Graph{a, b}, surplus: map[string]int{}, alike: map[[2]*Type]bool{}, orders: map[listKey][]int{}}
	for side, g := range p.graphs {
		p.counterparts[side] = make([]counterpart, len(g.Blocks))
		counts := map[*Type]int{}
		for _, block := range g.Blocks {
			counts[block.Type]++
		}
		for t, count := range counts {
			p.surplus[t.Name] += count * (1 - 2*side)
		}
	}
	p.pairBlocks([2]int{0, 0})
	for rank := 0; rank < len(p.waiting); rank++ {
		if len(p.waiting[rank]) > 0 {
			refs := p.waiting[rank][0]
			p.waiting[rank] = p.waiting[rank][1:]
			p.follow(refs)
			// That may have brought references of a better rank.
			rank = -1
		}
	}
	return p
}

// Counterpart returns the value of the other graph that is paired with one of a side,
// which is 0 or 1.
func (p *Pairing) Counterpart(side, block, index int) (otherBlock, otherIndex int, ok bool) {
	t := &p.counterparts[side][block]
	if t.indexes != nil {
		index = int(t.indexes[index])
	}
	return t.block, index, t.paired && index >= 0 && index < p.graphs[1-side].Blocks[t.block].Count
}

// CounterpartBlock returns the block of the second graph that is paired with one of the first.
func (p *Pairing) CounterpartBlock(block int) (otherBlock int, ok bool) {
	return p.counterparts[0][block].block, p.counterparts[0][block].paired
}

// counterpartAt is [Pairing.Counterpart] for a place within a value.
func (p *Pairing) counterpartAt(side int, place Place) (Place, bool) {
	size := p.graphs[side].Blocks[place.Block].Type.Size
	block, index, ok := p.Counterpart(side, place.Block, place.Offset/size)
	return Place{block, index*size + place.Offset%size}, ok
}

// follow pairs the blocks that two references lead to, if both are free.
func (p *Pairing) follow(refs [2]leaf) {
	var blocks [2]int
	for side, g := range p.graphs {
		blocks[side] = g.Ref(refs[side].Place, refs[side].Kind).Block
		if p.counterparts[side][blocks[side]].paired {
			return
		}
	}
	if refs[0].Kind == Pointer {
		blocks = p.skipInsertedNodes(blocks)
	}
	p.pairBlocks(blocks)
}

func (p *Pairing) pairBlocks(blocks [2]int) {
	a, b := &p.graphs[0].Blocks[blocks[0]], &p.graphs[1].Blocks[blocks[1]]
	if a.Role != b.Role || a.Type.Name != b.Type.Name {
		return
	}
	if !p.sameLayout(a.Type, b.Type) {
		p.layoutsDiffer = true
		return
	}
	var indexes [2][]int32
	if a.Role == Entries {
		indexes = p.matchKeys(blocks)
	} else if p.byType && a.Type.Kind == Interface {
		indexes = p.alignByType(blocks)
	} else if a.Count != b.Count {
		indexes = p.unpaired(blocks)
		p.align(blocks, [2][]int{upTo(a.Count), upTo(b.Count)}, indexes)
	} else {
		indexes = p.pairByOrder(blocks)
	}
	for side := range p.counterparts {
		p.counterparts[side][blocks[side]] = counterpart{block: blocks[1-side], paired: true, indexes: indexes[side]}
	}
	for i := 0; i < a.Count && a.Type.hasRefs; i++ {
		if _, j, ok := p.Counterpart(0, blocks[0], i); ok {
			p.addRefs([2]leaf{{p.graphs[0].element(blocks[0], i), a.Type}, {p.graphs[1].element(blocks[1], j), b.Type}})
		}
	}
}

// addRefs makes the references in two paired values wait for their turn.
func (p *Pairing) addRefs(values [2]leaf) {
	a, b := values[0], values[1]
	switch {
	case a.Kind.IsRef():
		p.addRef(values)
	case a.Kind == Array && a.hasRefs:
		for pair := range p.pairedElements(values) {
			p.addRefs(pair)
		}
	}
	for i, s := range a.refSteps {
		if s.Kind.IsRef() && readInt(p.graphs[0].Bytes(a.Plus(s.offset))) <= Nil {
			continue
		}
		p.addRefs([2]leaf{{a.Plus(s.offset), s.Type}, {b.Plus(s.offset), b.refSteps[i].Type}})
	}
}

func (p *Pairing) addRef(refs [2]leaf) {
	worst := best
	for side, g := range p.graphs {
		r := g.Ref(refs[side].Place, refs[side].Kind)
		if !r.Leads() {
			return
		}
		if c := &g.claims().claims[r.Block]; c.Place == refs[side].Place {
			worst = max(worst, c.rank)
		} else {
			worst = nameless
		}
	}
	p.waiting[worst] = append(p.waiting[worst], refs)
}

func (p *Pairing) sameLayout(a, b *Type) bool {
	if a == b {
		return true
	}
	same, known := p.alike[[2]*Type{a, b}]
	if !known {
		same = a.Kind == b.Kind && a.Number == b.Number && a.Len == b.Len && (a.Kind != Array || p.sameLayout(a.Elem, b.Elem)) &&
			slices.EqualFunc(a.Fields, b.Fields, func(f, g Field) bool { return f.Name == g.Name && p.sameLayout(f.Type, g.Type) })
		p.alike[[2]*Type{a, b}] = same
	}
	return same
}

// unpaired returns lists of indexes for two blocks, in which no value has a counterpart yet.
func (p *Pairing) unpaired(blocks [2]int) (indexes [2][]int32) {
	for side, g := range p.graphs {
		indexes[side] = slices.Repeat([]int32{-1}, g.Blocks[blocks[side]].Count)
	}
	return indexes
}

// matchKeys pairs the entries of two maps.
func (p *Pairing) matchKeys(blocks [2]int) (indexes [2][]int32) {
	if haveSameKeys(p.graphs, blocks) {
		return indexes
	}
	indexes = p.unpaired(blocks)
	inB := make(map[string]int, len(indexes[1]))
	for j := range indexes[1] {
		inB[p.keyOf(1, blocks[1], j)] = j
	}
	for i := range indexes[0] {
		if j, ok := inB[p.keyOf(0, blocks[0], i)]; ok && indexes[1][j] < 0 {
			indexes[0][i], indexes[1][j] = int32(j), int32(i)
		}
	}
	return indexes
}

// haveSameKeys is a quick proof that two maps of one layout have the same keys in the same order.
func haveSameKeys(graphs [2]*Graph, blocks [2]int) bool {
	a, b := &graphs[0].Blocks[blocks[0]], &graphs[1].Blocks[blocks[1]]
	if a.Count != b.Count || (a.Count > 0 && a.Type.key().Type.hasRefs) {
		return false
	}
	for i := range a.Count {
		keys := [2]leaf{{graphs[0].element(blocks[0], i), a.Type.key().Type}, {graphs[1].element(blocks[1], i), b.Type.key().Type}}
		if !allAlike(graphs, keys, func(texts [2]leaf) bool { return haveSameText(graphs, texts) }) {
			return false
		}
	}
	return true
}

func haveSameText(graphs [2]*Graph, texts [2]leaf) bool {
	a, b := graphs[0], graphs[1]
	return bytes.Equal(a.Image.TextAt(a.Bytes(texts[0].Place)), b.Image.TextAt(b.Bytes(texts[1].Place)))
}

// keyOf prints a key so that its counterpart prints alike. A pointer goes by the place
// that it leads to in the first graph, or else by what it finds there.
func (p *Pairing) keyOf(side, block, index int) string {
	g := p.graphs[side]
	return g.keyText(g.element(block, index), func(r Ref, _ *Type) string {
		counterpart, ok := p.counterpartAt(side, r.Place)
		switch {
		case !ok:
			return fmt.Sprint(g.sumAt(r.Place))
		case side == 0:
			return fmt.Sprint(r.Place)
		}
		return fmt.Sprint(counterpart)
	})
}
