package track

import (
	"cmp"
	"iter"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
)

// A cluster is spans of memory that overlap, by ascending address. It becomes one block.
type cluster struct {
	members    []item
	start, end uintptr
}

// clusters yields, by ascending address, the clusters that have at least so many of the spans found so far.
func (sc *scanner) clusters(minMembers int) iter.Seq[cluster] {
	return func(yield func(cluster) bool) {
		sc.byAddress = sc.byAddress[:0]
		sc.ends = slices.Grow(sc.ends[:0], len(sc.spans))[:len(sc.spans)]
		for i := range sc.spans {
			if sp := &sc.spans[i]; sp.role == graph.Memory {
				sc.ends[i] = sp.end()
				sc.byAddress = append(sc.byAddress, item{uint64(sp.address()), int32(i)})
			}
		}
		sc.sort(sc.byAddress)
		for rest := sc.byAddress; len(rest) > 0; {
			end := sc.ends[rest[0].index]
			n := 1
			for ; n < len(rest) && uintptr(rest[n].key) < end; n++ {
				end = max(end, sc.ends[rest[n].index])
			}
			if n >= minMembers && !yield(cluster{rest[:n], uintptr(rest[0].key), end}) {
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
		host := sc.spans[index].run
		for _, member := range c.members {
			sp := &sc.spans[member.index]
			offset, ok := host.find(sp.run, int(sp.address()-c.start), inMemory)
			if !ok {
				sc.refuse(member.index, "which points into a part of "+sc.pathToSpan(index)+" that is left out or of another type", "store an index in its place")
				return
			}
			sp.host, sp.offset = index, int32(offset.image)
		}
	}
}

// hostOf returns the outermost span that covers all of a cluster. If there is
// none, as with two slices that overlap in part, it adds one.
func (sc *scanner) hostOf(c cluster) int32 {
	host := int32(-1)
	outermost := c.members[0].index
	for _, member := range c.members {
		sp := &sc.spans[member.index]
		if sp.address() == c.start && sp.end() == c.end && (host < 0 || sp.shape.image.Depth > sc.spans[host].shape.image.Depth) {
			host = member.index
		}
		if sp.shape.innermost().image.Depth > sc.spans[outermost].shape.innermost().image.Depth {
			outermost = member.index
		}
	}
	if host >= 0 {
		return host
	}
	like := &sc.spans[outermost]
	s := like.shape.innermost()
	start := sc.spans[c.members[0].index].start
	return sc.add(run{s, int(c.end-c.start) / s.size.memory}, graph.Memory, start, start, like.parent, like.slot)
}

// checkReserved refuses a reference into the world's own memory. An image would
// have a copy of the value there, and would not say whose it is.
func (sc *scanner) checkReserved() {
	for _, reserved := range sc.reserved {
		start := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(reserved.Memory))))
		i, _ := slices.BinarySearchFunc(sc.byAddress, start, func(it item, address uint64) int { return cmp.Compare(it.key, address) })
		if i < len(sc.byAddress) && sc.byAddress[i].key-start < uint64(len(reserved.Memory)) {
			sc.refuse(sc.byAddress[i].index, "which points to the world's own "+reserved.Name, "store the entity in its place")
		}
	}
}
