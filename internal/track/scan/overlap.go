package scan

import (
	"cmp"
	"iter"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// A cluster is spans of memory that overlap, by ascending address. It becomes one block.
type cluster struct {
	members    []Item
	start, end uintptr
}

// addresses is the part of a scanner that has the spans of memory in order.
type addresses struct {
	// byAddress has those that this scan has reached, and oldByAddress those of the scan before.
	byAddress, oldByAddress []Item
	// born has those that this scan has made.
	born []Item
	// ends has where each span ends. To ask the spans themselves would miss the cache for each.
	ends []uintptr
}

// sortByAddress brings byAddress up to date. Only the new spans have to be sorted.
func (sc *scanner) sortByAddress() {
	sc.sort(sc.born)
	sorted, born := sc.byAddress[:0], sc.born
	for _, it := range sc.oldByAddress {
		for ; len(born) > 0 && born[0].Key < it.Key; born = born[1:] {
			sorted = append(sorted, born[0])
		}
		if sc.isReached(it.Index) {
			sorted = append(sorted, it)
		}
	}
	sc.byAddress = append(sorted, born...)
}

// reset comes before a scan.
func (a *addresses) reset() {
	a.byAddress, a.oldByAddress, a.born = a.oldByAddress, a.byAddress, a.born[:0]
}

// clusters yields, by ascending address, the clusters that have at least minMembers of the spans reached so far.
func (sc *scanner) clusters(minMembers int) iter.Seq[cluster] {
	return func(yield func(cluster) bool) {
		sc.sortByAddress()
		for rest := sc.byAddress; len(rest) > 0; {
			end := sc.ends[rest[0].Index]
			n := 1
			for ; n < len(rest) && uintptr(rest[n].Key) < end; n++ {
				end = max(end, sc.ends[rest[n].Index])
			}
			if n >= minMembers && !yield(cluster{rest[:n], uintptr(rest[0].Key), end}) {
				return
			}
			rest = rest[n:]
		}
	}
}

// findHosts tells each span that overlaps with others where it lies in their block.
func (sc *scanner) findHosts() {
	for c := range sc.clusters(2) {
		index := sc.hostOf(c)
		host := sc.Spans[index].Run
		for _, member := range c.members {
			sp := &sc.Spans[member.Index]
			offset, ok := host.Find(sp.Run, int(sp.address()-c.start), shape.InMemory)
			if !ok {
				sc.refuse(member.Index, "which points into a part of "+sc.pathToSpan(index)+" that is left out or of another type", "store an index in its place")
				return
			}
			sp.Host, sp.Offset = index, int32(offset.Image)
			sp.isWritten = sp.isWritten && index == member.Index
		}
	}
}

// hostOf returns the outermost span that covers all of a cluster. If there is
// none, as with two slices that overlap in part, it adds one.
func (sc *scanner) hostOf(c cluster) int32 {
	// Of two spans that would do, the one that was reached first is chosen.
	slices.SortFunc(c.members, func(a, b Item) int {
		if a.Key != b.Key {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Compare(sc.Spans[a.Index].rank, sc.Spans[b.Index].rank)
	})
	host := int32(-1)
	outermost := c.members[0].Index
	for _, member := range c.members {
		sp := &sc.Spans[member.Index]
		if sp.address() == c.start && sp.end() == c.end && (host < 0 || sp.Shape.Image.Depth > sc.Spans[host].Shape.Image.Depth) {
			host = member.Index
		}
		if sp.Shape.Innermost().Image.Depth > sc.Spans[outermost].Shape.Innermost().Image.Depth {
			outermost = member.Index
		}
	}
	if host >= 0 {
		return host
	}
	like := sc.Spans[outermost]
	s := like.Shape.Innermost()
	start := sc.Spans[c.members[0].Index].Start
	host = sc.add(shape.Run{Shape: s, Count: int(c.end-c.start) / s.Size.Memory}, graph.Memory, start, start)
	sc.reach(host, like.Parent, like.slot)
	return host
}

// checkReserved refuses a reference into the world's own memory. An image would
// have a copy of the value there, and would not say whose it is.
func (sc *scanner) checkReserved() {
	for _, reserved := range sc.reserved {
		start := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(reserved.Memory))))
		i, _ := slices.BinarySearchFunc(sc.byAddress, start, func(it Item, address uint64) int { return cmp.Compare(it.Key, address) })
		if i < len(sc.byAddress) && sc.byAddress[i].Key-start < uint64(len(reserved.Memory)) {
			sc.refuse(sc.byAddress[i].Index, "which points to the world's own "+reserved.Name, "store the entity in its place")
		}
	}
}
