package sim

import (
	"math/bits"

	"github.com/laige-go/laige/internal/base/fnv1a"
)

// The list of slots and generations is most of what the hash reads, and it
// changes only where entities come and go. So it is hashed in pages, and a
// page that is as it was before takes one multiplication.
const pageSlots = 256

// A pageCache keeps a copy of the page it stands for. No change to the world
// has to tell it anything, so none can forget to.
type pageCache struct {
	alive       [pageSlots / 64]uint64
	generations [pageSlots]uint16
	memo        fnv1a.Memo
}

// hash feeds h the slot and generation of each live entity in the page that
// starts at slot first.
func (p *pageCache) hash(h fnv1a.Hash, s *state, first int) fnv1a.Hash {
	alive := (*[pageSlots / 64]uint64)(s.alive[first/64:])
	generations := (*[pageSlots]uint16)(s.generations[first:])
	if *alive == [pageSlots / 64]uint64{} {
		return h
	}
	if p.alive != *alive || p.generations != *generations {
		p.alive = *alive
		p.generations = *generations
		live := 0
		for _, word := range alive {
			live += bits.OnesCount64(word)
		}
		// Each entity is hashed as two words of 8 bytes.
		p.memo.Reset(16 * live)
	}
	return p.memo.Apply(h, func(h fnv1a.Hash) fnv1a.Hash {
		for i := range slotSet(alive[:]).from(0) {
			h = h.Short(uint16(first + i)).Short(generations[i])
		}
		return h
	})
}
