package track

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
)

// A loader makes Go values from an image that may come from anyone.
//
// Closures and method values are bound to the objects that Setup made, so a load
// must fill those very objects. The hints say which they are (place.go). Any other
// value is new. It starts as a copy of its counterpart in the world, if it has
// one, and so inherits the skipped fields.
//
// All is decoded into new memory first, so that an error leaves the world alone.
type loader struct {
	*scanner
	setup  *setupState
	graph  *graph.Graph
	hints  parsedHints
	bound  binding
	loaded []loadedBlock

	// isRewrite is set if the image is the world's own after some write, and so goes into the objects that the world has now.
	isRewrite bool

	// pairing pairs the image with the scanner's. It is nil if that scan failed.
	pairing *graph.Pairing

	// room and spareRoom are how many more bytes the values and their spare capacity may take.
	room, spareRoom int64

	// functionsSum is what the hints have, if their build has the functions of this one.
	functionsSum uint64

	// times is filled when the first is decoded.
	times *knownTimes

	// losses gets the functions only in the end, as the game may yet set them.
	losses        lossList
	lostFunctions []lostFunction
}

type loadedBlock struct {
	run

	// start is where the block is decoded, and identity is what refers to it: the
	// same address, or a map, or the address of an object that the world has.
	start, identity unsafe.Pointer

	// inPlace is set for such an object, which gets the decoded values in the end.
	inPlace, isRoot bool

	// object is the one in which such a block lies. If isVariable is set, that is a package variable, and stays as it is.
	object     setupObject
	isVariable bool

	// The block lies at an offset in the image of a whole, which has its spare capacity too.
	whole  run
	offset int

	// firstSlice and firstFunction are where the block starts in the lists of the hints.
	firstSlice, firstFunction int
}

// A value can take far more memory than its image does, because of what is left
// out. These limits keep a forged save from using that.
const (
	extraRoom    = 128 << 20
	roomPerByte  = 8
	allSpareRoom = 64 << 20
)

// A provenance says where an image comes from.
type provenance int

const (
	fromAnyone provenance = iota
	fromSnapshot
	fromWrite
)

// load replaces the tracked values. If it fails, they are unchanged.
func (t *Tracker) load(image graph.Image, hints []byte, from provenance) error {
	g, err := graph.Parse(image)
	if err != nil {
		return fault.Malformed.Errorf("the tracked values are damaged: %v", err)
	}
	l := loader{
		scanner: &t.scanner, setup: t.setup, graph: g, hints: parseHints(hints, len(g.Blocks)), bound: binding{},
		room: extraRoom + roomPerByte*int64(len(image[graph.Data])), spareRoom: allSpareRoom, losses: lossList{graph: g}, isRewrite: from == fromWrite,
	}
	if from == fromSnapshot {
		l.room = 1 << 62
	}
	if err := l.bound.bind(g.Blocks[0].Type, t.rootList, "the list of tracked values"); err != nil {
		return err
	}
	// Only the loaded values show whether the package variables are as the save has them, so that load may have to be undone.
	var before Snapshot
	if t.scan() == nil {
		if l.hints.hasVariables(len(g.Blocks)) {
			before.Image.CopyFrom(&l.image)
			before.fill(l.scanner)
		}
		l.pairWithScan()
	}
	retry := l
	changed, err := l.decodeAll(t, func(setupObject) bool { return false })
	if err != nil {
		return err
	}
	isSpared := t.isVariable
	if !l.isRewrite {
		sharedObjects := sync.OnceValue(t.sharedObjects)
		isSpared = func(object setupObject) bool { return sharedObjects()[object.identity] }
	}
	if block, ok := l.firstSpared(changed, isSpared); ok {
		l = retry
		l.losses.add(graph.Place{Block: block}, g.Blocks[block].Type, shared)
		if changed, err = l.decodeAll(t, isSpared); err != nil {
			return err
		}
	}
	if err := l.checkConstants(changed); err != nil {
		return err
	}
	skipped := l.findSkipped()
	for _, block := range changed {
		l.loaded[block].commit()
	}
	for _, kept := range skipped {
		kept.putBack()
	}
	if l.hints.hasVariables(len(g.Blocks)) {
		if err := l.checkVariables(t); err != nil {
			before.restoreInPlace(&l.copies)
			before.restoreFunctions()
			return err
		}
	}
	t.failure = nil
	t.restored, t.loading, t.losses = nil, &l, nil
	return nil
}

func (l *loader) pairWithScan() {
	own, err := graph.Parse(l.image)
	if err != nil {
		return
	}
	l.pairing = graph.Pair(l.graph, own)
	for _, index := range l.blocks {
		l.room += int64(l.spans[index].size().memory)
	}
	l.eachHint(func(_ *span, o *op, slot unsafe.Pointer) {
		if o.kind == opSlice {
			header := o.header(slot)
			l.spareRoom += int64(header.cap-header.len) * int64(o.shape.elem.size.memory)
		}
	})
}

