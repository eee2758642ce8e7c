package journal

import (
	"bytes"
	"math"
	"slices"
	"sync"

	"github.com/laige-go/laige/internal/base/packed"
	"github.com/laige-go/laige/internal/state/graph"
)

// A new object shifts all that come after it in an image. So a change may start with
// splices, which put the old bytes where the new ones are. It then has splicedRegion
// added to its region, and after its two lengths come:
//
//	splice  twice a length, plus 1 to remove; the bytes kept since the last splice; and the removed bytes
//
// A 0 ends them. What a splice inserts is zeros, which the patches then fill in.
const splicedRegion = 512

// spliceDiscount is how much faster bytes are moved than read, which a budget counts.
const spliceDiscount = 8

func appendSplices(out, old []byte, shifts []graph.Shift) []byte {
	end := 0
	for _, s := range shifts {
		if s.By > 0 {
			out = packed.AppendInt(out, 2*s.By, s.At-end)
			end = s.At
			continue
		}
		out = append(packed.AppendInt(out, 2*-s.By+1, s.At-end), old[s.At:s.At-s.By]...)
		end = s.At - s.By
	}
	return append(out, 0)
}

// applySpliced is applyPatches for a change with splices.
func applySpliced(p *packed.Cursor, region []byte, newLen int, d direction) []byte {
	if d == forward {
		region = splice(p, region, newLen, forward)
		return applyPatches(p, region, len(region), false, forward)
	}
	// Only a change that has been made is unmade, so this one is sound.
	splices := *p
	for head := p.Int(math.MaxInt); head != 0; head = p.Int(math.MaxInt) {
		p.Uint64()
		p.Bytes(head % 2 * (head / 2))
	}
	return splice(&splices, applyPatches(p, region, len(region), false, backward), newLen, backward)
}

var spliceBuffers = sync.Pool{New: func() any { return new([]byte) }}

// splice reads the splices of a change, and makes or unmakes them.
func splice(p *packed.Cursor, region []byte, newLen int, d direction) []byte {
	buffer := spliceBuffers.Get().(*[]byte)
	defer spliceBuffers.Put(buffer)
	out, rest := (*buffer)[:0], region
	for head := p.Int(math.MaxInt); head != 0; head = p.Int(math.MaxInt) {
		length, removes := head/2, head%2 == 1
		kept := p.Int(min(len(rest), newLen-len(out)))
		out, rest = append(out, rest[:kept]...), rest[kept:]
		var removed []byte
		if removes {
			removed = p.Bytes(length)
		}
		switch grows := removes == (d == backward); {
		case grows && length > newLen-len(out), !grows && (length > len(rest) || !bytes.HasPrefix(rest, removed)):
			p.Fail()
		case !grows:
			rest = rest[length:]
		case removes:
			out = append(out, removed...)
		default:
			out = resize(out, len(out)+length, false)
		}
	}
	*buffer = out
	if len(out)+len(rest) != newLen {
		p.Fail()
	}
	if p.Failed() {
		return region
	}
	// The rest is often most of the region, so it is moved only once.
	end := len(region)
	region = slices.Grow(region, max(newLen-end, 0))[:max(newLen, end)]
	copy(region[len(out):], region[end-len(rest):end])
	copy(region, out)
	return region[:newLen]
}
