package track

import (
	"math"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/track/linked"
)

// Hints go with an image. They hold what is no state, and so counts in no checksum,
// but can decide how a loaded world plays on. docs/formats.md specifies the bytes:
//
//	u64  the sum of the world's setupState
//	u64  the sum of the names of the image's functions
//	u32  the number of slices
//	     two u32s for each block: which of Setup's objects or package variables it lies in, and where
//	     a u32 for each slice: its spare capacity
//	     a u32 for each function: one of the values below
//
// Any bytes are safe to load. Where they end too soon, the rest counts as zeros.
const hintsHeadSize = 20

// The hints for a function.
const (
	noFunction = iota
	emptyMap
	laterFunction

	// Setup's function i is firstSetupFunction + i.
	firstSetupFunction
)

// AppendHints appends the hints for the image that the tracker last returned.
func (t *Tracker) AppendHints(b []byte) []byte {
	if t.isParked {
		return append(b, t.parked.Hints...)
	}
	sc := &t.scanner
	// A map's entries may hold other functions by now.
	if t.isEdited && sc.mirror.hasBlindSpot && t.scan() != nil {
		return b
	}
	b = le.AppendUint64(b, t.setup.sum)
	b = le.AppendUint64(b, sc.functionsSum)
	countAt := len(b)
	b = le.AppendUint32(b, 0)
	b = t.appendOrigins(b)
	firstSlice := len(b)
	sc.functionHints = sc.functionHints[:0]
	sc.eachHint(func(_ *span, o *op, slot unsafe.Pointer) {
		switch o.kind {
		case opSlice:
			header := o.header(slot)
			b = le.AppendUint32(b, uint32(min(header.cap-header.len, math.MaxInt32)))
		case opFunction:
			sc.functionHints = le.AppendUint32(sc.functionHints, t.setup.hintFor(o.shape, slot))
		}
	})
	le.PutUint32(b[countAt:], uint32(len(b)-firstSlice)/4)
	return append(b, sc.functionHints...)
}

// eachHint visits the hint ops of the latest scan, in the order of its image.
func (sc *scanner) eachHint(visit func(sp *span, o *op, slot unsafe.Pointer)) {
	for _, index := range sc.blocks {
		sp := &sc.spans[index]
		for i := 0; i < sp.count && len(sp.shape.hintOps) > 0; i++ {
			value := sc.element(sp, i)
			for j := range sp.shape.hintOps {
				if o := &sp.shape.hintOps[j]; o.kind != opArray {
					visit(sp, o, unsafe.Add(value, o.offset.memory))
				} else {
					run{o.shape, o.count}.eachHintOp(o.offset, func(o *op, offset extent) { visit(sp, o, unsafe.Add(value, offset.memory)) })
				}
			}
		}
	}
}

// appendOrigins says for each block which of Setup's objects or which package variable it lies
// in. The index is written less that of the block, since equal numbers compress well. The
// offset is written plus one, which leaves 0 for any other block.
func (t *Tracker) appendOrigins(b []byte) []byte {
	sc, start := &t.scanner, len(b)
	b = slices.Grow(b, 8*len(sc.blocks))[:start+8*len(sc.blocks)]
	clear(b[start:])
	put := func(block, object, offset int) {
		le.PutUint32(b[start+8*block:], uint32(object-block))
		le.PutUint32(b[start+8*block+4:], uint32(offset+1))
	}
	for _, block := range sc.mapBlocks {
		sp, finder := &sc.spans[sc.blocks[block]], linked.NewFinder()
		if object, ok := t.setup.maps[sp.identity]; ok {
			put(block, object, 0)
		} else if object, offset, ok := t.variableOrigin(sp, &finder); ok {
			put(block, object, offset)
		}
	}
	// Both lists are sorted by address, so one pass finds the last object at or before each span.
	objects, finder := t.setup.byAddress, linked.NewFinder()
	for _, it := range sc.byAddress {
		sp := &sc.spans[it.index]
		if sp.host != it.index {
			continue
		}
		for len(objects) > 1 && objects[1].key <= it.key {
			objects = objects[1:]
		}
		if len(objects) > 0 && objects[0].key <= it.key {
			if offset, ok := t.setup.objects[objects[0].index].offsetOf(setupObject{sp.run, sp.start}); ok {
				put(int(sp.block), int(objects[0].index), offset)
				continue
			}
		}
		if object, offset, ok := t.variableOrigin(sp, &finder); ok {
			put(int(sp.block), object, offset)
		}
	}
	return b
}

// hintFor says which function lies at an address. One that is still where Setup left it
// goes by that place even if it is nil, because another world's Setup may have set it.
func (s *setupState) hintFor(sh *shape, slot unsafe.Pointer) uint32 {
	id := functionID(sh, slot)
	if i, ok := s.functionAt[slot]; ok && s.functions[i].id == id {
		return firstSetupFunction + uint32(i)
	}
	switch id {
	case noFunctionID:
		return noFunction
	case emptyMapID:
		return emptyMap
	}
	if i, ok := s.functionByID[id]; ok {
		return firstSetupFunction + uint32(i)
	}
	return laterFunction
}

// parsedHints are the hints of an image that is being loaded.
type parsedHints struct {
	// given is false for a save that has no hints.
	given bool

	setupSum, functionsSum     uint64
	origins, spares, functions words
}

// words are u32s, with any number of zeros after them.
type words []byte

func (w words) at(index int) int {
	if index >= len(w)/4 {
		return 0
	}
	return int(int32(le.Uint32(w[4*index:])))
}

// cut returns the first so many words, and the rest.
func (w words) cut(count int) (first, rest words) {
	end := 4 * min(max(count, 0), len(w)/4)
	return w[:end], w[end:]
}

func parseHints(b []byte, blocks int) parsedHints {
	if len(b) < hintsHeadSize {
		return parsedHints{}
	}
	h := parsedHints{given: true, setupSum: le.Uint64(b), functionsSum: le.Uint64(b[8:])}
	var rest words
	h.origins, rest = words(b[hintsHeadSize:]).cut(2 * blocks)
	h.spares, h.functions = rest.cut(words(b[16:]).at(0))
	return h
}

// origin returns which of Setup's objects a block lies in, and its offset in the image of that. The
// object is negative for a package variable, and the offset for a block that lies in neither.
func (h *parsedHints) origin(block int) (object, offset int) {
	return block + h.origins.at(2*block), h.origins.at(2*block+1) - 1
}

// hasVariables reports whether any of so many blocks lies in a package variable.
func (h *parsedHints) hasVariables(blocks int) bool {
	for block := range blocks {
		if object, offset := h.origin(block); object < 0 && offset >= 0 {
			return true
		}
	}
	return false
}
