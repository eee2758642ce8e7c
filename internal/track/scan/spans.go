package scan

import (
	"math/bits"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// A Span is what a reference leads to. Spans of memory may overlap. A span keeps
// its index for as long as each scan reaches it.
type Span struct {
	shape.Run
	Start unsafe.Pointer
	// Identity is the address of a span of memory, or the map that has the entries.
	Identity unsafe.Pointer

	// The first reference to the span lies at slot, in the span Parent.
	slot   unsafe.Pointer
	Parent int32
	// rank grows with the time at which the scan reached the span. No address and no map's order has a part in it.
	rank int32

	// Host is the span that covers all that overlaps with this one, and Offset is
	// where this one starts in its image.
	Host, Offset int32
	// block is a host's index in the image, and oldBlock its index in the image before. Either is 0 if there is none.
	block, oldBlock int32
	// data is where that block starts in the image's data.
	data int32

	// If isRead is set, links has the span's links, and saved is the copy of its memory in the mirror.
	links, saved region

	// copied is set for a map that has had entries.
	copied *copied

	Role graph.Role
	// IsFiltered is set for a copy of a list or a map that lacks its skipped elements.
	IsFiltered bool
	isRead     bool
	// isWritten is set if the image holds the span's values in a block of their own.
	isWritten bool
	// isResized is set if the span has taken over the links of a slice with another length or address.
	isResized bool
	// hasPrinted is set if some link is to a value with a codec.
	hasPrinted bool
}

func (sp *Span) address() uintptr { return uintptr(sp.Start) }
func (sp *Span) end() uintptr     { return sp.address() + uintptr(sp.Size().Memory) }

// key is what the table knows a span by. A map stays the same span when its length changes.
func (sp *Span) key() spanKey {
	if sp.Role == graph.Entries {
		return spanKey{sp.Identity, shape.Run{Shape: sp.Shape}}
	}
	return spanKey{sp.Identity, sp.Run}
}

type spanKey struct {
	identity unsafe.Pointer
	shape.Run
}

// A spanSet holds the spans, and knows which of them a scan has reached.
type spanSet struct {
	// The first of the Spans is the list of roots. Those that are listed in free are not in use.
	Spans []Span
	free  []int32

	// scans counts the scans, and reachedIn has for each span the latest that reached it.
	scans     uint64
	reachedIn []uint64
	// queue has the spans in the order in which this scan reached them, and oldQueue those of the scan before.
	queue, oldQueue []int32
	// visited counts the spans of the queue whose references have been followed, or are waiting.
	visited int
	// found counts the reached spans, and each further reference to memory that has no references.
	found int

	// table finds spans by their keys. It is a hash table of their indexes, and has tableLen of them.
	table    []int32
	tableLen int
}

func (s *spanSet) startScan() {
	s.scans++
	s.queue, s.oldQueue = s.oldQueue[:0], s.queue
	s.visited, s.found = 0, 0
}

func (s *spanSet) isReached(index int32) bool { return s.reachedIn[index] == s.scans }

// reach notes that a slot of the span parent leads to a span.
func (s *spanSet) reach(index, parent int32, slot unsafe.Pointer) {
	sp := &s.Spans[index]
	if s.isReached(index) {
		if sp.Role == graph.Memory && len(sp.Shape.RefOps) == 0 {
			s.found++
		}
		return
	}
	s.reachedIn[index] = s.scans
	s.queue = append(s.queue, index)
	sp.Parent, sp.slot, sp.rank = parent, slot, int32(s.found)
	sp.Host, sp.Offset = index, 0
	sp.block, sp.oldBlock = 0, sp.block
	s.found++
}

// add makes a span, which the caller must reach.
func (sc *scanner) add(r shape.Run, role graph.Role, start, identity unsafe.Pointer) int32 {
	var index int32
	if last := len(sc.free) - 1; last >= 0 {
		index, sc.free = sc.free[last], sc.free[:last]
	} else {
		index = int32(len(sc.Spans))
		sc.Spans, sc.reachedIn, sc.ends = extend(sc.Spans), extend(sc.reachedIn), extend(sc.ends)
	}
	sp := &sc.Spans[index]
	sp.Run, sp.Role = r, role
	sp.Start, sp.Identity = start, identity
	if role == graph.Memory {
		sc.ends[index] = sp.end()
		sc.born = append(sc.born, Item{uint64(sp.address()), index})
	}
	return index
}

// extend lengthens a slice by the element that lies after it. For large
// elements that is much faster than to append one, and it grows in fewer steps.
func extend[T any](s []T) []T {
	if len(s) == cap(s) {
		s = append(make([]T, 0, 2*len(s)+16), s...)
	}
	return s[:len(s)+1]
}

// endScan lets go of the spans that the scan has not reached.
func (sc *scanner) endScan() {
	for _, index := range sc.oldQueue {
		if !sc.isReached(index) {
			sc.unlist(index)
			sc.unread(&sc.Spans[index])
			sc.Spans[index] = Span{}
			sc.free = append(sc.free, index)
		}
	}
}

// cell returns the cell of the table that has a span, or where it belongs. It
// is valid until the table is next used.
func (s *spanSet) cell(key spanKey) *int32 {
	if 2*s.tableLen >= len(s.table) {
		s.growTable()
	}
	return &s.table[s.search(key)]
}

// list puts a span in an empty cell.
func (s *spanSet) list(cell *int32, index int32) {
	*cell = index
	s.tableLen++
}

func (s *spanSet) growTable() {
	old := s.table
	s.table = make([]int32, max(4*len(old), 256))
	for _, index := range old {
		if index != 0 {
			s.table[s.search(s.Spans[index].key())] = index
		}
	}
}

// home returns where the search for a key starts.
func (s *spanSet) home(key spanKey) int {
	hash := (uint64(uintptr(key.identity)) + uint64(key.Count)<<32) * 0x9e3779b97f4a7c15
	return int(hash >> bits.LeadingZeros64(uint64(len(s.table)-1)))
}

func (s *spanSet) search(key spanKey) int {
	for i := s.home(key); ; i = (i + 1) & (len(s.table) - 1) {
		if index := s.table[i]; index == 0 || s.Spans[index].key() == key {
			return i
		}
	}
}

// unlist takes a span out of the table, if it is in there.
func (s *spanSet) unlist(index int32) {
	if s.Spans[index].Identity == nil {
		return
	}
	gap, mask := s.search(s.Spans[index].key()), len(s.table)-1
	if s.table[gap] != index {
		return
	}
	// A search stops at a gap, so each later entry that belongs before it moves up.
	for i := (gap + 1) & mask; s.table[i] != 0; i = (i + 1) & mask {
		if (i-s.home(s.Spans[s.table[i]].key()))&mask >= (i-gap)&mask {
			s.table[gap], gap = s.table[i], i
		}
	}
	s.table[gap] = 0
	s.tableLen--
}
