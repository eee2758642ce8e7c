package journal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/laige-go/laige/internal/canon"
	"github.com/laige-go/laige/internal/layout"
)

// A step is a change for each region that it touched, in their order. All numbers are varints:
//
//	change  the region, its old length, its new length, some patches, and a 0
//	patch   a length, the gap since the end of the last patch, and so many bytes
//
// Both versions of a region are taken to be as long as the longer, with zeros
// at the end where it grows. A patch holds the new bytes less the old, as
// little-endian u64s and then as single bytes. So it can be undone, and a unit
// that moves at a steady speed gives the same patch on every tick, which
// compresses to almost nothing.

var le = binary.LittleEndian

// Most of a world stays as it is, so it is compared in pages. Only a page that
// differs is looked at in blocks, which are what gets stored.
const (
	pageSize  = 4096
	blockSize = 64
)

// appendChange brings the shadow of a region up to date, and appends the change,
// if there is one. A region that goes by slot grows at its start.
func (j *Journal) appendChange(out []byte, region int, shadow *[]byte, now []byte, bySlot bool) []byte {
	oldLen, newLen := len(*shadow), len(now)
	if oldLen == newLen && newLen <= pageSize && bytes.Equal(*shadow, now) {
		return out
	}
	if newLen < oldLen {
		j.padded = resize(append(j.padded[:0], now...), oldLen, bySlot)
		now = j.padded
	}
	old := resize(*shadow, len(now), bySlot)

	start := len(out)
	out = appendNumbers(out, region, oldLen, newLen)
	empty := len(out)
	out = appendPatches(out, old, now)
	*shadow = resize(old, newLen, bySlot)
	if len(out) == empty && oldLen == newLen {
		return out[:start]
	}
	return append(out, 0)
}

func appendNumbers(out []byte, numbers ...int) []byte {
	for _, n := range numbers {
		out = binary.AppendUvarint(out, uint64(n))
	}
	return out
}

// appendPatches appends the patches that turn old into now, and applies them.
func appendPatches(out, old, now []byte) []byte {
	differs := func(from, size int) bool {
		to := min(from+size, len(now))
		return !bytes.Equal(old[from:to], now[from:to])
	}
	patched := 0
	for from := 0; from < len(now); {
		if from%pageSize == 0 && !differs(from, pageSize) {
			from += pageSize
			continue
		}
		if !differs(from, blockSize) {
			from += blockSize
			continue
		}
		to := from + blockSize
		for to < len(now) && differs(to, blockSize) {
			to += blockSize
		}
		to = min(to, len(now))
		out = appendNumbers(out, to-from, from-patched)
		out = append(out, now[from:to]...)
		subtract(out[len(out)-(to-from):], old[from:to])
		copy(old[from:to], now[from:to])
		from, patched = to, to
	}
	return out
}

func add(dst, b []byte) {
	for len(dst) >= 8 && len(b) >= 8 {
		le.PutUint64(dst, le.Uint64(dst)+le.Uint64(b))
		dst, b = dst[8:], b[8:]
	}
	for i := range dst {
		dst[i] += b[i]
	}
}

func subtract(dst, b []byte) {
	for len(dst) >= 8 && len(b) >= 8 {
		le.PutUint64(dst, le.Uint64(dst)-le.Uint64(b))
		dst, b = dst[8:], b[8:]
	}
	for i := range dst {
		dst[i] -= b[i]
	}
}

// resize adds zeros to a region or drops bytes from it, in place if it can.
func resize(b []byte, size int, atStart bool) []byte {
	old := len(b)
	switch {
	case size == old:
		return b
	case size < old && atStart:
		return b[:copy(b, b[old-size:])]
	case size < old:
		return b[:size]
	}
	b = slices.Grow(b, size-old)[:size]
	if atStart {
		copy(b[size-old:], b[:old])
		clear(b[:size-old])
	} else {
		clear(b[old:])
	}
	return b
}

// A direction says whether a step is made or unmade.
type direction bool

const (
	forward  direction = true
	backward direction = false
)

var errBadChange = errors.New("a change does not fit the state before it")

// A parser reads varints and bytes from a step that may come from a file.
type parser struct {
	rest []byte
	bad  bool
}

// number returns 0 and marks the parser bad, unless it finds a number up to most.
func (p *parser) number(most int) int {
	n, size := binary.Uvarint(p.rest)
	if size <= 0 || most < 0 || n > uint64(most) {
		p.bad = true
		return 0
	}
	p.rest = p.rest[size:]
	return int(n)
}

func (p *parser) bytes(n int) []byte {
	if n < 0 || n > len(p.rest) {
		p.bad = true
		return nil
	}
	b := p.rest[:n]
	p.rest = p.rest[n:]
	return b
}

// apply makes or unmakes the changes of one step. If budget is not nil, the
// step is from a file and is held to it.
func apply(s *canon.State, changes []byte, d direction, budget *budget) error {
	p := parser{rest: changes}
	for last := -1; len(p.rest) > 0; {
		region := p.number(len(s.Regions) - 1)
		if region <= last {
			// A region that changed twice could not be unmade in the same order.
			return errBadChange
		}
		last = region
		most := int(min(s.Schema.MaxSize(region), math.MaxInt))
		from, to := p.number(most), p.number(most)
		if d == backward {
			from, to = to, from
		}
		if p.bad || from != len(s.Regions[region]) {
			return errBadChange
		}
		if err := budget.allowResize(s, region, to); err != nil {
			return err
		}
		s.Regions[region] = p.patch(s.Regions[region], to, s.Schema.BySlot(region), d)
		if p.bad {
			return errBadChange
		}
	}
	return budget.checkSize(s)
}

// patch reads the patches of one change, and returns the region with them made or unmade.
func (p *parser) patch(region []byte, newLen int, bySlot bool, d direction) []byte {
	combine := add
	if d == backward {
		combine = subtract
	}
	data := resize(region, max(len(region), newLen), bySlot)
	for end := 0; ; {
		length := p.number(len(data) - end)
		if length == 0 {
			break
		}
		start := end + p.number(len(data)-end-length)
		end = start + length
		if patch := p.bytes(length); !p.bad {
			combine(data[start:end], patch)
		}
	}
	p.bad = p.bad || !dropsOnlyZeros(data, newLen, bySlot)
	return resize(data, newLen, bySlot)
}

// undoHints unmakes a change of the hints that this process has recorded.
func undoHints(hints, change []byte) []byte {
	if len(change) == 0 {
		return hints
	}
	p := parser{rest: change}
	p.number(0)
	oldLen := p.number(math.MaxInt)
	p.number(math.MaxInt)
	return p.patch(hints, oldLen, false, backward)
}

// dropsOnlyZeros reports whether shrinking a region loses nothing, so that it can be undone.
func dropsOnlyZeros(b []byte, size int, atStart bool) bool {
	dropped := b[size:]
	if atStart {
		dropped = b[:len(b)-size]
	}
	return layout.IsZero(dropped)
}
