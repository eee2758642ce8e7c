package graph

import (
	"iter"
	"strconv"

	"github.com/laige-go/laige/internal/state/fields"
)

// This file finds lists whose objects have only changed places, as after a sort. Each
// is then paired with itself, and the order is the one difference.

// A list is the values of a block, or the elements of an array.
type list struct {
	first leaf
	count int
}

func (l list) at(index int) leaf { return leaf{l.first.Plus(index * l.first.Size), l.first.Type} }

// A move is the first object of a list that the second graph has at another index.
type move struct {
	object   leaf
	from, to int
}

func (p *Pairing) differenceOf(m move) fields.Pair {
	position := func(index int) fields.Value { return fields.Describe("position=" + strconv.Itoa(index)) }
	return fields.Pair{Path: p.graphs[0].PathAt(m.object.Place, m.object.Type), A: position(m.from), B: position(m.to), Role: fields.Moved}
}

// isObject reports whether values of the type have an identity that they can take along. A number has none.
func (t *Type) isObject() bool { return t.Kind == Struct || t.Kind == Pointer || t.Kind == Interface }

// permutation returns where the second of two equally long lists has each object of the first.
// It returns nil unless they have the same objects in another order.
func (p *Pairing) permutation(lists [2]list) []int {
	if lists[0].count < 2 || !lists[0].first.isObject() {
		return nil
	}
	key := [2]Place{lists[0].first.Place, lists[1].first.Place}
	order, isKnown := p.orders[listKey{key, lists[0].first.Type}]
	if isKnown {
		return order
	}
	order, isSameSet := p.matchBy(lists, (*Graph).sumOf)
	if !isSameSet {
		// What several objects lead to belongs to the first of them, so a sort may have changed who owns it.
		order, _ = p.matchBy(lists, func(g *Graph, object leaf) uint64 { return g.ShallowSum(object.Place, object.Type) })
	}
	if order != nil {
		from := 0
		for order[from] == from {
			from++
		}
		p.moves = append(p.moves, move{lists[0].at(from), from, order[from]})
		p.orders[listKey{key, lists[0].first.Type}] = order
	}
	return order
}

// A listKey names two paired lists. An array may start where the list around it does, so it has the type too.
type listKey struct {
	starts [2]Place
	elem   *Type
}

// matchBy is permutation for one way to recognise an object. It also reports whether the lists have the same objects.
func (p *Pairing) matchBy(lists [2]list, sumOf func(*Graph, leaf) uint64) (order []int, isSameSet bool) {
	sum := func(side, index int) uint64 {
		return sumOf(p.graphs[side], p.graphs[side].objectOf(lists[side].at(index)))
	}
	var displaced []int
	inB := map[uint64][]int{}
	for i := range lists[0].count {
		if sum(0, i) != sum(1, i) {
			displaced = append(displaced, i)
			inB[sum(1, i)] = append(inB[sum(1, i)], i)
		}
	}
	if displaced == nil {
		return nil, true
	}
	order = upTo(lists[0].count)
	for _, i := range displaced {
		places := inB[sum(0, i)]
		if len(places) == 0 {
			return nil, false
		}
		order[i], inB[sum(0, i)] = places[0], places[1:]
	}
	return order, true
}

// pairByOrder returns the indexes for two blocks of one length, or none if their values go by position.
func (p *Pairing) pairByOrder(blocks [2]int) (indexes [2][]int32) {
	var lists [2]list
	for side, g := range p.graphs {
		lists[side] = list{leaf{Place{Block: blocks[side]}, g.Blocks[blocks[side]].Type}, g.Blocks[blocks[side]].Count}
	}
	order := p.permutation(lists)
	if order == nil {
		return indexes
	}
	indexes = p.unpaired(blocks)
	for i, j := range order {
		indexes[0][i], indexes[1][j] = int32(j), int32(i)
	}
	return indexes
}

// pairedElements yields the elements of two arrays of one layout, each with its counterpart.
func (p *Pairing) pairedElements(arrays [2]leaf) iter.Seq[[2]leaf] {
	return func(yield func([2]leaf) bool) {
		a, b := arrays[0], arrays[1]
		lists := [2]list{{leaf{a.Place, a.Elem}, a.Len}, {leaf{b.Place, b.Elem}, b.Len}}
		order := p.permutation(lists)
		for i := range a.Len {
			j := i
			if order != nil {
				j = order[i]
			}
			if !yield([2]leaf{lists[0].at(i), lists[1].at(j)}) {
				return
			}
		}
	}
}
