package journal

import (
	"bytes"
	"encoding/binary"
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

// maxGap is the most equal bytes within a patch. More cost more than the head of another.
const maxGap = 2

// compare appends the patches that turn a range of old into the same range of now, and applies them.
func (p *patcher) compare(old, now []byte, from, to int) {
	old, now = old[:to], now[:to]
	for from = firstDifference(old, now, from); from < to; from = firstDifference(old, now, from) {
		end := from + 1
		for next := end; next < to && next <= end+maxGap; next++ {
			if old[next] != now[next] {
				end = next + 1
			}
		}
		p.out = binary.AppendUvarint(binary.AppendUvarint(p.out, uint64(end-from)), uint64(from-p.patched))
		if end-from < 8 {
			for i := from; i < end; i++ {
				p.out = append(p.out, now[i]-old[i])
				old[i] = now[i]
			}
		} else {
			p.out = append(p.out, now[from:end]...)
			subtract(p.out[len(p.out)-(end-from):], old[from:end])
			copy(old[from:end], now[from:end])
		}
		from, p.patched = end, end
	}
}

// firstDifference returns the first index from one on at which two slices of one length differ, or that length.
func firstDifference(a, b []byte, at int) int {
	const near, stride = 64, 512
	for next := at + near; at+8 <= len(a); at += 8 {
		if difference := le.Uint64(a[at:]) ^ le.Uint64(b[at:]); difference != 0 {
			return at + bits.TrailingZeros64(difference)/8
		}
		if at < next {
			continue
		}
		// Where nothing near has changed, much may not have.
		for at+stride+8 <= len(a) && bytes.Equal(a[at:at+stride], b[at:at+stride]) {
			at += stride
		}
		next = at + stride
		at -= 8
	}
	for at < len(a) && a[at] == b[at] {
		at++
	}
	return at
}
