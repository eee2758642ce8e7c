package cells

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/laige-go/laige/internal/state/fields"
)

// Changes calls visit for each field whose name has another value in the later state.
func Changes(old, now *State, visit func(fields.Pair)) {
	walk{visit: visit}.scopes(old.root(), now.root(), old[Cells], now[Cells])
}

// Differences is Changes for a report on two sides. It sees that a list has lost an
// element, even if that has moved the indexes of the others, and that one is in another
// order. A field has its path in the first state, unless only the second has it.
func Differences(a, b *State, visit func(fields.Pair)) {
	hasFound := false
	w := walk{aligns: true, visit: func(p fields.Pair) {
		hasFound = true
		visit(p)
	}}
	w.scopes(a.root(), b.root(), a[Cells], b[Cells])
	// The visits may differ in an empty scope, or in a type whose values print alike.
	if !hasFound && !bytes.Equal(a[Cells], b[Cells]) {
		visit(fields.Pair{Path: fields.Named("visit"), A: checksumOf(a), B: checksumOf(b)})
	}
}

func checksumOf(s *State) fields.Value {
	return fields.Describe(fmt.Sprintf("checksum=%016x", s.Checksum()))
}

// A walk goes through two states side by side.
type walk struct {
	visit  func(fields.Pair)
	aligns bool
}

// none stands in place of an index, for a node without a counterpart.
const none = -1

func (w walk) scopes(placeA, placeB place, cellsA, cellsB []byte) {
	a, b := nodesOf(cellsA), nodesOf(cellsB)
	counterparts := pairByIdentity(a, b)
	if w.aligns {
		realign(a, b, counterparts)
		isElement := func(n *node) bool { return n.kind == enterAt }
		if !w.order(placeA, a, counterparts, isElement) {
			// The names may be the keys of a hash map.
			w.order(placeA, a, counterparts, func(*node) bool { return true })
		}
	}
	isPaired := make([]bool, len(b))
	for _, j := range counterparts {
		if j != none {
			isPaired[j] = true
		}
	}
	// What only b has is listed where it stands, which keeps the order of the visit.
	passed := 0
	listOnlyInB := func(end int) {
		for ; passed < end; passed++ {
			if !isPaired[passed] {
				w.onlyInB(placeB.of(&b[passed]), &b[passed])
			}
		}
	}
	for i, j := range counterparts {
		listOnlyInB(j)
		if j == none {
			w.onlyInA(placeA.of(&a[i]), &a[i])
		} else if !a[i].hasSameContent(&b[j]) {
			w.nodes(placeA.of(&a[i]), placeB.of(&b[j]), &a[i], &b[j])
		}
	}
	listOnlyInB(len(b))
}

func pairByIdentity(a, b []node) (counterparts []int) {
	counterparts = make([]int, len(a))
	// Mostly the two start alike, and often they stay so.
	alike := 0
	for ; alike < min(len(a), len(b)) && a[alike].identity == b[alike].identity; alike++ {
		counterparts[alike] = alike
	}
	inB := make(map[identity]int, len(b)-alike)
	for j := alike; j < len(b); j++ {
		inB[b[j].identity] = j
	}
	for i := alike; i < len(a); i++ {
		j, ok := inB[a[i].identity]
		if !ok {
			j = none
		}
		counterparts[i] = j
	}
	return counterparts
}

func (w walk) nodes(placeA, placeB place, a, b *node) {
	if a.isScope() {
		w.scopes(placeA, placeB, a.body, b.body)
		return
	}
	if f, other := placeA.field("", a.printed()), b.printed(); !f.Value.Equal(other) {
		w.visit(fields.Pair{Path: f.Path, A: f.Value, B: other, Role: f.Role})
	}
	bytesA, bytesB := a.listedBytes(), b.listedBytes()
	for offset := range max(len(bytesA), len(bytesB)) {
		if offset >= min(len(bytesA), len(bytesB)) || bytesA[offset] != bytesB[offset] {
			f := placeA.byteAt(bytesA, offset)
			w.visit(fields.Pair{Path: f.Path, A: f.Value, B: placeB.byteAt(bytesB, offset).Value})
		}
	}
}

func (w walk) onlyInA(p place, n *node) {
	p.list(n, func(f fields.Field) bool {
		w.visit(fields.Pair{Path: f.Path, A: f.Value, Role: f.Role})
		return true
	})
	// An element without fields, such as a member of a set, must show too.
	if w.aligns && n.isScope() && len(n.body) == 0 {
		w.visit(fields.Pair{Path: p.field("", present).Path, A: present})
	}
}

var present = fields.Describe("present")

func (w walk) onlyInB(p place, n *node) {
	mirrored := walk{aligns: w.aligns, visit: func(pair fields.Pair) {
		pair.A, pair.B = pair.B, pair.A
		w.visit(pair)
	}}
	mirrored.onlyInA(p, n)
}

// order looks at the nodes that count, and that both sides have. It visits the first that they have in different places.
func (w walk) order(p place, a []node, counterparts []int, counts func(*node) bool) (differs bool) {
	var inA, inB []int
	for i, j := range counterparts {
		if j != none && counts(&a[i]) {
			inA, inB = append(inA, i), append(inB, j)
		}
	}
	for rank, j := range slices.Sorted(slices.Values(inB)) {
		if inB[rank] != j {
			otherRank := len(slices.DeleteFunc(slices.Clone(inB), func(other int) bool { return other >= inB[rank] }))
			path := p.of(&a[inA[rank]]).field("", present).Path
			w.visit(fields.Pair{Path: path, A: position(rank), B: position(otherRank), Role: fields.Order})
			return true
		}
	}
	return false
}

func position(rank int) fields.Value { return fields.Describe("position=" + strconv.Itoa(rank)) }
