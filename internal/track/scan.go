package track

import (
	"math/bits"
	"reflect"
	"runtime/debug"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
)

// A scanner finds all the memory that the roots lead to, and makes an image of
// it. It keeps its own memory from one scan to the next.
type scanner struct {
	planner *planner
	known   shapeSet

	// names has the types that interfaces have held in any world of the game.
	names *typeNames

	reserved []Reserved

	// Of the constants, the first constLimit are not scanned. constRefs has the
	// references to them, as an image does.
	constants  *constants
	constLimit int
	constRefs  []uint64

	skipping

	// boxed has the shape of each type that has been met in an interface, or declared.
	boxed map[reflect.Type]*shape

	// boxedPointers has those of them that are pointers, by the first word of the interface.
	boxedPointers map[unsafe.Pointer]*shape

	// spans are in the order in which they were found. No address and no map's
	// order has a part in that. The first is the list of roots.
	spans []span

	// visited counts the spans whose references have been followed, or are waiting.
	visited int

	// targets has, for each reference of each visited span, the span that it leads to.
	targets []int32

	// table finds the spans that hold references, so that none is visited twice.
	// It is a hash table of their indexes, and has tableLen of them.
	table    []int32
	tableLen int

	// copies holds what has no address of its own: the entries of maps, and what
	// interfaces hold.
	copies arena

	// byAddress holds the spans of memory in order. Going through them so would
	// miss the cache for each, were it not for ends, which has where each span ends.
	byAddress []item
	ends      []uintptr

	sorter
	repeats
	keyOrder
	encoder

	mirror mirror

	// reading is the reference whose target is being read.
	reading place

	// err is the first reason why this scan cannot make an image.
	err error
}

// A span is what one reference leads to. Spans of memory may overlap.
type span struct {
	run
	start unsafe.Pointer

	// identity is the address of a span of memory, or the map that has the entries.
	identity unsafe.Pointer

	// The first reference to the span lies at slot, in the span parent.
	slot   unsafe.Pointer
	parent int32

	// firstTarget is where the span's references start in the scanner's targets,
	// and firstKey where a map's entries start in its order.
	firstTarget, firstKey int32

	// host is the span that covers all that overlaps with this one, and offset is
	// where this one starts in its image.
	host, offset int32

	// block is a host's index in the image, once it has one.
	block int32

	role graph.Role

	// isFiltered is set for a copy of a list or a map that lacks its skipped elements.
	isFiltered bool
}

func (sp *span) address() uintptr { return uintptr(sp.start) }
func (sp *span) end() uintptr     { return sp.address() + uintptr(sp.size().memory) }

// id returns a number that stays with an object while it lives. An interface goes by the pointer that it holds.
func (sp *span) id() uint64 {
	if sp.role == graph.Box && sp.shape.image.Kind == graph.Pointer {
		return ^uint64(uintptr(*(*unsafe.Pointer)(sp.start)))
	}
	return uint64(uintptr(sp.identity)) + uint64(sp.shape.id)<<48
}

// These stand in the targets for a reference that leads to no span.
const (
	nilTarget   = 0
	emptyTarget = -1

	// firstConstTarget and those below it count through the constRefs.
	firstConstTarget = -2
)

// scan makes the image of what a list of roots leads to.
func (sc *scanner) scan(roots *shape, pointers unsafe.Pointer) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer sc.catchFault(&err)
	sc.spans = append(sc.spans[:0], span{run: run{roots, 1}, start: pointers, role: graph.Roots})
	sc.visited = 0
	sc.targets = sc.targets[:0]
	clear(sc.table)
	sc.tableLen = 0
	sc.copies.reset()
	sc.order = sc.order[:0]
	sc.waiting = sc.waiting[:0]
	sc.metSpans = 0
	sc.constRefs = sc.constRefs[:0]
	sc.unfiltered = sc.unfiltered[:0]
	sc.repeats.reset()
	sc.mirror.forget()
	sc.orderedByContents = false
	sc.err = nil
	for sc.err == nil && sc.visited < len(sc.spans) {
		sc.visitAll()
		if sc.err == nil {
			// This may add spans.
			sc.findHosts()
			sc.completeHosts()
		}
	}
	if sc.err == nil {
		sc.checkReserved()
	}
	if sc.err == nil {
		sc.encode()
	}
	if sc.err == nil && sc.mirror.isWanted {
		sc.fillMirror()
	}
	return sc.err
}

