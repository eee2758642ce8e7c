package scan

import (
	"math/bits"

	"github.com/laige-go/laige/internal/state/graph"
)

// A reviser is the part of a scanner that says how an image follows from the one before.
type reviser struct {
	revision graph.Revision

	// places has one for each block, and one more for the end of the image. oldPlaces are those of the image before.
	places, oldPlaces []blockPlace
	// unwritten has the blocks that the image before does not supply.
	unwritten []int32

	edits []edit
	// isEdited has a bit for each grain of the data. All are clear between two looks.
	isEdited []uint64
}

// A blockPlace says where a block starts in the data and in the text.
type blockPlace struct {
	data, text int32
	// oldBlock is the block that it takes over from, or 0. isWritten is set if that has its very values.
	oldBlock  int32
	isWritten bool
}

// confirming is how many blocks in a row must match before others are passed over for
// them. Fewer may just have moved, and the others would then have to be written again.
const confirming = 4

// align finds the blocks that both images have in the same order, and the shifts that put those in their new places.
func (r *reviser) align() {
	for part := range r.revision.Shifts {
		r.revision.Shifts[part] = r.revision.Shifts[part][:0]
	}
	r.unwritten = r.unwritten[:0]
	if len(r.oldPlaces) == 0 {
		r.oldPlaces = append(r.oldPlaces, blockPlace{})
	}
	var moved [graph.Parts]int32
	match := func(old, now int32) {
		was, is := &r.oldPlaces[old], &r.places[now]
		if by := [...]int32{graph.Blocks: 8 * (now - old), graph.Data: is.data - was.data, graph.Text: is.text - was.text}; by != moved {
			r.shift(graph.Blocks, 8*old, by[graph.Blocks]-moved[graph.Blocks])
			r.shift(graph.Data, was.data, by[graph.Data]-moved[graph.Data])
			r.shift(graph.Text, was.text, by[graph.Text]-moved[graph.Text])
			moved = by
		}
	}
	count, next := int32(len(r.places)-1), int32(0)
	for block := int32(0); block < count; {
		first, end := r.places[block].oldBlock, block+1
		for end < count && r.places[end].oldBlock == first+end-block {
			end++
		}
		isMatch := first >= next && (first > 0 || block == 0) && (end-block >= confirming || first-next <= confirming)
		for old := first; block < end; old, block = old+1, block+1 {
			if isMatch {
				match(old, block)
				next = old + 1
			}
			if !isMatch || !r.places[block].isWritten {
				r.unwritten = append(r.unwritten, block)
			}
		}
	}
	match(int32(len(r.oldPlaces)-1), count)
}

// shift inserts or removes bytes just before an offset in a part of the old image.
func (r *reviser) shift(part int, before, by int32) {
	if by != 0 {
		r.revision.Shifts[part] = append(r.revision.Shifts[part], graph.Shift{At: int(before + min(by, 0)), By: int(by)})
	}
}

// grain is the bytes of data for which one bit says whether they were edited.
const grain = 16

// revise ends a look that may have changed the image.
func (sc *scanner) revise(isOnlyEdited bool) {
	r, size := &sc.revision, len(sc.Image[graph.Data])
	r.Number++
	r.IsFirst, r.IsOnlyEdited = sc.scans == 1 && !isOnlyEdited, isOnlyEdited
	r.Edits = r.Edits[:0]
	if r.IsFirst {
		return
	}
	// The edits come in several orders and may overlap, so they go through a set of bits.
	words := size/grain/64 + 1
	sc.isEdited = append(sc.isEdited, make([]uint64, max(words-len(sc.isEdited), 0))...)
	for _, e := range sc.edits {
		// The span may have been edited before the scan found that it has no block any more.
		if sp := &sc.Spans[e.span]; sp.isWritten && e.to <= int32(sp.Size().Image) {
			for i := uint32(sp.data+e.from) / grain; i*grain < uint32(sp.data+e.to); i++ {
				sc.isEdited[i/64] |= 1 << (i % 64)
			}
		}
	}
	for i, word := range sc.isEdited[:words] {
		for word != 0 {
			first := bits.TrailingZeros64(word)
			end := first + bits.TrailingZeros64(^(word >> first))
			r.Edits = appendRange(r.Edits, (64*i+first)*grain, min((64*i+end)*grain, size))
			word &^= 1<<end - 1
		}
	}
	clear(sc.isEdited[:words])
}
