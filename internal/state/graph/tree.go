package graph

import (
	"slices"
	"sort"
)

// A tree picks, of all the references to a block, the one that gives it its
// name: its owner. Names should be those that a programmer would use, and should
// stay as they are while the game runs. So a unit is game.Units[3], and not
// game.Target for as long as it is the target.
type tree struct {
	// claims has the winning claim for each block.
	claims []claim

	// order lists the blocks so that each comes after the one that claims it.
	order []int
}

// A reference lies at an offset in some block, and leads to the block target.
type reference struct {
	*Type
	offset, target int32
	standing
	// covers is set if it leads to all of that.
	covers bool
}

// A standing is what counts for a reference as an owner.
type standing struct {
	// peers is the length of the list whose element the reference is, or 0 for
	// the field of a struct. The longest list has the best claim.
	peers int32

	// inKey is set for a reference in the key of a map.
	inKey bool
}

// A claim is a reference that would own a block.
type claim struct {
	leaf
	target int32
	rank   rank
	inKey  bool
}

// A rank orders claims. Within one, the shortest path wins.
type rank uint8

const (
	// best is for a reference to a whole block, from no shorter a list than any other.
	best rank = iota
	// whole is for any other reference to a whole block.
	whole
	// partial is for a slice of some of a block's values.
	partial
	// nameless is for a reference that gives no name. The block gets a number.
	nameless
	ranks
)

func (g *Graph) claims() *tree {
	if g.tree == nil {
		g.tree = g.growTree()
	}
	return g.tree
}

func (g *Graph) growTree() *tree {
	t := &tree{claims: make([]claim, len(g.Blocks)), order: make([]int, 1, len(g.Blocks))}
	// maxPeers has, for each block, the length of the longest list that leads to all of it.
	maxPeers := make([]int32, len(g.Blocks))
	for _, r := range g.refs {
		if r.covers && !r.inKey {
			maxPeers[r.target] = max(maxPeers[r.target], r.peers)
		}
	}
	waiting := [ranks][]claim{best: make([]claim, 0, len(g.refs))}
	for next := 0; next < len(t.order); next++ {
		block := t.order[next]
		for _, r := range g.refsOf(block) {
			if t.claims[r.target].Type == nil {
				c := claim{leaf{Place{block, int(r.offset)}, r.Type}, r.target, best, r.inKey}
				c.rank = g.rank(c.Place, r, maxPeers[r.target])
				waiting[c.rank] = append(waiting[c.rank], c)
			}
		}
		t.grantNext(&waiting)
	}
	return t
}

// grantNext grants the first claim of the best rank whose block has no owner yet.
func (t *tree) grantNext(waiting *[ranks][]claim) {
	for rank := range waiting {
		for len(waiting[rank]) > 0 {
			c := waiting[rank][0]
			waiting[rank] = waiting[rank][1:]
			if t.claims[c.target].Type == nil {
				t.claims[c.target] = c
				t.order = append(t.order, int(c.target))
				return
			}
		}
	}
}

func (g *Graph) rank(p Place, r reference, maxPeers int32) rank {
	target := &g.Blocks[r.target]
	switch {
	case target.Role == Box:
		return best
	case r.inKey:
		return nameless
	case target.Role == Entries && target.Type.key().Type.hasRefs:
		// Its entries go by the names of what the keys lead to, so those come first.
		return whole
	case r.covers && r.peers >= maxPeers:
		return best
	case r.covers:
		return whole
	case r.Kind == Slice && r.Elem == target.Type && g.Ref(p, Slice).Offset%target.Type.Size == 0:
		return partial
	}
	return nameless
}

// refsOf returns the references from a block to others.
func (g *Graph) refsOf(block int) []reference {
	if block+1 < len(g.Blocks) {
		return g.refs[g.Blocks[block].firstRef:g.Blocks[block+1].firstRef]
	}
	return g.refs[g.Blocks[block].firstRef:]
}

// refsIn returns those that lie in a value.
func (g *Graph) refsIn(value leaf) []reference {
	refs := g.refsOf(value.Block)
	from := func(offset int) int {
		return sort.Search(len(refs), func(i int) bool { return int(refs[i].offset) >= offset })
	}
	return refs[from(value.Offset):from(value.Offset+value.Size)]
}

// owned returns the block that a leaf gives its name to, if there is one.
func (g *Graph) owned(l leaf) (block int, ok bool) {
	if !l.Kind.IsRef() {
		return 0, false
	}
	r := g.Ref(l.Place, l.Kind)
	if !r.Leads() {
		return 0, false
	}
	c := &g.claims().claims[r.Block]
	return r.Block, c.Place == l.Place && c.rank != nameless
}

// listed returns the part of a block's value that has fields. A key is in the names instead.
func (g *Graph) listed(block, index int) leaf {
	b := &g.Blocks[block]
	if b.Role == Entries {
		return leaf{g.element(block, index).Plus(b.Type.value().Offset), b.Type.value().Type}
	}
	return leaf{g.element(block, index), b.Type}
}

// elements yields the block and index of every value that has fields. What a
// value owns comes right after it. The numbered blocks come last.
func (g *Graph) elements(yield func(block, index int) bool) {
	g.someElements(func(_, index int) int { return index }, yield)
}

// someElements is elements, but next may pass over values that own nothing. It
// returns the first index of a block, from one on, that is wanted.
func (g *Graph) someElements(next func(block, index int) int, yield func(block, index int) bool) {
	type position struct{ block, index int }
	// A stack of our own lets a linked list be of any length.
	var stack []position
	t := g.claims()
	for _, block := range slices.Backward(t.order) {
		if block == 0 || t.claims[block].rank == nameless {
			stack = append(stack, position{block: block})
		}
	}
	for len(stack) > 0 {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if top.index = next(top.block, top.index); top.index == g.Blocks[top.block].Count {
			continue
		}
		if !yield(top.block, top.index) {
			return
		}
		if top.index+1 < g.Blocks[top.block].Count {
			stack = append(stack, position{top.block, top.index + 1})
		}
		children := len(stack)
		value := g.listed(top.block, top.index)
		for _, r := range g.refsIn(value) {
			if c := &t.claims[r.target]; c.Place == (Place{top.block, int(r.offset)}) && c.rank != nameless {
				stack = append(stack, position{block: int(r.target)})
			}
		}
		slices.Reverse(stack[children:])
	}
}
