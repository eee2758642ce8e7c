package track

import (
	"reflect"
	"unsafe"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/graph"
)

// A loader makes Go values from an image that may come from anyone.
//
// The roots stay where they are, and all else is new: what a fresh world points
// to may be a table that other code shares, so it must not be overwritten. But a
// new value starts as a copy of its twin in that world, and so inherits the
// functions, the skipped fields and the spare capacity that Setup gave it.
type loader struct {
	*scanner
	graph  *graph.Graph
	bound  binding
	loaded []loadedBlock

	// twins pairs the image with the scanner's. It is nil if that scan failed.
	twins *graph.Pairing

	// room and spareRoom are how many more bytes the values and their spare capacity may take.
	room, spareRoom int64
}

type loadedBlock struct {
	run

	// start is where the block is decoded, and identity is what refers to it: the
	// same address, or a map, or the address of a root. A root is written last, so
	// that an error leaves the world alone.
	start, identity unsafe.Pointer

	// spare is the capacity past the last value. The slice at spareOwner gets it.
	spare      int
	spareOwner graph.Place

	isRoot bool
}

// A value can take far more memory than its image does, because of what is left
// out. These limits keep a forged save from using that.
const (
	extraRoom    = 128 << 20
	roomPerByte  = 8
	allSpareRoom = 64 << 20
)

// load replaces the tracked values. If it fails, they are unchanged.
func (t *Tracker) load(image graph.Image, trusted bool) error {
	g, err := graph.Parse(image)
	if err != nil {
		return fault.Malformed.Errorf("the tracked values are damaged: %v", err)
	}
	l := &loader{scanner: &t.scanner, graph: g, bound: binding{}, loaded: make([]loadedBlock, len(g.Blocks)), spareRoom: allSpareRoom}
	if err := l.bound.bind(g.Blocks[0].Type, t.rootList, "the list of tracked values"); err != nil {
		return err
	}
	l.room = extraRoom + roomPerByte*int64(len(image[graph.Data]))
	if trusted {
		l.room = 1 << 62
	}
	if t.refresh() == nil {
		l.pairWithScan()
	}
	l.err = nil
	if err := l.bindBlocks(); err != nil {
		return err
	}
	l.pinRoots(t)
	// Every block is reached from an earlier one, so going forward each has its
	// memory in time. Going backward, each box is whole before it is put in its interface.
	for b := 1; b < len(l.loaded) && l.err == nil; b++ {
		l.allocateTargets(b)
	}
	for b := len(l.loaded) - 1; b > 0 && l.err == nil; b-- {
		l.decodeBlock(b)
	}
	if l.err != nil {
		return l.err
	}
	for _, b := range l.loaded {
		if b.isRoot {
			b.assign(b.identity, b.start)
		}
	}
	return nil
}

func (l *loader) pairWithScan() {
	own, err := graph.Parse(l.image)
	if err != nil {
		return
	}
	l.twins = graph.Pair(l.graph, own)
	for _, index := range l.blocks {
		l.room += int64(l.spans[index].size().memory)
	}
}

// bindBlocks gives each block its shape.
func (l *loader) bindBlocks() error {
	for b, block := range l.graph.Blocks {
		if block.Role == graph.Box && l.bound[block.Type] == nil {
			if err := l.bindBoxed(l.bound, block.Type, l.graph.HolderName(b)); err != nil {
				return err
			}
		}
	}
	for b, block := range l.graph.Blocks[1:] {
		s := l.bound[block.Type]
		if s == nil || s.goType == nil || (s.mapType != nil) != (block.Role == graph.Entries) {
			return fault.Malformed.Errorf("the tracked values are damaged: block %d is of a type that nothing leads to", b+1)
		}
		l.loaded[b+1].run = run{s, block.Count}
	}
	return nil
}

// damaged fails for an image that no game has made.
func (l *loader) damaged(p graph.Place, what string) {
	l.fail(fault.Malformed.Errorf("the tracked values are damaged: %s %s", l.graph.NameAt(p, nil), what))
}