func (sc *scanner) fail(err error) {
	if sc.err == nil {
		sc.err = err
	}
}

// visitAll goes through the spans breadth first, so a long list needs no deep stack.
func (sc *scanner) visitAll() {
	for sc.err == nil {
		switch next := int32(sc.visited); {
		case sc.visited < len(sc.spans):
			sc.visited++
			if sc.spans[next].role != graph.Entries || sc.orderNow(next) {
				sc.visit(next)
			}
		case len(sc.waiting) > 0:
			sc.orderWaiting()
		default:
			return
		}
	}
}

// visit follows the references of a span.
func (sc *scanner) visit(index int32) {
	switch sp := &sc.spans[index]; {
	case len(sp.shape.refOps) == 0:
	case sp.role == graph.Memory && sp.count >= longSlice && sc.repeatsMuch(index):
		sc.followNew(index)
	default:
		sc.followAll(index)
	}
}

// followAll follows the references of all of a span's values.
func (sc *scanner) followAll(index int32) {
	sp := &sc.spans[index]
	sp.firstTarget = int32(len(sc.targets))
	sc.reading = place{sp.parent, sp.slot}
	for i := range sp.count {
		sc.follow(sp.shape, sc.element(sp, i), index)
	}
}

// element returns the address of a span's value. Those of a map count in the order of their keys.
func (sc *scanner) element(sp *span, index int) unsafe.Pointer {
	if sp.role == graph.Entries {
		index = int(sc.order[int(sp.firstKey)+index])
	}
	return sp.shape.at(sp.start, index)
}

// follow notes the target of each reference in one value.
func (sc *scanner) follow(s *shape, value unsafe.Pointer, parent int32) {
	for i := range s.refOps {
		o := &s.refOps[i]
		slot := unsafe.Add(value, o.offset.memory)
		target := int32(nilTarget)
		switch o.kind {
		case opArray:
			for j := range o.count {
				sc.follow(o.shape, o.shape.at(slot, j), parent)
			}
			continue
		case opPointer:
			if start := *(*unsafe.Pointer)(slot); start != nil {
				target = sc.addMemory(start, run{o.shape.elem, 1}, parent, slot)
			}
		case opSlice:
			header := (*sliceHeader)(slot)
			switch {
			case uint(header.len) > uint(header.cap) || (header.data == nil && header.len > 0):
				sc.refuseMemory(parent, slot)
			case header.data != nil && sc.filters(o.shape.elem):
				target = sc.addList(header.data, run{o.shape.elem, header.len}, parent, slot)
			case header.data != nil:
				target = sc.addMemory(header.data, run{o.shape.elem, header.len}, parent, slot)
			}
		case opMap:
			sc.reading = place{parent, slot}
			target = sc.addMap(o.shape, parent, slot)
		case opInterface:
			sc.reading = place{parent, slot}
			target = sc.addBox(o.shape, parent, slot)
		}
		sc.targets = append(sc.targets, target)
	}
}

func (sc *scanner) addMemory(start unsafe.Pointer, r run, parent int32, slot unsafe.Pointer) int32 {
	if r.count == 0 || r.shape.size.memory == 0 {
		return emptyTarget
	}
	if ref, ok := sc.constants.find(start, r, sc.constLimit); ok {
		return sc.constTarget(ref)
	}
	if isBelowMemory(start) || r.count > graph.MaxBytes {
		sc.refuseMemory(parent, slot)
		return nilTarget
	}
	// A span without references is not worth looking up. If it comes twice, the two overlap.
	if len(r.shape.refOps) > 0 {
		if index, ok := sc.reserve(start, r); ok {
			return index
		}
	}
	return sc.add(r, graph.Memory, start, start, parent, slot)
}

func (sc *scanner) addMap(s *shape, parent int32, slot unsafe.Pointer) int32 {
	identity := *(*unsafe.Pointer)(slot)
	if identity == nil {
		return nilTarget
	}
	if isBelowMemory(identity) {
		sc.refuseMemory(parent, slot)
		return nilTarget
	}
	if ref, ok := sc.constants.findMap(identity, sc.constLimit); ok {
		return sc.constTarget(ref)
	}
	m := s.value(slot)
	r := run{s.elem, m.Len()}
	if uint(r.count) > graph.MaxBytes {
		sc.refuseMemory(parent, slot)
		return nilTarget
	}
	if sc.filters(s.elem.fields[0].shape) || sc.filters(s.elem.fields[1].shape) {
		return sc.addFilteredMap(identity, r, m, parent, slot)
	}
	if index, ok := sc.reserve(identity, r); ok {
		return index
	}
	return sc.add(r, graph.Entries, sc.copies.copyEntries(r, m), identity, parent, slot)
}

