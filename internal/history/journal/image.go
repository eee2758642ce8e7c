package journal

import (
	"bytes"
	"math/bits"

	"github.com/laige-go/laige/internal/base/packed"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/graph"
)

// This file records the changes of an image. Those are mostly a few bytes in each
// of many objects, so a patch is as short as it can be.

// numberOf returns the number of a revision, or 0 for nil.
func numberOf(r *graph.Revision) uint64 {
	if r == nil {
		return 0
	}
	return r.Number
}

// appendImageChange is appendChange for a region of the image.
func (j *Journal) appendImageChange(out []byte, region int, view *canon.State) []byte {
	part, shadow, now := region-view.Schema.FirstTracked(), &j.shadow.Regions[region], view.Regions[region]
	p := patcher{out: out, start: len(out)}
	r := view.Revision
	isKnown := r != nil && j.revision != 0
	isNext := isKnown && r.Number == j.revision+1 && !r.IsFirst
	switch {
	case isKnown && r.Number == j.revision, isNext && r.IsOnlyEdited && part != graph.Data:
		return out
	case isNext && part != graph.Types:
		isSpliced := !r.IsOnlyEdited && len(r.Shifts[part]) > 0
		if isSpliced {
			p.begin(splicedRegion+region, len(*shadow), len(now))
			p.out = appendSplices(p.out, *shadow, r.Shifts[part])
			*shadow = graph.Splice(*shadow, r.Shifts[part])
		} else {
			p.begin(region, len(now), len(now))
		}
		if part != graph.Data {
			p.compare(*shadow, now, 0, len(now))
			return p.end(isSpliced)
		}
		for _, edit := range r.Edits {
			p.compare(*shadow, now, edit.From, edit.To)
		}
		return p.end(isSpliced)
	}
	oldLen, newLen := len(*shadow), len(now)
	if newLen < oldLen {
		j.padded = resize(append(j.padded[:0], now...), oldLen, false)
		now = j.padded
	}
	old := resize(*shadow, len(now), false)
	p.begin(region, oldLen, newLen)
	p.compare(old, now, 0, len(now))
	*shadow = old[:newLen]
	return p.end(oldLen != newLen)
}

// A patcher writes one change.
type patcher struct {
	out []byte

	// The change starts at start, and its head ends at empty. The last patch ends at patched.
	start, empty, patched int
}

func (p *patcher) begin(region, oldLen, newLen int) {
	p.out = packed.AppendInt(p.out, region, oldLen, newLen)
	p.empty = len(p.out)
}

// end drops a change without patches, unless it is needed all the same.
func (p *patcher) end(isNeeded bool) []byte {
	if len(p.out) == p.empty && !isNeeded {
		return p.out[:p.start]
	}
	return append(p.out, 0)
}

// compare appends the patches that turn a range of old into the same range of now, and applies them.
func (p *patcher) compare(old, now []byte, from, to int) {
	old, now = old[:to], now[:to]
	for equal := 0; from+8 <= to; {
		was, is := le.Uint64(old[from:]), le.Uint64(now[from:])
		switch {
		case was == is && equal < 8:
			equal++
			from += 8
		case was == is:
			// Where nothing near has changed, much may not have.
			equal, from = 0, skipEqual(old, now, from)
		case was>>56 != is>>56 && byte(was) != byte(is):
			equal, from = 0, p.patchWords(old, now, from)
		default:
			p.patchWord(from, was, is)
			le.PutUint64(old[from:], is)
			equal, from = 0, from+8
		}
	}
	if !bytes.Equal(old[from:], now[from:]) {
		p.patch(old, now, from, to)
	}
}

// skipEqual passes over long stretches that are equal, and returns where it has stopped.
func skipEqual(a, b []byte, at int) int {
	const stride = 256
	for at+stride <= len(a) && bytes.Equal(a[at:at+stride], b[at:at+stride]) {
		at += stride
	}
	return at
}

// patchWord appends the patch for a word of which at most seven bytes differ, as they do in most numbers.
func (p *patcher) patchWord(at int, was, is uint64) {
	first, end := bits.TrailingZeros64(was^is)/8, (bits.Len64(was^is)+7)/8
	// This subtracts each byte by itself.
	const tops = 0x8080808080808080
	difference := ((is | tops) - (was &^ tops)) ^ ((is ^ ^was) & tops)
	gap, size := at+first-p.patched, len(p.out)
	p.patched = at + end
	if gap >= 0x80 || cap(p.out)-size < 10 {
		out := packed.AppendInt(p.out, end-first, gap)
		p.out = le.AppendUint64(out, difference>>(8*first))[:len(out)+end-first]
		return
	}
	// This is the same, without a call.
	room := (*[10]byte)(p.out[size : size+10])
	room[0], room[1] = byte(end-first), byte(gap)
	le.PutUint64(room[2:], difference>>(8*first&63))
	p.out = p.out[:size+2+end-first]
}

// patchWords appends one patch for all the words in a row that differ, and returns its end.
func (p *patcher) patchWords(old, now []byte, from int) (end int) {
	for end = from + 8; end+8 <= len(now) && le.Uint64(old[end:]) != le.Uint64(now[end:]); {
		end += 8
	}
	p.patch(old, now, from, end)
	return end
}

// patch appends and applies the patch for a range.
func (p *patcher) patch(old, now []byte, from, to int) {
	p.out = append(packed.AppendInt(p.out, to-from, from-p.patched), now[from:to]...)
	subtract(p.out[len(p.out)-(to-from):], old[from:to])
	copy(old[from:to], now[from:to])
	p.patched = to
}
