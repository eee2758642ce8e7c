package graph

import "slices"

// A Revision says how the image of a running game follows from the one before. It
// saves a journal work, and has no part in what the image means.
type Revision struct {
	// Number goes up by one whenever the image may have changed. It is never 0.
	Number uint64
	// IsFirst is set if nothing more is known of that change.
	IsFirst bool

	// Unless IsOnlyEdited is set, any part may have changed, and Shifts put the bytes that have stayed in their new places.
	IsOnlyEdited bool
	Shifts       [Parts][]Shift
	// After that, the data differs only in these ranges. They are in order.
	Edits []Range
}

// A Range is the bytes from From up to To.
type Range struct{ From, To int }

// A Shift inserts By zeros at an offset of the old bytes, or removes bytes there if By is negative.
type Shift struct{ At, By int }

// Splice makes shifts that are in order. It works in place, and moves each byte at most once.
func Splice(b []byte, shifts []Shift) []byte {
	oldLen, moved := len(b), 0
	// after returns the old bytes between a shift and the next.
	after := func(i int) Range {
		r := Range{shifts[i].At - min(shifts[i].By, 0), oldLen}
		if i+1 < len(shifts) {
			r.To = shifts[i+1].At
		}
		return r
	}
	for i, s := range shifts {
		if moved += s.By; moved < 0 {
			r := after(i)
			copy(b[r.From+moved:], b[r.From:r.To])
		}
	}
	newLen := oldLen + moved
	b = slices.Grow(b, max(moved, 0))[:max(oldLen, newLen)]
	for i, s := range slices.Backward(shifts) {
		r := after(i)
		if moved > 0 {
			copy(b[r.From+moved:], b[r.From:r.To])
		}
		moved -= s.By
	}
	for _, s := range shifts {
		clear(b[s.At+moved:][:max(s.By, 0)])
		moved += s.By
	}
	return b[:newLen]
}
