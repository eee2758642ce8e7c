package scan

import (
	"cmp"
	"math/bits"
	"slices"
)

// An Item is an index with the number to sort it by.
type Item struct {
	Key   uint64
	Index int32
}

// A sorter is the memory for sorting items.
type sorter struct {
	spare  []Item
	counts [1 << widestDigit]int32
}

const widestDigit = 12

// sort sorts items by their keys, and keeps equal ones in order. Every scan sorts
// all its addresses, so this is a radix sort.
func (s *sorter) sort(items []Item) {
	if len(items) < 48 {
		slices.SortStableFunc(items, func(a, b Item) int { return cmp.Compare(a.Key, b.Key) })
		return
	}
	var varying uint64
	for _, it := range items {
		varying |= it.Key ^ items[0].Key
	}
	s.spare = slices.Grow(s.spare[:0], len(items))[:len(items)]
	from, to := items, s.spare
	// Wider digits take fewer passes, but each pass costs as much as there are digits.
	width := min(bits.Len(uint(len(items)))-1, widestDigit)
	mask := uint64(1)<<width - 1
	for shift := 0; varying>>shift != 0; shift += width {
		shift += bits.TrailingZeros64(varying >> shift)
		next := s.counts[:mask+1]
		clear(next)
		for _, it := range from {
			next[it.Key>>shift&mask]++
		}
		var start int32
		for digit, count := range next {
			next[digit] = start
			start += count
		}
		for _, it := range from {
			digit := it.Key >> shift & mask
			to[next[digit]] = it
			next[digit]++
		}
		from, to = to, from
	}
	copy(items, from)
}
