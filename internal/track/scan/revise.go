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
	// moved is how far the latest block that was matched has moved, in blocks and in bytes.
	moved struct{ blocks, data, text int32 }
	// unwritten has the blocks that the image before does not supply.
	unwritten []int32

	// edits has the ranges of the data that have been written to.
	edits []graph.Range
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
	r.moved.blocks, r.moved.data, r.moved.text = 0, 0, 0
	count, next := int32(len(r.places)-1), int32(0)
	for block := int32(0); block < count; {
		first, length := r.places[block].oldBlock, int32(1)
		for block+length < count && r.places[block+length].oldBlock == first+length {
			length++
		}
		if first >= next && (first > 0 || block == 0) && (length >= confirming || first-next <= confirming) {
			r.match(first, block, length)
			next = first + length
		} else {
			for i := range length {
				r.unwritten = append(r.unwritten, block+i)
			}
		}
		block += length
	}
	r.match(int32(len(r.oldPlaces)-1), count, 1)
}

// match puts a row of old blocks in the place of new ones.
func (r *reviser) match(old, now, length int32) {
	r.shift(graph.Blocks, 8*old, 8*(now-old-r.moved.blocks))
	r.moved.blocks = now - old
	oldPlaces := r.oldPlaces[old : old+length]
	for i, is := range r.places[now : now+length] {
		was := &oldPlaces[i]
		if data, text := is.data-was.data, is.text-was.text; data != r.moved.data || text != r.moved.text {
			r.shift(graph.Data, was.data, data-r.moved.data)
			r.shift(graph.Text, was.text, text-r.moved.text)
			r.moved.data, r.moved.text = data, text
		}
		if !is.isWritten {
			r.unwritten = append(r.unwritten, now+int32(i))
		}
	}
}

// shift inserts or removes bytes just before an offset in a part of the old image.
func (r *reviser) shift(part int, before, by int32) {
	if by != 0 {
		r.revision.Shifts[part] = append(r.revision.Shifts[part], graph.Shift{At: int(before + min(by, 0)), By: int(by)})
	}
}

// note records that a range of the data has been written to.
func (r *reviser) note(from, to int) {
	const near = 64
	if last := len(r.edits) - 1; last >= 0 && uint(from-r.edits[last].To) <= near {
		r.edits[last].To = to
	} else if from < to {
		r.edits = append(r.edits, graph.Range{From: from, To: to})
	}
}

// shiftEdits moves the edits so far to where the shifts put their bytes.
func (r *reviser) shiftEdits() {
	shifts := r.revision.Shifts[graph.Data]
	if len(shifts) == 0 {
		return
	}
	// Most offsets follow the one before, so the search goes on from there.
	passed, moved := 0, 0
	shifted := func(offset int) int {
		for ; passed > 0 && shifts[passed-1].At > offset; passed-- {
			moved -= shifts[passed-1].By
		}
		for ; passed < len(shifts) && shifts[passed].At <= offset; passed++ {
			moved += shifts[passed].By
		}
		if passed == 0 {
			return offset
		}
		// An offset within removed bytes goes to where those were.
		last := shifts[passed-1]
		return max(offset, last.At-min(last.By, 0)) + moved
	}
	for i, e := range r.edits {
		r.edits[i] = graph.Range{From: shifted(e.From), To: shifted(e.To)}
	}
}

// grain is the bytes of data for which one bit says whether they were edited.
const grain = 32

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
		setBits(sc.isEdited, uint(e.From)/grain, uint(e.To+grain-1)/grain)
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

// setBits sets the bits from one up to another.
func setBits(words []uint64, from, to uint) {
	for from < to {
		count := min(to-from, 64-from%64)
		words[from/64] |= (1<<count - 1) << (from % 64)
		from += count
	}
}
