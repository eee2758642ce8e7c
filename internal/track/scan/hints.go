package scan

import (
	"math"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/track/linked"
	"github.com/laige-go/laige/internal/track/shape"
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

// HintsHeadSize is the bytes of the first three numbers.
const HintsHeadSize = 20

// The hints for a function.
const (
	NoFunction = iota
	EmptyMap
	laterFunction

	// Setup's function i is FirstSetupFunction + i.
	FirstSetupFunction
)

// EachHint visits the hint ops of the latest scan, in the order of its image.
func (sc *scanner) EachHint(visit func(sp *Span, o *shape.Op, slot unsafe.Pointer)) {
	for _, index := range sc.Blocks {
		sp := &sc.Spans[index]
		for i := 0; i < sp.Count && len(sp.Shape.HintOps) > 0; i++ {
			value := sp.Element(i)
			for j := range sp.Shape.HintOps {
				if o := &sp.Shape.HintOps[j]; o.Kind != shape.OpArray {
					visit(sp, o, unsafe.Add(value, o.Offset.Memory))
				} else {
					shape.Run{Shape: o.Shape, Count: o.Count}.EachHintOp(o.Offset, func(o *shape.Op, offset shape.Extent) { visit(sp, o, unsafe.Add(value, offset.Memory)) })
				}
			}
		}
	}
}

// hintFor says which function lies at an address. One that is still where Setup left it
// goes by that place even if it is nil, because another world's Setup may have set it.
func (s *setupState) hintFor(sh *shape.Shape, slot unsafe.Pointer) uint32 {
	id := shape.FunctionID(sh, slot)
	if i, ok := s.functionAt[slot]; ok && s.Functions[i].ID == id {
		return FirstSetupFunction + uint32(i)
	}
	switch id {
	case shape.NoFunctionID:
		return NoFunction
	case shape.EmptyMapID:
		return EmptyMap
	}
	if i, ok := s.FunctionByID[id]; ok {
		return FirstSetupFunction + uint32(i)
	}
	return laterFunction
}

// AppendHints appends the hints for the latest image.
func (v *Values) AppendHints(b []byte) []byte {
	sc := &v.scanner
	b = le.AppendUint64(b, v.Setup.Sum)
	b = le.AppendUint64(b, sc.functionsSum)
	countAt := len(b)
	b = le.AppendUint32(b, 0)
	b = v.appendOrigins(b)
	firstSlice := len(b)
	sc.functionHints = sc.functionHints[:0]
	sc.EachHint(func(_ *Span, o *shape.Op, slot unsafe.Pointer) {
		switch o.Kind {
		case shape.OpSlice:
			header := o.Header(slot)
			b = le.AppendUint32(b, uint32(min(header.Cap-header.Len, math.MaxInt32)))
		case shape.OpFunction:
			sc.functionHints = le.AppendUint32(sc.functionHints, v.Setup.hintFor(o.Shape, slot))
		}
	})
	le.PutUint32(b[countAt:], uint32(len(b)-firstSlice)/4)
	return append(b, sc.functionHints...)
}

// appendOrigins says for each block which of Setup's objects or which package variable it lies
// in. The index is written minus the block's index, since equal numbers compress well. The
// offset is written plus one, which leaves 0 for any other block.
func (v *Values) appendOrigins(b []byte) []byte {
	sc, start := &v.scanner, len(b)
	b = slices.Grow(b, 8*len(sc.Blocks))[:start+8*len(sc.Blocks)]
	clear(b[start:])
	put := func(block, object, offset int) {
		le.PutUint32(b[start+8*block:], uint32(object-block))
		le.PutUint32(b[start+8*block+4:], uint32(offset+1))
	}
	for _, block := range sc.mapBlocks {
		sp, finder := &sc.Spans[sc.Blocks[block]], linked.NewFinder()
		if object, ok := v.Setup.maps[sp.Identity]; ok {
			put(block, object, 0)
		} else if object, offset, ok := v.variableOrigin(sp, &finder); ok {
			put(block, object, offset)
		}
	}
	// Both lists are sorted by address, so one pass finds the last object at or before each span.
	objects, finder := v.Setup.byAddress, linked.NewFinder()
	for _, it := range sc.byAddress {
		sp := &sc.Spans[it.Index]
		if sp.Host != it.Index {
			continue
		}
		for len(objects) > 1 && objects[1].Key <= it.Key {
			objects = objects[1:]
		}
		if len(objects) > 0 && objects[0].Key <= it.Key {
			if offset, ok := v.Setup.Objects[objects[0].Index].offsetOf(Object{sp.Run, sp.Start}); ok {
				put(int(sp.block), int(objects[0].Index), offset)
				continue
			}
		}
		if object, offset, ok := v.variableOrigin(sp, &finder); ok {
			put(int(sp.block), object, offset)
		}
	}
	return b
}