// decodeAll decodes the image beside the world, and returns the blocks of the world's
// objects that must change. It makes a copy of each object that is to be spared.
func (l *loader) decodeAll(t *Tracker, isSpared func(setupObject) bool) (changed []int, err error) {
	l.err = nil
	if err := l.bindBlocks(); err != nil {
		return nil, err
	}
	if l.isRewrite {
		l.placeInCounterparts(isSpared)
	} else {
		l.placeInSetupObjects(isSpared)
	}
	l.placeRoots(t)
	l.placeInVariables(t)
	l.checkPlaces()
	l.planHints()
	for b := 1; b < len(l.loaded) && l.err == nil; b++ {
		l.allocate(b)
	}
	// Going backward, each box is whole before it is put in its interface.
	for b := len(l.loaded) - 1; b > 0 && l.err == nil; b-- {
		l.decodeBlock(b)
	}
	h := &hasher{boxed: l.boxed}
	for b := 1; b < len(l.loaded) && l.err == nil; b++ {
		if l.loaded[b].inPlace && !l.loaded[b].isVariable && l.loaded[b].differs(h, &l.copies) {
			changed = append(changed, b)
		}
	}
	return changed, l.err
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
	l.loaded = make([]loadedBlock, len(l.graph.Blocks))
	for b, block := range l.graph.Blocks[1:] {
		s := l.bound[block.Type]
		if s == nil || s.goType == nil || (s.mapType != nil) != (block.Role == graph.Entries) {
			return fault.Malformed.Errorf("the tracked values are damaged: block %d is of a type that nothing leads to", b+1)
		}
		l.loaded[b+1].run = run{s, block.Count}
		l.loaded[b+1].whole = run{s, block.Count}
		l.functionsSum += s.functionsSum
	}
	return nil
}

// damaged fails for an image that no game has made.
func (l *loader) damaged(p graph.Place, what string) {
	l.fail(fault.Malformed.Errorf("the tracked values are damaged: %s %s", l.graph.NameAt(p, nil), what))
}

// allocate gives a block the memory to be decoded in. What is left out of its values
// comes from the object that it replaces, or else from their counterparts.
func (l *loader) allocate(block int) {
	b := &l.loaded[block]
	isMap := b.shape.mapType != nil
	if b.inPlace && !isMap {
		b.start = b.shape.newValues(b.count)
		if b.shape.partial {
			b.copyWhole(b.start, b.identity)
		}
		return
	}
	l.room -= int64(b.count) * int64(b.shape.size.memory)
	if l.room < 0 {
		l.fail(fault.Budget.Errorf("the tracked values of the save would take far more memory than its size explains; put large skipped fields behind a pointer"))
		return
	}
	b.start = b.shape.newValues(b.whole.count)
	switch {
	case b.inPlace:
	case isMap:
		b.identity = reflect.MakeMapWithSize(b.shape.mapType, b.count).UnsafePointer()
	default:
		b.identity = b.start
	}
	for i := 0; i < b.count && b.shape.partial; i++ {
		if counterpart := l.counterpart(block, i); counterpart != nil {
			b.shape.value(b.shape.at(b.start, i)).Set(b.shape.value(counterpart))
		}
	}
}

// counterpart returns the address of the world's value that is paired with one of a block, or nil.
func (l *loader) counterpart(block, index int) unsafe.Pointer {
	if l.pairing == nil {
		return nil
	}
	ownBlock, ownIndex, ok := l.pairing.Counterpart(0, block, index)
	if own := &l.spans[l.blocks[ownBlock]]; ok && own.shape == l.loaded[block].shape {
		return l.element(own, ownIndex)
	}
	return nil
}

// differs reports whether the decoded values differ from the object that they are
// for. One that is equal must not be written, as other goroutines may be reading it.
func (b *loadedBlock) differs(h *hasher, scratch *arena) bool {
	switch {
	case b.shape.mapType != nil:
		m := b.shape.mapAt(&b.identity)
		return m.Len() != b.count || !h.sameEntries(b.run, b.start, scratch.copyEntries(b.run, m))
	case b.same(b.start, b.identity) && b.shape.functionsSum == 0:
		return false
	}
	return b.shape.bulk || !h.sameValues(b.run, b.start, b.identity)
}

// commit gives an object of the world its decoded values.
func (b *loadedBlock) commit() {
	if b.shape.mapType != nil {
		b.refill(b.shape.mapAt(&b.identity), b.start)
		return
	}
	b.assign(b.identity, b.start)
	b.eachHintOp(extent{}, func(o *op, offset extent) {
		to, from := unsafe.Add(b.identity, offset.memory), unsafe.Add(b.start, offset.memory)
		if o.kind == opFunction && functionID(o.shape, to) != functionID(o.shape, from) {
			o.shape.value(to).Set(o.shape.value(from))
		}
	})
}

// newValues returns the address of so many new values. It is never nil.
func (s *shape) newValues(count int) unsafe.Pointer {
	if count == 1 {
		return reflect.New(s.goType).UnsafePointer()
	}
	return reflect.MakeSlice(reflect.SliceOf(s.goType), count, count).UnsafePointer()
}
