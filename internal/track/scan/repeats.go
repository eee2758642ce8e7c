package scan

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// A scan can meet the same memory many times, in two ways.
//
// Slices may overlap, as the paths of units on one road do. Following every
// element of each takes quadratic time. So once a scan has repeated much of its
// work, it remembers the elements that it has followed. Until then it does not,
// because that would slow down every ordinary scan.
//
// Interfaces may share a value that holds more interfaces. An image has a copy
// for each, so its size can double with every level. That is refused early.

// repeats is the part of a scanner that keeps such work in bounds.
type repeats struct {
	// long holds the spans of the long slices so far, and elements counts their
	// values. Their overlap is measured when elements reaches nextMeasure.
	long                  []int32
	elements, nextMeasure int

	// followed is nil until the scan has repeated much. It then leads from each
	// element that has been followed to a later one, which may not have been.
	followed map[element]uintptr

	// incomplete holds the spans of which some elements were passed over.
	incomplete []int32

	// nested counts the values in interfaces that lie in other such values.
	nested int

	// boxCounts has how many blocks each of those takes in an image.
	boxCounts map[shape.InterfaceWords]int
}

// An element is one value of a slice.
type element struct {
	shape   *shape.Shape
	address uintptr
}

const (
	// A shorter slice than longSlice is always followed in full.
	longSlice = 16

	// A scan repeats much if it follows each element maxRepeats times on average.
	maxRepeats   = 4
	firstMeasure = 4096

	// maxBoxes is how many blocks the value of one interface may expand to. It is
	// also the most objects that a save can have.
	maxBoxes = 1 << 21
)

func (r *repeats) reset() {
	*r = repeats{long: r.long[:0], nextMeasure: firstMeasure, incomplete: r.incomplete[:0]}
}

// repeatsMuch counts a long slice, and reports whether the scan has repeated much by now.
func (sc *scanner) repeatsMuch(index int32) bool {
	if sc.followed != nil {
		return true
	}
	sc.long = append(sc.long, index)
	sc.elements += sc.Spans[index].Count
	if sc.elements >= sc.nextMeasure {
		sc.nextMeasure = 2 * sc.elements
		if sc.elements > maxRepeats*sc.distinctElements() {
			sc.followed = map[element]uintptr{}
		}
	}
	return sc.followed != nil
}

// distinctElements counts the values of the long slices, each once.
func (sc *scanner) distinctElements() int {
	slices.SortFunc(sc.long, func(a, b int32) int {
		first, second := &sc.Spans[a], &sc.Spans[b]
		return cmp.Or(cmp.Compare(first.Shape.ID, second.Shape.ID), cmp.Compare(first.address(), second.address()))
	})
	count := 0
	var covered element
	for _, index := range sc.long {
		sp := &sc.Spans[index]
		if sp.Shape != covered.shape || sp.address() > covered.address {
			covered = element{sp.Shape, sp.address()}
		}
		if sp.end() > covered.address {
			count += int(sp.end()-covered.address) / sp.Shape.Size.Memory
			covered.address = sp.end()
		}
	}
	return count
}

// followNew follows the references in a span's values, unless another span has those too.
func (sc *scanner) followNew(index int32) {
	sc.unread(&sc.Spans[index])
	sp := sc.Spans[index]
	r := reader{span: index, start: sp.Start}
	size, first := uintptr(sp.Shape.Size.Memory), len(sc.links.all)
	count := 0
	for address := sc.nextNew(sp.Shape, sp.address()); address < sp.end(); address = sc.nextNew(sp.Shape, address) {
		sc.followed[element{sp.Shape, address}] = address + size
		sc.follow(&r, sp.Shape, sp.Shape.Size.Times(int((address-sp.address())/size)))
		count++
	}
	if count == sp.Count {
		sc.endRead(&r, first)
		return
	}
	sc.links.unused += len(sc.links.all) - first
	sc.incomplete = append(sc.incomplete, index)
}

// nextNew returns the first element, from an address on, that has not been followed.
func (sc *scanner) nextNew(s *shape.Shape, address uintptr) uintptr {
	found := address
	for next := sc.followed[element{s, found}]; next != 0; next = sc.followed[element{s, found}] {
		found = next
	}
	// The next search from any of these elements takes one step.
	for address != found {
		e := element{s, address}
		address = sc.followed[e]
		sc.followed[e] = found
	}
	return found
}

// completeHosts follows again each incomplete span that has become a block,
// because the encoder needs all its links in a row.
func (sc *scanner) completeHosts() {
	sc.incomplete = slices.DeleteFunc(sc.incomplete, func(index int32) bool {
		isHost := sc.Spans[index].Host == index
		if isHost {
			sc.read(index)
		}
		return isHost
	})
}

// checkNesting is called for each interface that lies in the value of another.
// Whenever their number has doubled, it checks the size of the outermost such value.
func (sc *scanner) checkNesting(index int32) {
	sc.nested++
	if sc.nested < firstMeasure || sc.nested&(sc.nested-1) != 0 {
		return
	}
	for sc.Spans[sc.Spans[index].Parent].Role == graph.Box {
		index = sc.Spans[index].Parent
	}
	sc.boxCounts = map[shape.InterfaceWords]int{}
	// A chain of that many distinct values is only large, and may be tracked.
	if sc.countBoxes(sc.Spans[index].Run, sc.Spans[index].Start, index) > max(maxBoxes, maxRepeats*len(sc.boxCounts)) {
		sc.Fail(fault.Budget.Errorf("cannot track %s, whose interfaces share their values so often that a copy for each would make over %d objects; put pointers in those interfaces",
			sc.pathToSpan(index), maxBoxes))
	}
}

// countBoxes returns how many interfaces a run holds, and their values in turn, up to
// a limit. It follows no pointer. An error names the span outermost.
func (sc *scanner) countBoxes(r shape.Run, start unsafe.Pointer, outermost int32) int {
	const limit = 1 << 29
	count := 0
	for i := range r.Count {
		for _, o := range r.Shape.RefOps {
			slot := unsafe.Add(r.Shape.At(start, i), o.Offset.Memory)
			switch o.Kind {
			case shape.OpArray:
				count += sc.countBoxes(shape.Run{Shape: o.Shape, Count: o.Count}, slot, outermost)
			case shape.OpInterface:
				count += sc.countBox(o.Shape, slot, outermost)
			}
			count = min(count, limit)
		}
	}
	return count
}

func (sc *scanner) countBox(s *shape.Shape, slot unsafe.Pointer, outermost int32) int {
	words := *(*shape.InterfaceWords)(slot)
	if count, ok := sc.boxCounts[words]; ok {
		return count
	}
	held, start := sc.unbox(s, slot, place{sc.Spans[outermost].Parent, sc.Spans[outermost].slot})
	if held == nil {
		return 0
	}
	sc.boxCounts[words] = 1 + sc.countBoxes(shape.Run{Shape: held, Count: 1}, start, outermost)
	return sc.boxCounts[words]
}
