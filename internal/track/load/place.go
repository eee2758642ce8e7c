package load

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/internal/track/shape"
)

// This file decides which blocks of a load go into objects that the world has.
//
// Setup may point to a table that all worlds share, such as the kinds of unit, and
// a load must not overwrite that. So it fills an object only if the saved world
// had the same object from an equal Setup. The load then changes no more than
// playing the match here would have. Even so, an object that another world's Setup
// has led to is never changed (see package scan).

// placeInSetupObjects places each block that lay in one of Setup's objects, unless that is to be spared.
func (l *Loader) placeInSetupObjects(isSpared func(scan.Object) bool) {
	for block := 1; block < len(l.loaded) && l.hasSameSetup(); block++ {
		index, offset := l.hints.origin(block)
		if index >= 0 && index < len(l.Setup.Objects) && offset >= 0 && l.Setup.Objects[index].Shape != nil && !isSpared(l.Setup.Objects[index]) {
			// On another target, an append in Setup may have left less capacity. The block is then a new object.
			l.placeIn(block, l.Setup.Objects[index], offset)
		}
	}
}

// placeInCounterparts places each block in the object that the world has in its stead, unless that is to be spared.
func (l *Loader) placeInCounterparts(isSpared func(scan.Object) bool) {
	for block := 1; block < len(l.loaded) && l.pairing != nil; block++ {
		ownBlock, isPaired := l.pairing.CounterpartBlock(block)
		own := &l.Spans[l.Blocks[ownBlock]]
		object := scan.Object{Run: own.Run, Identity: own.Identity}
		isOfSameSize := own.Count == l.loaded[block].Count || own.Role == graph.Entries
		if isPaired && own.Identity != nil && !own.IsFiltered && isOfSameSize && !isSpared(object) {
			l.placeIn(block, object, 0)
		}
	}
}

// placeIn places a block at an offset in the image of an object, and reports whether values of its type lie there.
func (l *Loader) placeIn(block int, object scan.Object, offset int) bool {
	b := &l.loaded[block]
	switch role := l.graph.Blocks[block].Role; {
	case object.Shape == nil:
	case role == graph.Entries && object.Shape == b.Shape:
		b.inPlace, b.identity, b.object = true, object.Identity, object
	case role == graph.Memory && object.Shape.MapType == nil:
		if found, ok := object.Find(b.Run, offset, shape.InImage); ok {
			b.inPlace, b.identity, b.object = true, unsafe.Add(object.Identity, found.Memory), object
			b.whole, b.offset = object.Run, offset
		}
	}
	return b.inPlace
}

func (l *Loader) hasSameSetup() bool { return l.hints.given && l.hints.setupSum == l.Setup.Sum }

// firstSpared returns the first of some blocks whose object must not change. A root is this world's to change in any case.
func (l *Loader) firstSpared(blocks []int, isSpared func(scan.Object) bool) (block int, ok bool) {
	for _, block := range blocks {
		if b := &l.loaded[block]; !b.isRoot && isSpared(b.object) {
			return block, true
		}
	}
	return 0, false
}

// placeRoots gives the blocks of the roots the addresses that they have in this world.
func (l *Loader) placeRoots() {
	for i, f := range l.RootList.Fields {
		place := graph.Place{Offset: f.Offset.Image}
		ref, offset, ok := l.checkRef(place, f.Shape)
		if !ok || !ref.Leads() {
			l.damaged(place, "is missing")
			return
		}
		b, address := &l.loaded[ref.Block], l.Pointers[i]
		switch {
		case b.inPlace && unsafe.Add(b.identity, offset) == address:
			b.isRoot = true
			continue
		case b.Run != shape.Run{Shape: f.Shape.Elem, Count: 1}:
			address = l.startAround(i, b.Run, ref.Offset)
		}
		if address == nil || b.isRoot {
			l.Fail(fault.Invalid.Errorf("%s is a part of a larger value in the state to restore, and not of one like it in this world; track the larger value instead", f.Name))
			return
		}
		b.inPlace, b.isRoot, b.identity = true, true, address
		b.whole, b.offset = b.Run, 0
	}
}

// startAround returns the start of this world's block that has a root at an
// offset, or nil if that block is not such a run.
func (l *Loader) startAround(root int, want shape.Run, offset int) unsafe.Pointer {
	if l.pairing == nil {
		return nil
	}
	sp := l.RootSpan(root)
	if host := &l.Spans[sp.Host]; host.Run == want && int(sp.Offset) == offset {
		return host.Start
	}
	return nil
}

// checkPlaces refuses two blocks in one place, which only a forged save has.
func (l *Loader) checkPlaces() {
	var placed []scan.Item
	for block := range l.loaded {
		if b := &l.loaded[block]; b.inPlace {
			placed = append(placed, scan.Item{Key: uint64(uintptr(b.identity)), Index: int32(block)})
		}
	}
	slices.SortFunc(placed, func(a, b scan.Item) int { return cmp.Compare(a.Key, b.Key) })
	var end uint64
	for _, it := range placed {
		if it.Key < end {
			l.damaged(graph.Place{Block: int(it.Index)}, "lies in the place of another value")
			return
		}
		end = it.Key + 1
		if b := &l.loaded[it.Index]; b.Shape.MapType == nil {
			end = it.Key + uint64(b.Size().Memory)
		}
	}
}
