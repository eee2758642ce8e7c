package journal

import (
	"math/bits"

	"github.com/laige-go/laige/internal/state/graph"
)

// An aligner finds the objects that two images have in the same order. A mistake
// only makes a change longer.
type aligner struct {
	// matches are those for the images with this layout and the one before.
	layout  uint64
	matches []match

	// table is a hash table of the indexes, plus one, of the old objects.
	table []int32

	found []shift
}

// A match is a row of objects that both images have.
type match struct{ old, now, count int }

// shifts returns what puts the old objects' bytes in one part of an image where the new ones are.
func (a *aligner) shifts(old []graph.Object, r *graph.Revision, part, oldLen, newLen int) []shift {
	if a.layout != r.Layout {
		a.layout = r.Layout
		a.align(old, r.Objects)
	}
	a.found = a.found[:0]
	moved := 0
	add := func(oldStart, newStart int) {
		if by := newStart - oldStart - moved; by != 0 {
			a.found = append(a.found, shift{oldStart + min(by, 0), by})
			moved += by
		}
	}
	for _, m := range a.matches {
		if part == graph.Blocks {
			add(8*m.old, 8*m.now)
			continue
		}
		for i := range m.count {
			if was, is := &old[m.old+i], &r.Objects[m.now+i]; part == graph.Data {
				add(int(was.Data), int(is.Data))
			} else {
				add(int(was.Text), int(is.Text))
			}
		}
	}
	add(oldLen, newLen)
	return a.found
}

// confirming is how many objects in a row must match before others are passed over for
// them. Fewer may just have moved, and the others would then count as new.
const confirming = 4

func (a *aligner) align(old, now []graph.Object) {
	a.matches, a.table = a.matches[:0], a.table[:0]
	for i, j := 0, 0; i < len(old) && j < len(now); {
		next := i
		if old[i].ID != now[j].ID {
			next = a.find(old, i, now[j].ID)
		}
		count := 0
		for next >= i && next+count < len(old) && j+count < len(now) && old[next+count].ID == now[j+count].ID {
			count++
		}
		if count == 0 || (count < confirming && next-i > confirming) {
			j++
			continue
		}
		a.matches = append(a.matches, match{next, j, count})
		i, j = next+count, j+count
	}
}

// find returns the index of an old object from one on, or a lower number if there is none.
func (a *aligner) find(old []graph.Object, from int, id uint64) int {
	// The values of interfaces may all have one ID, so the nearest comes first.
	for i := from; i < min(from+confirming, len(old)); i++ {
		if old[i].ID == id {
			return i
		}
	}
	if len(a.table) == 0 {
		a.table = append(a.table, make([]int32, 2<<bits.Len(uint(len(old)-from)))...)
		for i := from; i < len(old); i++ {
			*a.cell(old, old[i].ID) = int32(i + 1)
		}
	}
	return int(*a.cell(old, id)) - 1
}

func (a *aligner) cell(old []graph.Object, id uint64) *int32 {
	mask := len(a.table) - 1
	for i := int(id * 0x9e3779b97f4a7c15 >> bits.LeadingZeros64(uint64(mask))); ; i = (i + 1) & mask {
		if index := a.table[i]; index == 0 || old[index-1].ID == id {
			return &a.table[i]
		}
	}
}
