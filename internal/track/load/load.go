// Package load makes a world's tracked values from an image that may come from anyone.
package load

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/internal/track/shape"
	"github.com/laige-go/laige/internal/track/snapshot"
)

// A Loader makes Go values from an image that may come from anyone.
//
// Closures and method values are bound to the objects that Setup made, so a load
// must fill those very objects. The hints say which they are (place.go). Any other
// value is new. It starts as a copy of its counterpart in the world, if it has
// one, and so inherits the skipped fields.
//
// All is decoded into new memory first, so that an error leaves the world alone.
type Loader struct {
	*scan.Values
	graph  *graph.Graph
	hints  parsedHints
	bound  shape.Binding
	loaded []loadedBlock

	// isRewrite is set if the image is the world's own after some write, and so goes into the objects that the world has now.
	isRewrite bool

	// pairing pairs the image with the scanner's. It is nil if that scan failed.
	pairing *graph.Pairing

	// room and spareRoom are how many more bytes the values and their spare capacity may take.
	room, spareRoom int64

	// FunctionsSum is what the hints have, if their build has the functions of this one.
	functionsSum uint64

	// times is filled when the first is decoded.
	times *scan.KnownTimes

	// losses gets the functions only in the end, as the game may yet set them.
	losses        lossList
	lostFunctions []lostFunction
}

