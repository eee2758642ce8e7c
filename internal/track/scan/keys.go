package scan

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/state/layout"
	"github.com/laige-go/laige/internal/track/shape"
)

// A keyOrder puts the entries of maps in an order that owes nothing to addresses.
// Each key becomes bytes that sort as it should.
//
// A pointer sorts by when the scan first met the memory that it leads to. So a
// map with such keys waits until all else has been visited. A pointer that nothing
// else has led to sorts by the contents of its target, and then by its entry's value.
type keyOrder struct {
	// orderedByContents is set if some keys were ordered by what they point to.
	orderedByContents bool

	// waiting holds the spans of the maps that have pointers in their keys.
	waiting []int32

	// met holds the clusters of memory as they were when the scan had found metSpans spans.
	met      []metMemory
	metSpans int

	// keys holds the bytes of one map's keys, each up to its entry of keyEnds.
	keys     []byte
	keyEnds  []int
	keyItems []Item

	// current is that map's span.
	current int32

	// sawPointer is set if its keys have a pointer, and sawUnmet if one leads
	// to memory that the scan has not met.
	sawPointer, sawUnmet bool
}

type metMemory struct {
	start, end uintptr
	firstRank  int32
}

// reset comes before a scan.
func (k *keyOrder) reset() { k.orderedByContents, k.waiting, k.metSpans = false, k.waiting[:0], 0 }

// orderNow orders a map that the scan has just come to, or makes it wait.
func (sc *scanner) orderNow(index int32) bool {
	sc.makeKeys(index, 0)
	if sc.sawPointer {
		sc.Spans[index].copied.hasPointerKeys = true
		sc.waiting = append(sc.waiting, index)
		return false
	}
	if !sc.sortKeys() {
		sc.failToOrder(index)
		return false
	}
	return true
}

// orderWaiting orders and visits some of the waiting maps.
func (sc *scanner) orderWaiting() {
	// Finding the clusters for each of a long chain of maps would take quadratic
	// time. Older ones will do, unless they leave every map without an order.
	if sc.found < sc.metSpans+sc.metSpans/4 && sc.orderSome() {
		return
	}
	sc.met, sc.metSpans = sc.met[:0], sc.found
	for c := range sc.clusters(1) {
		first := slices.MinFunc(c.members, func(a, b Item) int { return cmp.Compare(sc.Spans[a.Index].rank, sc.Spans[b.Index].rank) })
		sc.met = append(sc.met, metMemory{c.start, c.end, sc.Spans[first.Index].rank})
	}
	if !sc.orderSome() {
		sc.failToOrder(sc.waiting[0])
	}
}

// orderSome takes the maps that can be ordered best, and reports whether there were any.
func (sc *scanner) orderSome() bool {
	before := len(sc.waiting)
	for _, hops := range [...]int{0, contentHops} {
		sc.waiting = slices.DeleteFunc(sc.waiting, func(index int32) bool {
			sc.makeKeys(index, hops)
			if (hops == 0 && sc.sawUnmet) || !sc.sortKeys() {
				return false
			}
			sc.orderedByContents = sc.orderedByContents || hops > 0
			sc.read(index)
			return true
		})
		if len(sc.waiting) < before {
			return true
		}
	}
	return false
}

// contentHops is how many references are followed to tell two keys apart.
const contentHops = 2

func (sc *scanner) failToOrder(index int32) {
	sc.refuse(index, "whose keys have no order: two are NaN, equal times, or pointers to equal values that nothing else leads to",
		"key the map by an ID, or keep what the keys point to in a tracked slice too")
}

// makeKeys turns the keys of a map into bytes, following at most hops references.
func (sc *scanner) makeKeys(index int32, hops int) {
	sp := &sc.Spans[index]
	sc.current = index
	sc.keys, sc.keyEnds = sc.keys[:0], append(sc.keyEnds[:0], 0)
	sc.sawPointer, sc.sawUnmet = false, false
	key, value := sp.Shape.Fields[0], sp.Shape.Fields[1]
	for i := range sp.Count {
		entry := sp.Shape.At(sp.Start, i)
		sc.addKey(key.Shape, entry, hops)
		if hops > 0 {
			sc.addKey(value.Shape, unsafe.Add(entry, value.Offset.Memory), hops)
		}
		sc.keyEnds = append(sc.keyEnds, len(sc.keys))
	}
}

