package graph

import (
	"bytes"
	"strings"

	"github.com/laige-go/laige/internal/state/fields"
)

// A watch wants few fields of a graph, or the few that have changed. To name
// all the others would take far longer than a tick.

// FieldsUnlike lists the fields that a matcher keeps, and may list others. It leaves out
// most of those that another graph has alike, and that one's list leaves out the same. It may be nil.
func (g *Graph) FieldsUnlike(other *Graph, m *fields.Matcher) fields.List {
	return func(yield func(fields.Field) bool) {
		l := lister{graphs: [2]*Graph{g, other}, matcher: m, wanted: g.wantedBy(m), yield: yield, block: -1, layouts: Pairing{alike: map[[2]*Type]bool{}}}
		g.someElements(l.nextIndex, func(block, index int) bool {
			if l.wanted.blocks[block] == passed {
				return true
			}
			value := g.listed(block, index)
			return l.list([2]leaf{value, l.counterpartOf(index)}, g.PathAt(value.Place, value.Type))
		})
	}
}

// An interest says why a block is looked at.
type interest uint8

const (
	none   interest = iota
	passed          // It only leads to one that is.
	kept            // It may hold a kept field.
)

// wanted is what one matcher wants of a graph.
type wanted struct {
	matcher *fields.Matcher
	blocks  []interest
	// byName has the kept blocks that have a name. An interface has the name of what it leads to, so the role counts too.
	byName map[blockName]int
	// hasKind remembers which types have a part of a type that a pattern names.
	hasKind map[*Type]bool
}

type blockName struct {
	path string
	role Role
	// elem tells a pointer's target from the pointer that is its only value.
	elem string
}

func (g *Graph) blockName(block int) blockName {
	return blockName{g.nameOf(block).path.String(), g.Blocks[block].Role, g.Blocks[block].Type.Name}
}

func (g *Graph) wantedBy(m *fields.Matcher) *wanted {
	if g.wanted != nil && g.wanted.matcher == m {
		return g.wanted
	}
	w := &wanted{matcher: m, blocks: make([]interest, len(g.Blocks)), byName: map[blockName]int{}, hasKind: map[*Type]bool{}}
	g.wanted = w
	tree := g.claims()
	mayBeNumbered := g.mayKeepNumbered(m)
	for _, block := range tree.order {
		t, holder := g.Blocks[block].Type, tree.claims[block].Block
		// A name starts with that of its holder, unless it has a number. Only a holder can hand on its kind.
		isNear := block == 0 || w.blocks[holder] == kept
		if !w.typeHasKind(t) && !(isNear && m.NamesKind(g.kindOf(block))) && !((isNear || mayBeNumbered(t)) && m.MayKeep(g.nameOf(block).path.String())) {
			continue
		}
		w.blocks[block] = kept
		for ; w.blocks[holder] == none; holder = tree.claims[holder].Block {
			w.blocks[holder] = passed
		}
	}
	for block, why := range w.blocks {
		if why == kept {
			w.byName[g.blockName(block)] = block
		}
	}
	return w
}

// mayKeepNumbered returns a function that reports whether a block of a type may be kept by a name that does not start with its holder's.
func (g *Graph) mayKeepNumbered(m *fields.Matcher) func(*Type) bool {
	known := map[*Type]bool{}
	return func(t *Type) bool {
		mayKeep, ok := known[t]
		if !ok {
			mayKeep = m.Mentions("{")
			for _, root := range g.Blocks[0].Type.Fields {
				mayKeep = mayKeep || m.MayKeep(root.Name+"."+shortName(t)+"#")
			}
			known[t] = mayKeep
		}
		return mayKeep
	}
}

func (w *wanted) typeHasKind(t *Type) bool {
	if len(w.matcher.Kinds()) == 0 {
		return false
	}
	has, ok := w.hasKind[t]
	if ok {
		return has
	}
	has = t.Kind == Array && w.typeHasKind(t.Elem)
	for _, kind := range w.matcher.Kinds() {
		has = has || (t.owner != "" && strings.HasPrefix(kind, t.owner+"."))
	}
	for _, f := range t.Fields {
		has = has || w.typeHasKind(f.Type)
	}
	w.hasKind[t] = has
	return has
}

type lister struct {
	graphs  [2]*Graph
	matcher *fields.Matcher
	wanted  *wanted
	yield   func(fields.Field) bool
	// layouts serves only to compare those of two types.
	layouts Pairing

	// counterpart is the other graph's block with the names of the latest block, or -1.
	block, counterpart int
}