type loadedBlock struct {
	shape.Run

	// start is where the block is decoded, and identity is what refers to it: the
	// same address, or a map, or the address of an object that the world has.
	start, identity unsafe.Pointer

	// inPlace is set for such an object, which gets the decoded values in the end.
	inPlace, isRoot bool

	// object is the one in which such a block lies. If IsVariable is set, that is a package variable, and stays as it is.
	object     scan.Object
	isVariable bool

	// The block lies at an offset in the image of a whole, which has its spare capacity too.
	whole  shape.Run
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

// A Provenance says where an image comes from.
type Provenance int

const (
	FromAnyone Provenance = iota
	FromSnapshot
	FromWrite
)

// Into replaces the tracked values. If it fails, they are unchanged.
func Into(v *scan.Values, image graph.Image, hints []byte, from Provenance) (*Loader, error) {
	g, err := graph.Parse(image)
	if err != nil {
		return nil, fault.Malformed.Errorf("the tracked values are damaged: %v", err)
	}
	l := Loader{
		Values: v, graph: g, hints: parseHints(hints, len(g.Blocks)), bound: shape.Binding{},
		room: extraRoom + roomPerByte*int64(len(image[graph.Data])), spareRoom: allSpareRoom, losses: lossList{graph: g}, isRewrite: from == FromWrite,
	}
	if from == FromSnapshot {
		l.room = 1 << 62
	}
	if err := l.bound.Bind(g.Blocks[0].Type, v.RootList, "the list of tracked values"); err != nil {
		return nil, err
	}
	// Only the loaded values show whether the package variables are as the save has them, so that load may have to be undone.
	var before snapshot.Snapshot
	if v.Look() == nil {
		if l.hints.hasVariables(len(g.Blocks)) {
			before.Image.CopyFrom(&l.Image)
			before.Fill(v)
		}
		l.pairWithScan()
	}
	retry := l
	changed, err := l.decodeAll(func(scan.Object) bool { return false })
	if err != nil {
		return nil, err
	}
	isSpared := v.IsVariable
	if !l.isRewrite {
		sharedObjects := sync.OnceValue(v.SharedObjects)
		isSpared = func(object scan.Object) bool { return sharedObjects()[object.Identity] }
	}
	if block, ok := l.firstSpared(changed, isSpared); ok {
		l = retry
		l.losses.add(graph.Place{Block: block}, g.Blocks[block].Type, shared)
		if changed, err = l.decodeAll(isSpared); err != nil {
			return nil, err
		}
	}
	if err := l.checkConstants(changed); err != nil {
		return nil, err
	}
	skipped := l.findSkipped()
	for _, block := range changed {
		l.loaded[block].commit()
	}
	for _, kept := range skipped {
		kept.putBack()
	}
	if l.hints.hasVariables(len(g.Blocks)) {
		if err := l.checkVariables(); err != nil {
			before.RestoreInPlace(&l.Scratch)
			before.RestoreFunctions()
			return nil, err
		}
	}
	return &l, nil
}

func (l *Loader) pairWithScan() {
	own, err := graph.Parse(l.Image)
	if err != nil {
		return
	}
	l.pairing = graph.Pair(l.graph, own)
	for _, index := range l.Blocks {
		l.room += int64(l.Spans[index].Size().Memory)
	}
	l.EachHint(func(_ *scan.Span, o *shape.Op, slot unsafe.Pointer) {
		if o.Kind == shape.OpSlice {
			header := o.Header(slot)
			l.spareRoom += int64(header.Cap-header.Len) * int64(o.Shape.Elem.Size.Memory)
		}
	})
}

// decodeAll decodes the image beside the world, and returns the blocks of the world's
// objects that must change. It makes a copy of each object that is to be spared.
func (l *Loader) decodeAll(isSpared func(scan.Object) bool) (changed []int, err error) {
	l.Err = nil
	if err := l.bindBlocks(); err != nil {
		return nil, err
	}
	if l.isRewrite {
		l.placeInCounterparts(isSpared)
	} else {
		l.placeInSetupObjects(isSpared)
	}
	l.placeRoots()
	l.placeInVariables()
	l.checkPlaces()
	l.planHints()
	for b := 1; b < len(l.loaded) && l.Err == nil; b++ {
		l.allocate(b)
	}
	// Going backward, each box is whole before it is put in its interface.
	for b := len(l.loaded) - 1; b > 0 && l.Err == nil; b-- {
		l.decodeBlock(b)
	}
	h := &shape.Hasher{Boxed: l.Boxed}
	for b := 1; b < len(l.loaded) && l.Err == nil; b++ {
		if l.loaded[b].inPlace && !l.loaded[b].isVariable && l.loaded[b].differs(h, &l.Scratch) {
			changed = append(changed, b)
		}
	}
	return changed, l.Err
}

// bindBlocks gives each block its shape.
func (l *Loader) bindBlocks() error {
	for b, block := range l.graph.Blocks {
		if block.Role == graph.Box && l.bound[block.Type] == nil {
			if err := l.BindBoxed(l.bound, block.Type, l.graph.HolderName(b)); err != nil {
				return err
			}
		}
	}
	l.loaded = make([]loadedBlock, len(l.graph.Blocks))
	for b, block := range l.graph.Blocks[1:] {
		s := l.bound[block.Type]
		if s == nil || s.GoType == nil || (s.MapType != nil) != (block.Role == graph.Entries) {
			return fault.Malformed.Errorf("the tracked values are damaged: block %d is of a type that nothing leads to", b+1)
		}
		l.loaded[b+1].Run = shape.Run{Shape: s, Count: block.Count}
		l.loaded[b+1].whole = shape.Run{Shape: s, Count: block.Count}
		l.functionsSum += s.FunctionsSum
	}
	return nil
}

// damaged fails for an image that no game has made.
func (l *Loader) damaged(p graph.Place, what string) {
	l.Fail(fault.Malformed.Errorf("the tracked values are damaged: %s %s", l.graph.NameAt(p, nil), what))
}

// allocate gives a block the memory to be decoded in. What is left out of its values
// comes from the object that it replaces, or else from their counterparts.
func (l *Loader) allocate(block int) {
	b := &l.loaded[block]
	isMap := b.Shape.MapType != nil
	if b.inPlace && !isMap {
		b.start = b.Shape.NewValues(b.Count)
		if b.Shape.Partial {
			b.CopyWhole(b.start, b.identity)
		}
		return
	}
	l.room -= int64(b.Count) * int64(b.Shape.Size.Memory)
	if l.room < 0 {
		l.Fail(fault.Budget.Errorf("the tracked values of the save would take far more memory than its size explains; put large skipped fields behind a pointer"))
		return
	}
	b.start = b.Shape.NewValues(b.whole.Count)
	switch {
	case b.inPlace:
	case isMap:
		b.identity = reflect.MakeMapWithSize(b.Shape.MapType, b.Count).UnsafePointer()
	default:
		b.identity = b.start
	}
	for i := 0; i < b.Count && b.Shape.Partial; i++ {
		if counterpart := l.counterpart(block, i); counterpart != nil {
			b.Shape.Value(b.Shape.At(b.start, i)).Set(b.Shape.Value(counterpart))
		}
	}
}

// counterpart returns the address of the world's value that is paired with one of a block, or nil.
func (l *Loader) counterpart(block, index int) unsafe.Pointer {
	if l.pairing == nil {
		return nil
	}
	ownBlock, ownIndex, ok := l.pairing.Counterpart(0, block, index)
	if own := &l.Spans[l.Blocks[ownBlock]]; ok && own.Shape == l.loaded[block].Shape {
		return own.Element(ownIndex)
	}
	return nil
}

// differs reports whether the decoded values differ from the object that they are
// for. One that is equal must not be written, as other goroutines may be reading it.
func (b *loadedBlock) differs(h *shape.Hasher, scratch *shape.Arena) bool {
	switch {
	case b.Shape.MapType != nil:
		m := b.Shape.MapAt(&b.identity)
		return m.Len() != b.Count || !h.SameEntries(b.Run, b.start, scratch.CopyEntries(b.Run, m))
	case b.Same(b.start, b.identity) && b.Shape.FunctionsSum == 0:
		return false
	}
	return b.Shape.Bulk || !h.SameValues(b.Run, b.start, b.identity)
}

// commit gives an object of the world its decoded values.
func (b *loadedBlock) commit() {
	if b.Shape.MapType != nil {
		b.Refill(b.Shape.MapAt(&b.identity), b.start)
		return
	}
	b.Assign(b.identity, b.start)
	b.EachHintOp(shape.Extent{}, func(o *shape.Op, offset shape.Extent) {
		to, from := unsafe.Add(b.identity, offset.Memory), unsafe.Add(b.start, offset.Memory)
		if o.Kind == shape.OpFunction && shape.FunctionID(o.Shape, to) != shape.FunctionID(o.Shape, from) {
			o.Shape.Value(to).Set(o.Shape.Value(from))
		}
	})
}
