package sim

import (
	"math"
	"math/bits"

	"github.com/laige-go/laige/internal/state/layout"
)

// A cursor lists the members of a slotSet in batches. A loop over a batch is
// much tighter than one that picks out bits as it goes.
type cursor struct {
	set slotSet
	// word is the index in set of the next word to look at.
	word  int
	batch [128]uint16
}

// start points the cursor at a set that has no members below floor.
func (c *cursor) start(set slotSet, floor int) {
	c.set = set
	c.word = floor >> 6
}

// next returns the next members in ascending order, or none at the end.
// The caller must not change them, and they are valid until the next call.
func (c *cursor) next() []uint16 {
	set := c.set
	i := c.word
	n := 0
	// List members until a word is full, or the batch might not hold another.
	for ; i < len(set) && set[i] != math.MaxUint64 && n <= len(c.batch)-64; i++ {
		// With many archetypes most words hold one member or none, in no
		// pattern, so the first is taken without a branch: it is always
		// stored, but counted only if the word is not zero.
		word := set[i]
		c.batch[n] = uint16(i<<6 | bits.TrailingZeros64(word|1<<63))
		n += int((word | -word) >> 63)
		word &= word - 1
		for ; word != 0; word &= word - 1 {
			c.batch[n] = uint16(i<<6 | bits.TrailingZeros64(word))
			n++
		}
	}
	c.word = i
	if n > 0 || i == len(set) {
		return c.batch[:n]
	}
	// Entities that were created together sit together, and need no listing.
	for c.word < len(set) && set[c.word] == math.MaxUint64 {
		c.word++
	}
	return layout.Ascending()[i<<6 : c.word<<6]
}
