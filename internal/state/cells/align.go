package cells

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// This file pairs the elements of lists whose indexes are mere positions. If one side
// lacks an element, all the later ones have moved up, and each would seem to differ.

// A list is the scopes of one name within another scope.
type list struct {
	// at has the index of each among the nodes, and sums has a hash of its content.
	at   []int
	sums []uint64

	first         int64
	hasIdentities bool
}

func listsOf(nodes []node) map[identity]*list {
	lists := map[identity]*list{}
	for i, n := range nodes {
		if !n.isScope() {
			continue
		}
		name := identity{name: n.name, opener: n.opener}
		if lists[name] == nil {
			lists[name] = &list{first: n.index}
		}
		l := lists[name]
		l.hasIdentities = l.hasIdentities || n.index+int64(n.repeat) != l.first+int64(len(l.at))
		l.at = append(l.at, i)
		l.sums = append(l.sums, xxh3.Hash(n.body))
	}
	return lists
}

// realign pairs elements by their content, in the lists where that leaves fewer differences.
func realign(a, b []node, counterparts []int) {
	listsB := listsOf(b)
	for name, listA := range listsOf(a) {
		listB := listsB[name]
		if listB == nil || listA.hasIdentities || listB.hasIdentities || listA.first != listB.first {
			continue
		}
		pairs := pairByContent(listA.sums, listB.sums)
		if !isShorter(pairs, listA.sums, listB.sums) {
			continue
		}
		for i, j := range pairs {
			counterparts[listA.at[i]] = none
			if j != none {
				counterparts[listA.at[i]] = listB.at[j]
			}
		}
	}
}

// pairByContent returns, for each element of a, the index of its counterpart in b.
func pairByContent(a, b []uint64) []int {
	pairs := slices.Repeat([]int{none}, len(a))
	isTaken := make([]bool, len(b))
	pair := func(i, j int) { pairs[i], isTaken[j] = j, true }

	// The two ends come first, because many elements may be equal.
	start, endA, endB := 0, len(a), len(b)
	for ; start < min(endA, endB) && a[start] == b[start]; start++ {
		pair(start, start)
	}
	for ; start < min(endA, endB) && a[endA-1] == b[endB-1]; endA, endB = endA-1, endB-1 {
		pair(endA-1, endB-1)
	}
	waiting := map[uint64][]int{}
	for j := start; j < endB; j++ {
		waiting[b[j]] = append(waiting[b[j]], j)
	}
	for i := start; i < endA; i++ {
		if equal := waiting[a[i]]; len(equal) > 0 {
			pair(i, equal[0])
			waiting[a[i]] = equal[1:]
		}
	}

	// An element that has changed follows the same neighbour on both sides.
	next := 0
	for i := range a {
		if pairs[i] == none && next < len(b) && !isTaken[next] {
			pair(i, next)
		}
		if pairs[i] != none {
			next = pairs[i] + 1
		}
	}
	return pairs
}

// isShorter reports whether a pairing leaves less to tell than that by position.
func isShorter(pairs []int, a, b []uint64) bool {
	byPosition := max(len(a), len(b))
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] {
			byPosition--
		}
	}
	var paired, changed, moved, last int
	for i, j := range pairs {
		if j == none {
			continue
		}
		paired++
		if a[i] != b[j] {
			changed++
		}
		if j < last {
			moved++
		}
		last = j
	}
	byContent := len(a) + len(b) - 2*paired + changed + moved
	if len(a) == len(b) {
		// This may be an array, from which nothing is ever removed, so the gain must be plain.
		return moved == 0 && 2*byContent < byPosition
	}
	return byContent < byPosition
}