// pinRoots gives the blocks of the roots the addresses that they have in this world.
func (l *loader) pinRoots(t *Tracker) {
	for i, f := range t.rootList.fields {
		place := graph.Place{Offset: f.offset.image}
		ref, _, ok := l.checkRef(place, f.shape)
		if !ok || !ref.Leads() {
			l.damaged(place, "is missing")
			return
		}
		b, address := &l.loaded[ref.Block], t.pointers[i]
		if b.run != (run{f.shape.elem, 1}) {
			address = l.startAround(i, b.run, ref.Offset)
		}
		if address == nil || b.isRoot && b.identity != address {
			l.fail(fault.Invalid.Errorf("%s is a part of a larger value in the state to restore, and not of one like it in this world; track the larger value instead", f.name))
			return
		}
		if !b.isRoot {
			l.allocate(ref.Block)
			b.isRoot, b.identity = true, address
		}
	}
}

// startAround returns the start of this world's block that has a root at an
// offset, or nil if that block is not such a run.
func (l *loader) startAround(root int, want run, offset int) unsafe.Pointer {
	if l.twins == nil {
		return nil
	}
	sp := &l.spans[l.targets[root]]
	if host := &l.spans[sp.host]; host.run == want && int(sp.offset) == offset {
		return host.start
	}
	return nil
}

// checkRef returns the pointer or slice at a place, and its offset in the memory
// of its block. It is not ok unless values of the right type lie there.
func (l *loader) checkRef(p graph.Place, s *shape) (ref graph.Ref, offset int, ok bool) {
	ref = l.graph.Ref(p, s.image.Kind)
	want := run{s.elem, ref.Len}
	if !ref.Leads() {
		return ref, 0, ref.Block == graph.Nil || ref.Len == 0 || s.elem.size.memory == 0
	}
	found, ok := l.loaded[ref.Block].find(want, ref.Offset, inImage)
	return ref, found.memory, ok
}

// allocateTargets gives memory to the blocks that a block is the first to lead to.
func (l *loader) allocateTargets(block int) {
	b := &l.loaded[block]
	for i := 0; i < b.count && len(b.shape.refOps) > 0; i++ {
		l.allocateFrom(graph.Place{Block: block, Offset: i * b.shape.size.image}, b.shape, b.shape.at(b.start, i))
	}
}

func (l *loader) allocateFrom(p graph.Place, s *shape, value unsafe.Pointer) {
	for _, o := range s.refOps {
		place, slot := p.Plus(o.offset.image), unsafe.Add(value, o.offset.memory)
		if o.kind == opArray {
			for i := range o.count {
				l.allocateFrom(place.Plus(i*o.shape.size.image), o.shape, o.shape.at(slot, i))
			}
			continue
		}
		ref := l.graph.Ref(place, o.shape.image.Kind)
		if !ref.Leads() || l.loaded[ref.Block].start != nil || l.err != nil {
			continue
		}
		b := &l.loaded[ref.Block]
		if o.kind == opSlice && b.run == (run{o.shape.elem, ref.Len}) {
			// The slot still has the slice of its twin.
			b.spare = l.takeSpare(run{b.shape, (*sliceHeader)(slot).cap - b.count})
			b.spareOwner = place
		}
		l.allocate(ref.Block)
	}
}

// takeSpare returns how many of the wanted values there is room for.
func (l *loader) takeSpare(want run) int {
	size := int64(want.count) * int64(want.shape.size.memory)
	if size <= 0 || size > l.spareRoom {
		return 0
	}
	l.spareRoom -= size
	return want.count
}

// allocate gives a block its memory, and fills that from its twins.
func (l *loader) allocate(block int) {
	b := &l.loaded[block]
	l.room -= int64(b.count) * int64(b.shape.size.memory)
	if l.room < 0 {
		l.fail(fault.Budget.Errorf("the tracked values of the save would take far more memory than its size explains; put large skipped fields behind a pointer"))
		return
	}
	b.start = b.shape.newValues(b.count + b.spare)
	b.identity = b.start
	if b.shape.mapType != nil {
		b.identity = reflect.MakeMapWithSize(b.shape.mapType, b.count).UnsafePointer()
	}
	for i := 0; i < b.count && l.twins != nil && !b.shape.bulk; i++ {
		twinBlock, twinIndex, ok := l.twins.Twin(0, block, i)
		if twin := &l.spans[l.blocks[twinBlock]]; ok && twin.shape == b.shape {
			b.shape.value(b.shape.at(b.start, i)).Set(b.shape.value(l.element(twin, twinIndex)))
		}
	}
}

// newValues returns the address of so many new values. It is never nil.
func (s *shape) newValues(count int) unsafe.Pointer {
	if count == 1 {
		return reflect.New(s.goType).UnsafePointer()
	}
	return reflect.MakeSlice(reflect.SliceOf(s.goType), count, count).UnsafePointer()
}
