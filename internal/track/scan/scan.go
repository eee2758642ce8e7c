package scan

import (
	"math/bits"
	"reflect"
	"runtime/debug"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// A scanner finds all the memory that the roots lead to, and makes an image of
// it. It keeps its own memory from one scan to the next.
type scanner struct {
	planner *shape.Planner
	Known   shapeSet

	// Names has the types that interfaces have held in any world of the game.
	Names *typeNames

	reserved []Reserved

	// Of the constants, the first constLimit are not scanned. constRefs has the
	// references to them, as an image does.
	Constants  *constants
	constLimit int
	constRefs  []uint64

	skipping

	// Boxed has the shape of each type that has been met in an interface, or declared.
	Boxed map[reflect.Type]*shape.Shape

	// boxedPointers has the boxed types that are pointers, by the first word of the interface.
	boxedPointers map[unsafe.Pointer]*shape.Shape

	// Spans are in the order in which they were found. No address and no map's
	// order has a part in that. The first is the list of roots.
	Spans []Span

	// visited counts the spans whose references have been followed, or are waiting.
	visited int

	// Targets has, for each reference of each visited span, the span that it leads to.
	Targets []int32

	// table finds the spans that hold references, so that none is visited twice.
	// It is a hash table of their indexes, and has tableLen of them.
	table    []int32
	tableLen int

	// Copies holds what has no address of its own: the entries of maps, and what
	// interfaces hold.
	Copies shape.Arena

	// byAddress holds the spans of memory in order. Going through them so would
	// miss the cache for each, were it not for ends, which has where each span ends.
	byAddress []Item
	ends      []uintptr

	sorter
	repeats
	keyOrder
	encoder

	mirror mirror

	// reading is the reference whose target is being read.
	reading place

	// Err is the first reason why this scan cannot make an image.
	Err error
}

// A Span is what one reference leads to. Spans of memory may overlap.
type Span struct {
	shape.Run
	Start unsafe.Pointer

	// Identity is the address of a span of memory, or the map that has the entries.
	Identity unsafe.Pointer

	// The first reference to the span lies at slot, in the span parent.
	slot   unsafe.Pointer
	Parent int32

	// firstTarget is where the span's references start in the scanner's targets,
	// and firstKey where a map's entries start in its order.
	firstTarget, firstKey int32

	// Host is the span that covers all that overlaps with this one, and Offset is
	// where this one starts in its image.
	Host, Offset int32

	// block is a host's index in the image, once it has one.
	block int32

	Role graph.Role

	// IsFiltered is set for a copy of a list or a map that lacks its skipped elements.
	IsFiltered bool
}

func (sp *Span) address() uintptr { return uintptr(sp.Start) }
func (sp *Span) end() uintptr     { return sp.address() + uintptr(sp.Size().Memory) }

// id returns a number that stays with an object while it lives. An interface goes by the pointer that it holds.
func (sp *Span) id() uint64 {
	if sp.Role == graph.Box && sp.Shape.Image.Kind == graph.Pointer {
		return ^uint64(uintptr(*(*unsafe.Pointer)(sp.Start)))
	}
	return uint64(uintptr(sp.Identity)) + uint64(sp.Shape.ID)<<48
}

// These stand in the targets for a reference that leads to no span.
const (
	nilTarget   = 0
	emptyTarget = -1

	// firstConstTarget and those below it count through the constRefs.
	firstConstTarget = -2
)

// scan makes the image of what a list of roots leads to.
func (sc *scanner) scan(roots *shape.Shape, pointers unsafe.Pointer) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer sc.catchFault(&err)
	sc.Spans = append(sc.Spans[:0], Span{Run: shape.Run{Shape: roots, Count: 1}, Start: pointers, Role: graph.Roots})
	sc.visited = 0
	sc.Targets = sc.Targets[:0]
	clear(sc.table)
	sc.tableLen = 0
	sc.Copies.Reset()
	sc.order = sc.order[:0]
	sc.waiting = sc.waiting[:0]
	sc.metSpans = 0
	sc.constRefs = sc.constRefs[:0]
	sc.Unfiltered = sc.Unfiltered[:0]
	sc.repeats.reset()
	sc.mirror.forget()
	sc.orderedByContents = false
	sc.Err = nil
	for sc.Err == nil && sc.visited < len(sc.Spans) {
		sc.visitAll()
		if sc.Err == nil {
			// This may add spans.
			sc.findHosts()
			sc.completeHosts()
		}
	}
	if sc.Err == nil {
		sc.checkReserved()
	}
	if sc.Err == nil {
		sc.encode()
	}
	if sc.Err == nil && sc.mirror.isWanted {
		sc.fillMirror()
	}
	return sc.Err
}

