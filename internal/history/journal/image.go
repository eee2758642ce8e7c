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

// An imageHistory is the revision of the image in a journal's shadow, as far as that is known.
type imageHistory struct {
	// Both are 0 if nothing is.
	number, layout uint64
	objects        []graph.Object

	aligner aligner
}

func (h *imageHistory) remember(r *graph.Revision) {
	switch {
	case r == nil:
		h.number, h.layout, h.aligner.layout = 0, 0, 0
	case r.Layout != h.layout:
		h.objects = append(h.objects[:0], r.Objects...)
		fallthrough
	default:
		h.number, h.layout = r.Number, r.Layout
	}
}

// appendImageChange is appendChange for a region of the image.
func (j *Journal) appendImageChange(out []byte, region int, view *canon.State) []byte {
	h, r := &j.image, view.Revision
	part, shadow, now := region-view.Schema.FirstTracked(), &j.shadow.Regions[region], view.Regions[region]
	p := patcher{out: out, start: len(out)}
	isKnown := r != nil && h.number != 0
	switch {
	case isKnown && r.Layout == h.layout && (r.Number == h.number || part != graph.Data):
		return out
	case isKnown && r.IsEdit && r.Number == h.number+1:
		p.begin(region, len(now), len(now))
		for _, edit := range r.Edits {
			p.compare(*shadow, now, edit.From, edit.To)
		}
		return p.end(false)
	case isKnown && j.Splices && r.Layout != h.layout && part != graph.Types:
		if shifts := h.aligner.shifts(h.objects, r, part, len(*shadow), len(now)); len(shifts) > 0 {
			p.begin(splicedRegion+region, len(*shadow), len(now))
			p.out = appendSplices(p.out, *shadow, shifts)
			*shadow = splice(&packed.Cursor{Rest: p.out[p.empty:]}, *shadow, len(now), forward)
			p.compare(*shadow, now, 0, len(now))
			return p.end(true)
		}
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
