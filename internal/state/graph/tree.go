package graph

import (
	"iter"
	"math"
	"slices"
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

// A claim is a reference, with what counts for it as an owner.
type claim struct {
	leaf
	rank rank

	// peers is the length of the list whose element the reference is, or 0 for
	// the field of a struct. The longest list has the best claim.
	peers int

	// inKey is set for a reference in the key of a map.
	inKey bool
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
	maxPeers := g.maxPeers()
	var waiting [ranks][]claim
	for next := 0; next < len(t.order); next++ {
		block := t.order[next]
		for c := range g.refsOf(block, t.claims[block]) {
			r := g.Ref(c.Place, c.Kind)
			if t.claims[r.Block].Type == nil {
				c.rank = g.rank(c, r, maxPeers[r.Block])
				waiting[c.rank] = append(waiting[c.rank], c)
			}
		}
		t.grantNext(g, &waiting)
	}
	return t
}

// grantNext grants the first claim of the best rank whose block has no owner yet.
func (t *tree) grantNext(g *Graph, waiting *[ranks][]claim) {
	for rank := range waiting {
		for len(waiting[rank]) > 0 {
			c := waiting[rank][0]
			waiting[rank] = waiting[rank][1:]
			block := g.Ref(c.Place, c.Kind).Block
			if t.claims[block].Type == nil {
				t.claims[block] = c
				t.order = append(t.order, block)
				return
			}
		}
	}
}

func (g *Graph) rank(c claim, r Ref, maxPeers int) rank {
	target := &g.Blocks[r.Block]
	switch {
	case target.Role == Box:
		return best
	case c.inKey:
		return nameless
	case target.Role == Entries && target.Type.key().Type.hasRefs:
		// Its entries go by the names of what the keys lead to, so those come first.
		return whole
	case g.covers(r, c.Type) && c.peers >= maxPeers:
		return best
	case g.covers(r, c.Type):
		return whole
	case c.Kind == Slice && c.Elem == target.Type && r.Offset%target.Type.Size == 0:
		return partial
	}
	return nameless
}

// maxPeers returns, for each block, the length of the longest list that leads to all of it.
func (g *Graph) maxPeers() []int {
	most := make([]int, len(g.Blocks))
	// A box comes after its interface, so its claim is known by then.
	boxes := make([]claim, len(g.Blocks))
	for block := range g.Blocks {
		for c := range g.refsOf(block, boxes[block]) {
			r := g.Ref(c.Place, c.Kind)
			if c.Kind == Interface {
				boxes[r.Block] = c
			} else if !c.inKey && g.covers(r, c.Type) {
				most[r.Block] = max(most[r.Block], c.peers)
			}
		}
	}
	return most
}

// refsOf yields the references from a block to others. A box stands where its
// interface does, so it needs the claim of that.
func (g *Graph) refsOf(block int, own claim) iter.Seq[claim] {
	return func(yield func(claim) bool) {
		b := &g.Blocks[block]
		for i := 0; i < b.Count && b.Type.hasRefs; i++ {
			p := g.element(block, i)
			switch b.Role {
			case Roots:
				for _, root := range b.Type.Fields {
					g.refsIn(claim{leaf: leaf{p.Plus(root.Offset), root.Type}, peers: math.MaxInt}, yield)
				}
			case Entries:
				key, value := b.Type.key(), b.Type.value()
				g.refsIn(claim{leaf: leaf{p, key.Type}, inKey: true}, yield)
				g.refsIn(claim{leaf: leaf{p.Plus(value.Offset), value.Type}, peers: b.Count}, yield)
			case Box:
				g.refsIn(claim{leaf: leaf{p, b.Type}, peers: own.peers, inKey: own.inKey}, yield)
			default:
				g.refsIn(claim{leaf: leaf{p, b.Type}, peers: b.Count}, yield)
			}
		}
	}
}

// refsIn yields the references in one value. No caller stops early.
func (g *Graph) refsIn(c claim, yield func(claim) bool) {
	if !c.hasRefs {
		return
	}
	if c.Kind.IsRef() {
		if g.Ref(c.Place, c.Kind).Leads() {
			yield(c)
		}
		return
	}
	for i := range c.Len {
		g.refsIn(claim{leaf: leaf{c.Plus(i * c.Elem.Size), c.Elem}, peers: max(c.peers, c.Len), inKey: c.inKey}, yield)
	}
	for _, s := range c.refSteps {
		// Most references lead nowhere.
		if p := c.Plus(s.offset); s.isComposite() || (Ref{Place: Place{Block: readInt(g.Bytes(p))}}).Leads() {
			g.refsIn(claim{leaf: leaf{p, s.Type}, inKey: c.inKey}, yield)
		}
	}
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
		value.leavesWith(value.Place, withRefs, func(l leaf) bool {
			if block, ok := g.owned(l); ok {
				stack = append(stack, position{block: block})
			}
			return true
		})
		slices.Reverse(stack[children:])
	}
}