func (sc *scanner) addBox(s *shape, parent int32, slot unsafe.Pointer) int32 {
	held, start := sc.unbox(s, slot, parent, slot)
	if held == nil {
		return nilTarget
	}
	if len(held.refOps) > 0 && sc.spans[parent].role == graph.Box {
		sc.checkNesting(parent)
	}
	return sc.add(run{held, 1}, graph.Box, start, nil, parent, slot)
}

// unbox returns the shape and the address of what the interface at p holds. The shape
// is nil if it holds nothing, or nothing that can be tracked. The error for that
// names a slot of the span parent.
func (sc *scanner) unbox(s *shape, p unsafe.Pointer, parent int32, slot unsafe.Pointer) (*shape, unsafe.Pointer) {
	words := (*interfaceWords)(p)
	if words[0] == nil {
		return nil, nil
	}
	// Most interfaces hold a pointer, which needs neither reflection nor a copy.
	if held, ok := sc.boxedPointers[words[0]]; ok {
		return held, unsafe.Pointer(&words[1])
	}
	if isBelowMemory(words[0]) {
		sc.refuseMemory(parent, slot)
		return nil, nil
	}
	if sc.holdsSkipped(s, p) {
		return nil, nil
	}
	value := s.value(p).Elem()
	held, ok := sc.boxed[value.Type()]
	if !ok {
		var err error
		held, err = sc.declare(value.Type(), sc.pathTo(parent, slot), sc.ownersOf(parent, slot))
		if err != nil {
			sc.fail(err)
			return nil, nil
		}
	}
	if value.Kind() == reflect.Pointer && value.UnsafePointer() == words[1] && words[1] != nil {
		sc.boxedPointers[words[0]] = held
	}
	sc.mirror.keep(words[1])
	start, values, i := sc.copies.take(run{held, 1})
	values.Index(i).Set(value)
	return held, start
}

// declare makes known a type that an interface holds, or may come to hold.
func (sc *scanner) declare(t reflect.Type, path string, owners []owner) (*shape, error) {
	s := sc.planner.planBoxed(t)
	if err := sc.known.add(s, path+".("+s.image.Name+")", owners); err != nil || s.skipped {
		return s, err
	}
	if err := sc.names.add(s, path); err != nil {
		return nil, err
	}
	sc.boxed[t] = s
	return s, nil
}

func (sc *scanner) add(r run, role graph.Role, start, identity unsafe.Pointer, parent int32, slot unsafe.Pointer) int32 {
	index := len(sc.spans)
	if index == cap(sc.spans) {
		sc.spans = slices.Grow(sc.spans, index)
	}
	// This runs for every object, and is much faster than appending a literal.
	sc.spans = sc.spans[:index+1]
	sp := &sc.spans[index]
	sp.run, sp.role, sp.isFiltered = r, role, false
	sp.start, sp.identity = start, identity
	sp.parent, sp.slot = parent, slot
	sp.host, sp.offset, sp.block = int32(index), 0, 0
	return int32(index)
}

// reserve returns the span with an identity, if there is one. Otherwise the
// caller must add that span next.
func (sc *scanner) reserve(identity unsafe.Pointer, r run) (index int32, ok bool) {
	if 2*sc.tableLen >= len(sc.table) {
		old := sc.table
		sc.table = make([]int32, max(2*len(old), 256))
		for _, index := range old {
			if index != 0 {
				*sc.cell(sc.spans[index].identity, sc.spans[index].run) = index
			}
		}
	}
	cell := sc.cell(identity, r)
	if *cell != 0 {
		return *cell, true
	}
	*cell = int32(len(sc.spans))
	sc.tableLen++
	return 0, false
}

// cell returns the cell of the table that has a span, or where it belongs.
func (sc *scanner) cell(identity unsafe.Pointer, r run) *int32 {
	hash := (uint64(uintptr(identity)) + uint64(r.count)<<32) * 0x9e3779b97f4a7c15
	mask := len(sc.table) - 1
	for i := int(hash >> bits.LeadingZeros64(uint64(mask))); ; i = (i + 1) & mask {
		index := sc.table[i]
		if index == 0 || (sc.spans[index].identity == identity && sc.spans[index].run == r) {
			return &sc.table[i]
		}
	}
}
