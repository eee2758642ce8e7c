package journal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/laige-go/laige/internal/base/packed"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/layout"
)

// A step is a change for each region that it touched, in their order. All numbers are varints:
//
//	change  the region, its old length, its new length, some patches, and a 0
//	patch   a length, the gap since the end of the last patch, and the bytes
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
// if there is one.
func (j *Journal) appendChange(out []byte, region int, shadow *[]byte, now []byte, atStart bool) []byte {
	oldLen, newLen := len(*shadow), len(now)
	if newLen < oldLen {
		j.padded = resize(append(j.padded[:0], now...), oldLen, atStart)
		now = j.padded
	}
	old := resize(*shadow, len(now), atStart)

	start := len(out)
	out = packed.AppendInt(out, region, oldLen, newLen)
	empty := len(out)
	out = appendPatches(out, old, now)
	*shadow = resize(old, newLen, atStart)
	if len(out) == empty && oldLen == newLen {
		return out[:start]
	}
	return append(out, 0)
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
		out = packed.AppendInt(out, to-from, from-patched)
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

// apply makes or unmakes the changes of one step. If budget is not nil, the
// step is from a file and is held to it.
func apply(s *canon.State, changes []byte, d direction, budget *Budget) error {
	p := packed.Cursor{Rest: changes}
	for last := -1; len(p.Rest) > 0; {
		number := p.Int(2*splicedRegion - 1)
		region := number % splicedRegion
		if region <= last || region >= len(s.Regions) {
			// A region that changed twice could not be unmade in the same order.
			return errBadChange
		}
		last = region
		limit := int(min(s.Schema.MaxSize(region), math.MaxInt))
		from, to := p.Int(limit), p.Int(limit)
		if d == backward {
			from, to = to, from
		}
		if p.Failed() || from != len(s.Regions[region]) {
			return errBadChange
		}
		if err := budget.allowResize(s, region, to); err != nil {
			return err
		}
		if number < splicedRegion {
			s.Regions[region] = applyPatches(&p, s.Regions[region], to, s.Schema.GrowsAtStart(region), d)
		} else if budget != nil && budget.Spend(max(from, to)/spliceDiscount) != nil {
			return errTooMuchWork
		} else {
			s.Regions[region] = applySpliced(&p, s.Regions[region], to, d)
		}
		if p.Failed() {
			return errBadChange
		}
	}
	return budget.checkSize(s)
}

// applyPatches reads the patches of one change, and returns the region with them made or unmade.
func applyPatches(p *packed.Cursor, region []byte, newLen int, atStart bool, d direction) []byte {
	combine := add
	if d == backward {
		combine = subtract
	}
	data := resize(region, max(len(region), newLen), atStart)
	for end := 0; ; {
		length := p.Int(len(data) - end)
		if length == 0 {
			break
		}
		start := end + p.Int(len(data)-end-length)
		end = start + length
		if patch := p.Bytes(length); !p.Failed() {
			combine(data[start:end], patch)
		}
	}
	if !dropsOnlyZeros(data, newLen, atStart) {
		p.Fail()
	}
	return resize(data, newLen, atStart)
}

// ApplyHints takes hints from before a tick of this process to after it.
func (t *Tick) ApplyHints(hints []byte) []byte { return t.changeHints(hints, forward) }

// UndoHints is the reverse of [Tick.ApplyHints].
func (t *Tick) UndoHints(hints []byte) []byte { return t.changeHints(hints, backward) }

func (t *Tick) changeHints(hints []byte, d direction) []byte {
	if len(t.HintsChange) == 0 {
		return hints
	}
	p := packed.Cursor{Rest: t.HintsChange}
	p.Int(0)
	from, to := p.Int(math.MaxInt), p.Int(math.MaxInt)
	if d == backward {
		to = from
	}
	return applyPatches(&p, hints, to, false, d)
}

// dropsOnlyZeros reports whether shrinking a region loses nothing, so that it can be undone.
func dropsOnlyZeros(b []byte, size int, atStart bool) bool {
	dropped := b[size:]
	if atStart {
		dropped = b[:len(b)-size]
	}
	return layout.IsZero(dropped)
}