func (sc *scanner) Fail(err error) {
	if sc.Err == nil {
		sc.Err = err
	}
}

// visitAll goes through the spans breadth first, so a long list needs no deep stack.
func (sc *scanner) visitAll() {
	for sc.Err == nil {
		switch next := int32(sc.visited); {
		case sc.visited < len(sc.Spans):
			sc.visited++
			if sc.Spans[next].Role != graph.Entries || sc.orderNow(next) {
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
	switch sp := &sc.Spans[index]; {
	case len(sp.Shape.RefOps) == 0:
	case sp.Role == graph.Memory && sp.Count >= longSlice && sc.repeatsMuch(index):
		sc.followNew(index)
	default:
		sc.followAll(index)
	}
}

// followAll follows the references of all of a span's values.
func (sc *scanner) followAll(index int32) {
	sp := &sc.Spans[index]
	sp.firstTarget = int32(len(sc.Targets))
	sc.reading = place{sp.Parent, sp.slot}
	for i := range sp.Count {
		sc.follow(sp.Shape, sc.Element(sp, i), index)
	}
}

// Element returns the address of a span's value. A map's entries count in the order of their keys.
func (sc *scanner) Element(sp *Span, index int) unsafe.Pointer {
	if sp.Role == graph.Entries {
		index = int(sc.order[int(sp.firstKey)+index])
	}
	return sp.Shape.At(sp.Start, index)
}

// follow notes the target of each reference in one value.
func (sc *scanner) follow(s *shape.Shape, value unsafe.Pointer, parent int32) {
	for i := range s.RefOps {
		o := &s.RefOps[i]
		slot := unsafe.Add(value, o.Offset.Memory)
		target := int32(nilTarget)
		switch o.Kind {
		case shape.OpArray:
			for j := range o.Count {
				sc.follow(o.Shape, o.Shape.At(slot, j), parent)
			}
			continue
		case shape.OpPointer:
			if start := *(*unsafe.Pointer)(slot); start != nil {
				target = sc.addMemory(start, shape.Run{Shape: o.Shape.Elem, Count: 1}, parent, slot)
			}
		case shape.OpSlice:
			header := (*shape.SliceHeader)(slot)
			switch {
			case uint(header.Len) > uint(header.Cap) || (header.Data == nil && header.Len > 0):
				sc.refuseMemory(parent, slot)
			case header.Data != nil && sc.filters(o.Shape.Elem):
				target = sc.addList(header.Data, shape.Run{Shape: o.Shape.Elem, Count: header.Len}, parent, slot)
			case header.Data != nil:
				target = sc.addMemory(header.Data, shape.Run{Shape: o.Shape.Elem, Count: header.Len}, parent, slot)
			}
		case shape.OpMap:
			sc.reading = place{parent, slot}
			target = sc.addMap(o.Shape, parent, slot)
		case shape.OpInterface:
			sc.reading = place{parent, slot}
			target = sc.addBox(o.Shape, parent, slot)
		}
		sc.Targets = append(sc.Targets, target)
	}
}

func (sc *scanner) addMemory(start unsafe.Pointer, r shape.Run, parent int32, slot unsafe.Pointer) int32 {
	if r.Count == 0 || r.Shape.Size.Memory == 0 {
		return emptyTarget
	}
	if ref, ok := sc.Constants.find(start, r, sc.constLimit); ok {
		return sc.constTarget(ref)
	}
	if isBelowMemory(start) || r.Count > graph.MaxBytes {
		sc.refuseMemory(parent, slot)
		return nilTarget
	}
	// A span without references is not worth looking up. If it comes twice, the two overlap.
	if len(r.Shape.RefOps) > 0 {
		if index, ok := sc.reserve(start, r); ok {
			return index
		}
	}
	return sc.add(r, graph.Memory, start, start, parent, slot)
}

func (sc *scanner) addMap(s *shape.Shape, parent int32, slot unsafe.Pointer) int32 {
	identity := *(*unsafe.Pointer)(slot)
	if identity == nil {
		return nilTarget
	}
	if isBelowMemory(identity) {
		sc.refuseMemory(parent, slot)
		return nilTarget
	}
	if ref, ok := sc.Constants.findMap(identity, sc.constLimit); ok {
		return sc.constTarget(ref)
	}
	m := s.Value(slot)
	r := shape.Run{Shape: s.Elem, Count: m.Len()}
	if uint(r.Count) > graph.MaxBytes {
		sc.refuseMemory(parent, slot)
		return nilTarget
	}
	if sc.filters(s.Elem.Fields[0].Shape) || sc.filters(s.Elem.Fields[1].Shape) {
		return sc.addFilteredMap(identity, r, m, parent, slot)
	}
	if index, ok := sc.reserve(identity, r); ok {
		return index
	}
	return sc.add(r, graph.Entries, sc.Copies.CopyEntries(r, m), identity, parent, slot)
}

func (sc *scanner) addBox(s *shape.Shape, parent int32, slot unsafe.Pointer) int32 {
	held, start := sc.unbox(s, slot, parent, slot)
	if held == nil {
		return nilTarget
	}
	if len(held.RefOps) > 0 && sc.Spans[parent].Role == graph.Box {
		sc.checkNesting(parent)
	}
	return sc.add(shape.Run{Shape: held, Count: 1}, graph.Box, start, nil, parent, slot)
}

// unbox returns the shape and the address of what the interface at p holds. The shape
// is nil if it holds nothing, or nothing that can be tracked. The error for that
// names a slot of the span parent.
func (sc *scanner) unbox(s *shape.Shape, p unsafe.Pointer, parent int32, slot unsafe.Pointer) (*shape.Shape, unsafe.Pointer) {
	words := (*shape.InterfaceWords)(p)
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
	value := s.Value(p).Elem()
	held, ok := sc.Boxed[value.Type()]
	if !ok {
		var err error
		held, err = sc.declare(value.Type(), sc.pathTo(parent, slot), sc.ownersOf(parent, slot))
		if err != nil {
			sc.Fail(err)
			return nil, nil
		}
	}
	if value.Kind() == reflect.Pointer && value.UnsafePointer() == words[1] && words[1] != nil {
		sc.boxedPointers[words[0]] = held
	}
	sc.mirror.keep(words[1])
	start, values, i := sc.Copies.Take(shape.Run{Shape: held, Count: 1})
	values.Index(i).Set(value)
	return held, start
}

// declare makes known a type that an interface holds, or may come to hold.
func (sc *scanner) declare(t reflect.Type, path string, owners []owner) (*shape.Shape, error) {
	s := sc.planner.PlanBoxed(t)
	if err := sc.Known.add(s, path+".("+s.Image.Name+")", owners); err != nil || s.Skipped {
		return s, err
	}
	if err := sc.Names.add(s, path); err != nil {
		return nil, err
	}
	sc.Boxed[t] = s
	return s, nil
}

func (sc *scanner) add(r shape.Run, role graph.Role, start, identity unsafe.Pointer, parent int32, slot unsafe.Pointer) int32 {
	index := len(sc.Spans)
	if index == cap(sc.Spans) {
		sc.Spans = slices.Grow(sc.Spans, index)
	}
	// This runs for every object, and is much faster than appending a literal.
	sc.Spans = sc.Spans[:index+1]
	sp := &sc.Spans[index]
	sp.Run, sp.Role, sp.IsFiltered = r, role, false
	sp.Start, sp.Identity = start, identity
	sp.Parent, sp.slot = parent, slot
	sp.Host, sp.Offset, sp.block = int32(index), 0, 0
	return int32(index)
}

// reserve returns the span with an identity, if there is one. Otherwise the
// caller must add that span next.
func (sc *scanner) reserve(identity unsafe.Pointer, r shape.Run) (index int32, ok bool) {
	if 2*sc.tableLen >= len(sc.table) {
		old := sc.table
		sc.table = make([]int32, max(2*len(old), 256))
		for _, index := range old {
			if index != 0 {
				*sc.cell(sc.Spans[index].Identity, sc.Spans[index].Run) = index
			}
		}
	}
	cell := sc.cell(identity, r)
	if *cell != 0 {
		return *cell, true
	}
	*cell = int32(len(sc.Spans))
	sc.tableLen++
	return 0, false
}

// cell returns the cell of the table that has a span, or where it belongs.
func (sc *scanner) cell(identity unsafe.Pointer, r shape.Run) *int32 {
	hash := (uint64(uintptr(identity)) + uint64(r.Count)<<32) * 0x9e3779b97f4a7c15
	mask := len(sc.table) - 1
	for i := int(hash >> bits.LeadingZeros64(uint64(mask))); ; i = (i + 1) & mask {
		index := sc.table[i]
		if index == 0 || (sc.Spans[index].Identity == identity && sc.Spans[index].Run == r) {
			return &sc.table[i]
		}
	}
}
