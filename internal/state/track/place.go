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
// playing the match here would have. Even so, an object that another world is
// known to have is never changed.

// placeInSetupObjects places each block that lay in one of Setup's objects, unless another Setup has that too.
func (l *loader) placeInSetupObjects(others []*setupState) {
	if !l.hasSameSetup() {
		return
	}
	for block := 1; block < len(l.loaded); block++ {
		index, offset, ok := l.hints.origin(block)
		if !ok || index >= len(l.setup.objects) {
			continue
		}
		b, object := &l.loaded[block], l.setup.objects[index]
		if object.shape == nil || isShared(object, others) {
			continue
		}
		switch role := l.graph.Blocks[block].Role; {
		case role == graph.Entries && object.shape == b.shape:
			b.inPlace, b.identity = true, object.identity
		case role == graph.Memory && object.shape.mapType == nil:
			// On another target, an append in Setup may have left less capacity.
			if found, ok := object.find(b.run, offset, inImage); ok {
				b.inPlace, b.identity = true, unsafe.Add(object.identity, found.memory)
				b.whole, b.offset = object.run, offset
			}
		}
	}
}

func (l *loader) hasSameSetup() bool { return l.hints.given && l.hints.setupSum == l.setup.sum }

func isShared(object setupObject, others []*setupState) bool {
	return slices.ContainsFunc(others, func(other *setupState) bool { return other.has(object) })
}

// firstShared returns the first of some blocks whose object another Setup has too.
// A root is this world's to change in any case.
func (l *loader) firstShared(blocks []int, others []*setupState) (block int, ok bool) {
	for _, block := range blocks {
		if b := &l.loaded[block]; !b.isRoot && isShared(setupObject{b.run, b.identity}, others) {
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
