package scan

import (
	"cmp"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// An encoder is the part of a scanner that writes the image.
type encoder struct {
	Image graph.Image

	// Blocks has the span of each block. A block gets its index from the first
	// reference to it that is written.
	Blocks []int32

	// The hints need these, and each further pass over the spans would miss the cache again.
	// mapBlocks has the blocks that are maps, and FunctionsSum adds up the FunctionsSum of each block's shape.
	mapBlocks    []int
	functionsSum uint64

	// writing is the span of the block that is being written.
	writing int32

	// nextTarget is the index in the targets of the next reference to be written.
	nextTarget int32

	// listed holds the shapes of the boxes for which the image's types were last
	// written, and typeIndexes what that gave each shape, by its id.
	listed, boxes []*shape.Shape
	typeIndexes   []uint32

	// functionHints is scratch space for the last part of the hints.
	functionHints []byte
}

var errTooLarge = fault.Budget.Errorf("the tracked values take over %d bytes; leave out what never changes, such as a level's assets", graph.MaxBytes)

func (sc *scanner) encode() {
	sc.Blocks = append(sc.Blocks[:0], 0)
	sc.mapBlocks, sc.functionsSum = sc.mapBlocks[:0], 0
	sc.boxes = sc.boxes[:0]
	sc.Image[graph.Text] = sc.Image[graph.Text][:0]
	data, list := sc.Image[graph.Data][:0], sc.Image[graph.Blocks][:0]
	for b := 0; b < len(sc.Blocks) && sc.Err == nil; b++ {
		sp := &sc.Spans[sc.Blocks[b]]
		s, start := sp.Shape, len(data)
		sc.writing, sc.reading = sc.Blocks[b], place{sp.Parent, sp.slot}
		if int64(start)+int64(sp.Count)*int64(s.Size.Image) > graph.MaxBytes {
			sc.Fail(errTooLarge)
			return
		}
		if r := &sc.mirror.revision; sc.mirror.isWanted {
			r.Objects = append(r.Objects, graph.Object{ID: sp.id(), Data: int32(start), Text: int32(len(sc.Image[graph.Text]))})
		}
		list = le.AppendUint64(list, uint64(s.ID)|uint64(sp.Count)<<32)
		sc.functionsSum += s.FunctionsSum
		switch {
		case sp.Role == graph.Entries:
			sc.mapBlocks = append(sc.mapBlocks, b)
		case sp.Role == graph.Box && !slices.Contains(sc.boxes, s):
			sc.boxes = append(sc.boxes, s)
		}
		if s.Bulk && sp.Role != graph.Entries {
			data = append(data, shape.BytesAt(sp.Start, sp.Size().Memory)...)
			continue
		}
		data = slices.Grow(data, sp.Size().Image)[:start+sp.Size().Image]
		sc.nextTarget = sp.firstTarget
		for i := range sp.Count {
			sc.write(data[start+i*s.Size.Image:], s, sc.Element(sp, i))
		}
	}
	sc.Image[graph.Data], sc.Image[graph.Blocks] = data, list
	sc.writeTypes()
	sc.numberTypes(list)
}

// numberTypes replaces the ids of shapes in the list of blocks by the indexes of
// their types, which are known only now. The list of roots is always type 0.
func (sc *scanner) numberTypes(list []byte) {
	le.PutUint32(list, 0)
	for rest := list[8:]; len(rest) > 0; rest = rest[8:] {
		le.PutUint32(rest, sc.typeIndexes[le.Uint32(rest)])
	}
}

// write writes one value at the start of out.
func (sc *scanner) write(out []byte, s *shape.Shape, value unsafe.Pointer) {
	for i := range s.Ops {
		o := &s.Ops[i]
		to := out[o.Offset.Image:]
		if o.Kind == shape.OpEmpty {
			to[0] = 0
			continue
		}
		from := unsafe.Add(value, o.Offset.Memory)
		switch o.Kind {
		case shape.OpBytes:
			copy(to, shape.BytesAt(from, o.Count))
		case shape.OpNumber:
			o.Shape.WriteNumber(to, from)
		case shape.OpArray:
			for j := range o.Count {
				sc.write(to[j*o.Shape.Size.Image:], o.Shape, o.Shape.At(from, j))
			}
		case shape.OpString:
			sc.writeString(to, from)
		case shape.OpPrinted:
			sc.mirrorPrinted(o.Shape, from)
			sc.setText(to, o.Shape.Codec.Print(sc.Image[graph.Text], from))
		case shape.OpPointer:
			le.PutUint64(to, sc.nextRef())
		case shape.OpSlice:
			le.PutUint32(to[8:], uint32(sc.nextLen((*shape.SliceHeader)(from))))
			le.PutUint64(to, sc.nextRef())
		default:
			le.PutUint32(to, uint32(sc.nextRef()))
		}
	}
}

func (sc *scanner) writeString(to []byte, from unsafe.Pointer) {
	s := *(*string)(from)
	holder := sc.reading
	sc.reading = place{sc.writing, from}
	if uint(len(s)) > graph.MaxBytes || (s != "" && uintptr(unsafe.Pointer(unsafe.StringData(s))) < firstAddress) {
		sc.refuseMemory(sc.writing, from)
		return
	}
	sc.mirror.keep(unsafe.Pointer(unsafe.StringData(s)))
	sc.setText(to, append(sc.Image[graph.Text], s...))
	sc.reading = holder
}

// nextLen returns how many elements count of the slice that the next reference is.
func (sc *scanner) nextLen(header *shape.SliceHeader) int {
	switch target := sc.Targets[sc.nextTarget]; {
	case target == nilTarget:
		return 0
	case target > nilTarget:
		return sc.Spans[target].Count
	}
	return header.Len
}

// setText takes the image's text with one more string, and writes that string's slot.
func (sc *scanner) setText(slot, text []byte) {
	start := len(sc.Image[graph.Text])
	if len(text) > graph.MaxBytes {
		sc.Fail(errTooLarge)
		return
	}
	le.PutUint32(slot, uint32(start))
	le.PutUint32(slot[4:], uint32(len(text)-start))
	sc.Image[graph.Text] = text
}

// nextRef returns the next reference, with its block in the low half and its offset in the high.
func (sc *scanner) nextRef() uint64 {
	target := sc.Targets[sc.nextTarget]
	sc.nextTarget++
	switch {
	case target == nilTarget:
		return graph.Nil
	case target == emptyTarget:
		return graph.Empty
	case target <= firstConstTarget:
		return sc.constRefs[firstConstTarget-target]
	}
	sp := &sc.Spans[target]
	host := &sc.Spans[sp.Host]
	if host.block == 0 {
		host.block = int32(len(sc.Blocks))
		sc.Blocks = append(sc.Blocks, sp.Host)
	}
	return uint64(host.block) | uint64(sp.Offset)<<32
}

// writeTypes lists the types that the roots lead to, and those that interfaces
// hold just now. What they have held before must leave no trace.
func (sc *scanner) writeTypes() {
	slices.SortStableFunc(sc.boxes, func(a, b *shape.Shape) int { return cmp.Compare(a.Image.Name, b.Image.Name) })
	if sc.Image[graph.Types] != nil && slices.Equal(sc.boxes, sc.listed) {
		return
	}
	sc.listed = append(sc.listed[:0], sc.boxes...)
	first := []*graph.Type{sc.Spans[0].Shape.Image}
	for _, s := range sc.boxes {
		first = append(first, s.Image)
	}
	var indexes map[*graph.Type]int
	sc.Image[graph.Types], indexes = graph.AppendTypes(sc.Image[graph.Types][:0], first)
	for s := range sc.Known {
		if s.GoType == nil {
			continue
		}
		if missing := s.ID + 1 - len(sc.typeIndexes); missing > 0 {
			sc.typeIndexes = append(sc.typeIndexes, make([]uint32, missing)...)
		}
		sc.typeIndexes[s.ID] = uint32(indexes[s.Image])
	}
}

var le = binary.LittleEndian
