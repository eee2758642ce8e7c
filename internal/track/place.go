package track

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
)

// This file decides which blocks of a load go into objects that the world has.
//
// Setup may point to a table that all worlds share, such as the kinds of unit, and
// a load must not overwrite that. So it fills an object only if the saved world
// had the same object from an equal Setup. The load then changes no more than
// playing the match here would have. Even so, an object that another world's Setup
// has led to is never changed (tables.go).

// placeInSetupObjects places each block that lay in one of Setup's objects, unless that is to be spared.
func (l *loader) placeInSetupObjects(isSpared func(setupObject) bool) {
	for block := 1; block < len(l.loaded) && l.hasSameSetup(); block++ {
		index, offset := l.hints.origin(block)
		if index >= 0 && index < len(l.setup.objects) && offset >= 0 && l.setup.objects[index].shape != nil && !isSpared(l.setup.objects[index]) {
			// On another target, an append in Setup may have left less capacity. The block is then a new object.
			l.placeIn(block, l.setup.objects[index], offset)
		}
	}
}

// placeInCounterparts places each block in the object that the world has in its stead, unless that is to be spared.
func (l *loader) placeInCounterparts(isSpared func(setupObject) bool) {
	for block := 1; block < len(l.loaded) && l.pairing != nil; block++ {
		ownBlock, isPaired := l.pairing.CounterpartBlock(block)
		own := &l.spans[l.blocks[ownBlock]]
		object := setupObject{own.run, own.identity}
		isOfSameSize := own.count == l.loaded[block].count || own.role == graph.Entries
		if isPaired && own.identity != nil && !own.isFiltered && isOfSameSize && !isSpared(object) {
			l.placeIn(block, object, 0)
		}
	}
}

// placeIn places a block at an offset in the image of an object, and reports whether values of its type lie there.
func (l *loader) placeIn(block int, object setupObject, offset int) bool {
	b := &l.loaded[block]
	switch role := l.graph.Blocks[block].Role; {
	case object.shape == nil:
	case role == graph.Entries && object.shape == b.shape:
		b.inPlace, b.identity, b.object = true, object.identity, object
	case role == graph.Memory && object.shape.mapType == nil:
		if found, ok := object.find(b.run, offset, inImage); ok {
			b.inPlace, b.identity, b.object = true, unsafe.Add(object.identity, found.memory), object
			b.whole, b.offset = object.run, offset
		}
	}
	return b.inPlace
}

func (l *loader) hasSameSetup() bool { return l.hints.given && l.hints.setupSum == l.setup.sum }

// firstSpared returns the first of some blocks whose object must not change. A root is this world's to change in any case.
func (l *loader) firstSpared(blocks []int, isSpared func(setupObject) bool) (block int, ok bool) {
	for _, block := range blocks {
		if b := &l.loaded[block]; !b.isRoot && isSpared(b.object) {
			return block, true
		}
	}
	return 0, false
}

// placeRoots gives the blocks of the roots the addresses that they have in this world.
func (l *loader) placeRoots(t *Tracker) {
	for i, f := range t.rootList.fields {
		place := graph.Place{Offset: f.offset.image}
		ref, offset, ok := l.checkRef(place, f.shape)
		if !ok || !ref.Leads() {
			l.damaged(place, "is missing")
			return
		}
		b, address := &l.loaded[ref.Block], t.pointers[i]
		switch {
		case b.inPlace && unsafe.Add(b.identity, offset) == address:
			b.isRoot = true
			continue
		case b.run != run{f.shape.elem, 1}:
			address = l.startAround(i, b.run, ref.Offset)
		}
		if address == nil || b.isRoot {
			l.fail(fault.Invalid.Errorf("%s is a part of a larger value in the state to restore, and not of one like it in this world; track the larger value instead", f.name))
			return
		}
		b.inPlace, b.isRoot, b.identity = true, true, address
		b.whole, b.offset = b.run, 0
	}
}

// startAround returns the start of this world's block that has a root at an
// offset, or nil if that block is not such a run.
func (l *loader) startAround(root int, want run, offset int) unsafe.Pointer {
	if l.pairing == nil {
		return nil
	}
	sp := &l.spans[l.targets[root]]
	if host := &l.spans[sp.host]; host.run == want && int(sp.offset) == offset {
		return host.start
	}
	return nil
}

// checkPlaces refuses two blocks in one place, which only a forged save has.
func (l *loader) checkPlaces() {
	var placed []item
	for block := range l.loaded {
		if b := &l.loaded[block]; b.inPlace {
			placed = append(placed, item{uint64(uintptr(b.identity)), int32(block)})
		}
	}
	slices.SortFunc(placed, func(a, b item) int { return cmp.Compare(a.key, b.key) })
	var end uint64
	for _, it := range placed {
		if it.key < end {
			l.damaged(graph.Place{Block: int(it.index)}, "lies in the place of another value")
			return
		}
		end = it.key + 1
		if b := &l.loaded[it.index]; b.shape.mapType == nil {
			end = it.key + uint64(b.size().memory)
		}
	}
}
