package sim

import (
	"math"
	"math/bits"
	"sync"
)

// A cursor lists the members of a slotSet in batches. A loop over a batch is
// much tighter than one that picks out bits as it goes.
type cursor struct {
	set   slotSet
	word  int // the next to look at
	batch [128]uint16
}

func (c *cursor) start(set slotSet, floor int) { c.set, c.word = set, floor>>6 }

// next returns the next members in ascending order, or none at the end.
func (c *cursor) next() []uint16 {
	set, i, n := c.set, c.word, 0
	for ; i < len(set) && set[i] != math.MaxUint64 && n <= len(c.batch)-64; i++ {
		// With many archetypes most words hold one member or none, in no
		// pattern, so the first is taken without a branch.
		word := set[i]
		c.batch[n] = uint16(i<<6 | bits.TrailingZeros64(word|1<<63))
		n += int((word | -word) >> 63)
		for word &= word - 1; word != 0; word &= word - 1 {
			c.batch[n] = uint16(i<<6 | bits.TrailingZeros64(word))
			n++
		}
	}
	if c.word = i; n > 0 || i == len(set) {
		return c.batch[:n]
	}
	// Entities that were created together sit together, and need no listing.
	for c.word < len(set) && set[c.word] == math.MaxUint64 {
		c.word++
	}
	return everySlot()[i<<6 : c.word<<6]
}

var everySlot = sync.OnceValue(func() *[maxCapacity]uint16 {
	slots := new([maxCapacity]uint16)
	for i := range slots {
		slots[i] = uint16(i)
	}
	return slots
})
