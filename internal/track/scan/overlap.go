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

// clusters yields, by ascending address, the clusters that have at least minMembers of the spans found so far.
func (sc *scanner) clusters(minMembers int) iter.Seq[cluster] {
	return func(yield func(cluster) bool) {
		sc.byAddress = sc.byAddress[:0]
		sc.ends = slices.Grow(sc.ends[:0], len(sc.Spans))[:len(sc.Spans)]
		for i := range sc.Spans {
			if sp := &sc.Spans[i]; sp.Role == graph.Memory {
				sc.ends[i] = sp.end()
				sc.byAddress = append(sc.byAddress, Item{uint64(sp.address()), int32(i)})
			}
		}
		sc.sort(sc.byAddress)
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
		}
	}
}

// hostOf returns the outermost span that covers all of a cluster. If there is
// none, as with two slices that overlap in part, it adds one.
func (sc *scanner) hostOf(c cluster) int32 {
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
	like := &sc.Spans[outermost]
	s := like.Shape.Innermost()
	start := sc.Spans[c.members[0].Index].Start
	return sc.add(shape.Run{Shape: s, Count: int(c.end-c.start) / s.Size.Memory}, graph.Memory, start, start, like.Parent, like.slot)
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
