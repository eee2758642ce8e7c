package graph

import "slices"

// This file pairs the elements of lists, of which one may have more.

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// align pairs some values of two blocks, in order, and enters them in the indexes.
// Where they differ, it looks for the shorter list's value further on in the longer.
func (p *Pairing) align(blocks [2]int, lists [2][]int, indexes [2][]int32) {
	short := 0
	if len(lists[0]) > len(lists[1]) {
		short = 1
	}
	long := 1 - short
	sum := func(side, i int) uint64 { return p.graphs[side].sumOfElement(blocks[side], lists[side][i]) }
	j := 0
	for i := range lists[short] {
		extra := len(lists[long]) - j - (len(lists[short]) - i)
		if extra > 0 {
			want := sum(short, i)
			skip := 0
			for skip < min(extra, lookAhead+1) && sum(long, j+skip) != want {
				skip++
			}
			// All the extra values may be here, however many they are.
			if skip < min(extra, lookAhead+1) {
				j += skip
			} else if sum(long, j+extra) == want {
				j += extra
			}
		}
		indexes[short][lists[short][i]], indexes[long][lists[long][j]] = int32(lists[long][j]), int32(lists[short][i])
		j++
	}
}

// alignByType aligns the interfaces that hold each type by themselves.
func (p *Pairing) alignByType(blocks [2]int) [2][]int32 {
	byType := map[string][2][]int{}
	for side, g := range p.graphs {
		for i := range g.Blocks[blocks[side]].Count {
			name := ""
			if r := g.Ref(g.element(blocks[side], i), Interface); r.Leads() {
				name = g.Blocks[r.Block].Type.Name
			}
			lists := byType[name]
			lists[side] = append(lists[side], i)
			byType[name] = lists
		}
	}
	indexes := p.unpaired(blocks)
	for _, lists := range byType {
		p.align(blocks, lists, indexes)
	}
	if !slices.IsSorted(slices.DeleteFunc(slices.Clone(indexes[0]), func(i int32) bool { return i < 0 })) {
		p.reordered = append(p.reordered, blocks[0])
	}
	return indexes
}

// skipInsertedNodes is align for a linked list. If one graph has more nodes,
// and the other's node is further on in its list, it returns that pair instead.
func (p *Pairing) skipInsertedNodes(blocks [2]int) [2]int {
	node := p.graphs[0].Blocks[blocks[0]].Type.Name
	long, sign := 0, 1
	if p.surplus[node] < 0 {
		long, sign = 1, -1
	}
	most := min(sign*p.surplus[node], lookAhead)
	g, start := p.graphs[long], Place{Block: blocks[long]}
	if most == 0 {
		return blocks
	}
	want := p.graphs[1-long].sumAt(Place{Block: blocks[1-long]})
	if g.sumAt(start) == want {
		return blocks
	}
	t := g.Blocks[start.Block].Type
	t.eachRef(start, func(link leaf) bool {
		block := start.Block
		for skipped := 1; skipped <= most && link.Kind == Pointer; skipped++ {
			next := g.Ref(Place{block, link.Offset}, Pointer)
			if !next.Leads() || g.Blocks[next.Block].Type != t || p.counterparts[long][next.Block].paired {
				break
			}
			block = next.Block
			if g.sumAt(Place{Block: block}) == want {
				blocks[long] = block
				p.surplus[node] -= sign * skipped
				return false
			}
		}
		return true
	})
	return blocks
}