func (sc *scanner) addKey(s *shape.Shape, p unsafe.Pointer, hops int) {
	switch s.Image.Kind {
	case graph.Number:
		sc.addNumber(sortable(s.Image.Number, s.LoadNumber(p)))
	case graph.String:
		sc.addText(*(*string)(p))
	case graph.Printed:
		sc.addText(string(s.Codec.Print(nil, p)))
	case graph.Array:
		for i := range s.Image.Len {
			sc.addKey(s.Elem, s.Elem.At(p, i), hops)
		}
	case graph.Struct:
		for _, f := range s.Fields {
			if f.Shape.Size.Memory > 0 {
				sc.addKey(f.Shape, unsafe.Add(p, f.Offset.Memory), hops)
			}
		}
	case graph.Pointer:
		sc.addPointer(shape.Run{Shape: s.Elem, Count: 1}, *(*unsafe.Pointer)(p), hops)
	case graph.Slice:
		header := (*shape.SliceHeader)(p)
		sc.addNumber(uint64(header.Len))
		sc.addPointer(shape.Run{Shape: s.Elem, Count: header.Len}, header.Data, hops)
	case graph.Map:
		sc.addNumber(uint64(s.Value(p).Len()))
	case graph.Interface:
		// The slot need not lie in the map's span, so an error names the map.
		held, start := sc.unbox(s, p, place{sc.Spans[sc.current].Parent, sc.Spans[sc.current].slot})
		if held == nil {
			sc.addText("")
			return
		}
		sc.addText(held.Image.Name)
		sc.addKey(held, start, hops)
	}
}

func (sc *scanner) addNumber(n uint64) { sc.keys = binary.BigEndian.AppendUint64(sc.keys, n) }

// addText ends a string so that it sorts before any longer one.
func (sc *scanner) addText(s string) {
	for {
		before, after, found := strings.Cut(s, "\x00")
		sc.keys = append(sc.keys, before...)
		if !found {
			break
		}
		sc.keys = append(sc.keys, 0, 1)
		s = after
	}
	sc.keys = append(sc.keys, 0, 0)
}

// The classes of pointer, in their order.
const (
	nilKey byte = iota
	emptyKey
	metKey
	unmetKey
	constKey
)

func (sc *scanner) addPointer(r shape.Run, start unsafe.Pointer, hops int) {
	if start == nil {
		sc.keys = append(sc.keys, nilKey)
		return
	}
	if r.Size().Memory == 0 {
		sc.keys = append(sc.keys, emptyKey)
		return
	}
	if ref, ok := sc.Constants.find(start, r, sc.constLimit); ok {
		sc.keys = append(sc.keys, constKey)
		sc.addNumber(ref)
		return
	}
	sc.sawPointer = true
	address := uintptr(start)
	i, _ := slices.BinarySearchFunc(sc.met, address+1, func(m metMemory, after uintptr) int { return cmp.Compare(m.end, after) })
	if i < len(sc.met) && sc.met[i].start <= address {
		// Offsets in memory depend on the target, but their order does not.
		sc.keys = append(sc.keys, metKey)
		sc.addNumber(uint64(sc.met[i].firstRank))
		sc.addNumber(uint64(address - sc.met[i].start))
		return
	}
	sc.sawUnmet = true
	sc.keys = append(sc.keys, unmetKey)
	for i := 0; i < r.Count && hops > 0; i++ {
		sc.addKey(r.Shape, r.Shape.At(start, i), hops-1)
	}
}

// sortable turns the bits of a number into ones that sort as its value does.
func sortable(kind layout.Kind, bits uint64) uint64 {
	sign := uint64(1) << (8*kind.Size() - 1)
	switch kind {
	case layout.Int8, layout.Int16, layout.Int32, layout.Int64, layout.Fixed:
		return bits ^ sign
	case layout.Float32, layout.Float64, layout.Pinned:
		if bits&sign != 0 {
			return ^bits & (sign - 1)
		}
		return bits | sign
	}
	return bits
}

// sortKeys gives the current map its order, unless two of its keys are alike.
func (sc *scanner) sortKeys() bool {
	count := len(sc.keyEnds) - 1
	key := func(i int32) []byte { return sc.keys[sc.keyEnds[i]:sc.keyEnds[i+1]] }
	// Most keys differ within eight bytes of what they all start with.
	shared := len(sc.keys)
	for i := range int32(count) {
		shared = sharedLen(sc.keys[:shared], key(i))
	}
	sc.keyItems = sc.keyItems[:0]
	for i := range int32(count) {
		var head [8]byte
		copy(head[:], key(i)[shared:])
		sc.keyItems = append(sc.keyItems, Item{binary.BigEndian.Uint64(head[:]), i})
	}
	sc.sort(sc.keyItems)
	compare := func(a, b Item) int { return bytes.Compare(key(a.Index), key(b.Index)) }
	for rest := sc.keyItems; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Key == rest[0].Key {
			n++
		}
		if n > 1 {
			slices.SortFunc(rest[:n], compare)
		}
		for i := 1; i < n; i++ {
			if compare(rest[i-1], rest[i]) == 0 {
				return false
			}
		}
		rest = rest[n:]
	}
	c := sc.Spans[sc.current].copied
	c.order = c.order[:0]
	for _, it := range sc.keyItems {
		c.order = append(c.order, it.Index)
	}
	return true
}

// sharedLen returns how many bytes a and b start with alike.
func sharedLen(a, b []byte) int {
	const stride = 256
	n, most := 0, min(len(a), len(b))
	for n+stride <= most && bytes.Equal(a[n:n+stride], b[n:n+stride]) {
		n += stride
	}
	for n < most && a[n] == b[n] {
		n++
	}
	return n
}