// nextIndex passes over the blocks that are not wanted, and over the values of numbers that are alike.
func (l *lister) nextIndex(block, index int) int {
	g := l.graphs[0]
	b := &g.Blocks[block]
	if l.wanted.blocks[block] == none {
		return b.Count
	}
	if block != l.block {
		l.block, l.counterpart = block, l.findCounterpart(block)
	}
	if l.counterpart < 0 || !b.Type.isFlat() || b.Role == Entries {
		return index
	}
	common := min(b.Count, l.graphs[1].Blocks[l.counterpart].Count)
	return l.nextUnlike([2]leaf{{Place{Block: block}, b.Type}, {Place{Block: l.counterpart}, b.Type}}, index, common)
}

// nextUnlike returns the first index, from one on, at which two rows of flat values differ. It stops at their count.
func (l *lister) nextUnlike(first [2]leaf, index, count int) int {
	a, b, size := l.graphs[0].Bytes(first[0].Place), l.graphs[1].Bytes(first[1].Place), first[0].Size
	for _, stride := range [...]int{1024, 32, 1} {
		for index+stride <= count && bytes.Equal(a[index*size:(index+stride)*size], b[index*size:(index+stride)*size]) {
			index += stride
		}
	}
	return index
}

func (l *lister) findCounterpart(block int) int {
	g, other := l.graphs[0], l.graphs[1]
	if other == nil || l.wanted.blocks[block] != kept {
		return -1
	}
	name := g.blockName(block)
	counterpart, ok := other.wantedBy(l.matcher).byName[name]
	if !ok || l.wanted.byName[name] != block || !l.layouts.sameLayout(g.Blocks[block].Type, other.Blocks[counterpart].Type) {
		return -1
	}
	own, others := g.nameOf(block), other.nameOf(counterpart)
	if own.indexed != others.indexed || own.first != others.first || (name.role == Entries && !haveSameKeys(l.graphs, [2]int{block, counterpart})) {
		return -1
	}
	return counterpart
}

// counterpartOf returns the value with the same name as one of the latest block. It has no type if there is none.
func (l *lister) counterpartOf(index int) leaf {
	if l.counterpart < 0 || index >= l.graphs[1].Blocks[l.counterpart].Count {
		return leaf{}
	}
	return l.graphs[1].listed(l.counterpart, index)
}

// list yields the fields of the first value, and reports whether more are wanted.
func (l *lister) list(values [2]leaf, path fields.Path) bool {
	a, b := values[0], values[1]
	if !a.isComposite() {
		return l.isAlike(values) || l.listLeaf(a, path)
	}
	if (!l.matcher.MayKeep(path.String()) && !l.matcher.NamesKind(path) && !l.wanted.typeHasKind(a.Type)) || l.isAlike(values) {
		return true
	}
	for i := 0; i < a.Len; i++ {
		elements := [2]leaf{{a.Place, a.Elem}}
		if b.Type != nil {
			elements[1] = leaf{b.Place, b.Elem}
		}
		if b.Type != nil && a.isFlat() {
			if i = l.nextUnlike(elements, i, a.Len); i == a.Len {
				break
			}
		}
		elements[0].Offset, elements[1].Offset = a.Offset+i*a.Elem.Size, b.Offset+i*a.Elem.Size
		if !l.list(elements, path.At(i)) {
			return false
		}
	}
	for i, f := range a.Fields {
		members := [2]leaf{{a.Plus(f.Offset), f.Type}}
		if b.Type != nil {
			members[1] = leaf{b.Plus(f.Offset), b.Fields[i].Type}
		}
		// A leaf that is alike needs no path.
		if (f.Type.isComposite() || !l.isAlike(members)) && !l.list(members, a.member(path, f)) {
			return false
		}
	}
	return true
}

func (l *lister) listLeaf(value leaf, path fields.Path) bool {
	if value.Kind == Interface {
		path = path.Member("(type)")
	}
	// The value of a reference may need the names of many blocks.
	if !l.matcher.WouldKeep(path) {
		return true
	}
	v := l.graphs[0].value(value)
	return !v.Exists() || l.yield(fields.Field{Path: path, Value: v})
}

// isAlike is a quick proof that two values print alike.
func (l *lister) isAlike(values [2]leaf) bool {
	return values[1].Type != nil && allAlike(l.graphs, values, l.printAlike)
}

func (l *lister) printAlike(leaves [2]leaf) bool {
	a, b := l.graphs[0], l.graphs[1]
	if leaves[0].hasText {
		return haveSameText(l.graphs, leaves)
	}
	refA, refB := a.Ref(leaves[0].Place, leaves[0].Kind), b.Ref(leaves[1].Place, leaves[1].Kind)
	switch {
	case refA.IsConst() && refB.IsConst():
		return a.sameConstant(refA, b, refB)
	case !refA.Leads() || !refB.Leads():
		return refA == refB
	case refA.Len != refB.Len || !a.isInline(leaves[0]) || !b.isInline(leaves[1]):
		return false
	}
	targetA, targetB := &a.Blocks[refA.Block], &b.Blocks[refB.Block]
	return targetA.Type.Name == targetB.Type.Name && (targetA.Role != Entries || targetA.Count == targetB.Count)
}
