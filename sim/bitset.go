package sim

import (
	"iter"
	"math/bits"
)

// A slotSet has one bit for each slot.
type slotSet []uint64

func (s slotSet) has(slot int) bool { return s[slot>>6]>>(slot&63)&1 != 0 }
func (s slotSet) add(slot int)      { s[slot>>6] |= 1 << (slot & 63) }
func (s slotSet) remove(slot int)   { s[slot>>6] &^= 1 << (slot & 63) }

// from yields the members in ascending order. None may be below floor.
func (s slotSet) from(floor int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := floor >> 6; i < len(s); i++ {
			for word := s[i]; word != 0; word &= word - 1 {
				if !yield(i<<6 | bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// A signature has one bit for each component, by index (its id - 1).
type signature [maxComponents / 64]uint64

func (s *signature) has(c uint8) bool { return s[c>>6]>>(c&63)&1 != 0 }

func (s signature) toggled(c uint8) signature {
	s[c>>6] ^= 1 << (c & 63)
	return s
}

// differsOnlyIn reports whether t is s with one component toggled. It is much
// faster than building that and comparing.
func (s *signature) differsOnlyIn(t *signature, c uint8) bool {
	word := c >> 6
	others := (s[word^1] ^ t[word^1]) | (s[word^2] ^ t[word^2]) | (s[word^3] ^ t[word^3])
	return others == 0 && s[word]^t[word] == 1<<(c&63)
}

// covers reports whether s has every component that t has.
func (s *signature) covers(t *signature) bool {
	return t[0]&^s[0]|t[1]&^s[1]|t[2]&^s[2]|t[3]&^s[3] == 0
}

// meets reports whether s has any component that t has.
func (s *signature) meets(t *signature) bool {
	return t[0]&s[0]|t[1]&s[1]|t[2]&s[2]|t[3]&s[3] != 0
}

func (s *signature) union(t *signature) signature {
	return signature{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]}
}
