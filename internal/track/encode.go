package track

import (
	"cmp"
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
)

var le = binary.LittleEndian

// An encoder is the part of a scanner that writes the image.
type encoder struct {
	image graph.Image

	// blocks has the span of each block. A block gets its index from the first
	// reference to it that is written.
	blocks []int32

	// The hints need these, and each further pass over the spans would miss the cache again.
	// mapBlocks has the blocks that are maps, and functionsSum adds up that of each block's shape.
	mapBlocks    []int
	functionsSum uint64

	// writing is the span of the block that is being written.
	writing int32

	// nextTarget is the index in the targets of the next reference to be written.
	nextTarget int32

	// listed holds the shapes of the boxes for which the image's types were last
	// written, and typeIndexes what that gave each shape, by its id.
	listed, boxes []*shape
	typeIndexes   []uint32

	// functionHints is scratch space for the last part of the hints.
	functionHints []byte
}

var errTooLarge = fault.Budget.Errorf("the tracked values take over %d bytes; leave out what never changes, such as a level's assets", graph.MaxBytes)

func (sc *scanner) encode() {
	sc.blocks = append(sc.blocks[:0], 0)
	sc.mapBlocks, sc.functionsSum = sc.mapBlocks[:0], 0
	sc.boxes = sc.boxes[:0]
	sc.image[graph.Text] = sc.image[graph.Text][:0]
	data, list := sc.image[graph.Data][:0], sc.image[graph.Blocks][:0]
	for b := 0; b < len(sc.blocks) && sc.err == nil; b++ {
		sp := &sc.spans[sc.blocks[b]]
		s, start := sp.shape, len(data)
		sc.writing, sc.reading = sc.blocks[b], place{sp.parent, sp.slot}
		if int64(start)+int64(sp.count)*int64(s.size.image) > graph.MaxBytes {
			sc.fail(errTooLarge)
			return
		}
		if r := &sc.mirror.revision; sc.mirror.isWanted {
			r.Objects = append(r.Objects, graph.Object{ID: sp.id(), Data: int32(start), Text: int32(len(sc.image[graph.Text]))})
		}
		list = le.AppendUint64(list, uint64(s.id)|uint64(sp.count)<<32)
		sc.functionsSum += s.functionsSum
		switch {
		case sp.role == graph.Entries:
			sc.mapBlocks = append(sc.mapBlocks, b)
		case sp.role == graph.Box && !slices.Contains(sc.boxes, s):
			sc.boxes = append(sc.boxes, s)
		}
		if s.bulk && sp.role != graph.Entries {
			data = append(data, bytesAt(sp.start, sp.size().memory)...)
			continue
		}
		data = slices.Grow(data, sp.size().image)[:start+sp.size().image]
		sc.nextTarget = sp.firstTarget
		for i := range sp.count {
			sc.write(data[start+i*s.size.image:], s, sc.element(sp, i))
		}
	}
	sc.image[graph.Data], sc.image[graph.Blocks] = data, list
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
func (sc *scanner) write(out []byte, s *shape, value unsafe.Pointer) {
	for i := range s.ops {
		o := &s.ops[i]
		to := out[o.offset.image:]
		if o.kind == opEmpty {
			to[0] = 0
			continue
		}
		from := unsafe.Add(value, o.offset.memory)
		switch o.kind {
		case opBytes:
			copy(to, bytesAt(from, o.count))
		case opNumber:
			o.shape.writeNumber(to, from)
		case opArray:
			for j := range o.count {
				sc.write(to[j*o.shape.size.image:], o.shape, o.shape.at(from, j))
			}
		case opString:
			sc.writeString(to, from)
		case opPrinted:
			sc.mirrorPrinted(o.shape, from)
			sc.setText(to, o.shape.codec.print(sc.image[graph.Text], from))
		case opPointer:
			le.PutUint64(to, sc.nextRef())
		case opSlice:
			le.PutUint32(to[8:], uint32(sc.nextLen((*sliceHeader)(from))))
			le.PutUint64(to, sc.nextRef())
		default:
			le.PutUint32(to, uint32(sc.nextRef()))
		}
	}
}

func (s *shape) writeNumber(to []byte, from unsafe.Pointer) {
	var wide [8]byte
	le.PutUint64(wide[:], s.loadNumber(from))
	copy(to, wide[:s.size.image])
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
	sc.setText(to, append(sc.image[graph.Text], s...))
	sc.reading = holder
}

// nextLen returns how many elements count of the slice that the next reference is.
func (sc *scanner) nextLen(header *sliceHeader) int {
	switch target := sc.targets[sc.nextTarget]; {
	case target == nilTarget:
		return 0
	case target > nilTarget:
		return sc.spans[target].count
	}
	return header.len
}

// setText takes the image's text with one more string, and writes that string's slot.
func (sc *scanner) setText(slot, text []byte) {
	start := len(sc.image[graph.Text])
	if len(text) > graph.MaxBytes {
		sc.fail(errTooLarge)
		return
	}
	le.PutUint32(slot, uint32(start))
	le.PutUint32(slot[4:], uint32(len(text)-start))
	sc.image[graph.Text] = text
}

// nextRef returns the next reference, with its block in the low half and its offset in the high.
func (sc *scanner) nextRef() uint64 {
	target := sc.targets[sc.nextTarget]
	sc.nextTarget++
	switch {
	case target == nilTarget:
		return graph.Nil
	case target == emptyTarget:
		return graph.Empty
	case target <= firstConstTarget:
		return sc.constRefs[firstConstTarget-target]
	}
	sp := &sc.spans[target]
	host := &sc.spans[sp.host]
	if host.block == 0 {
		host.block = int32(len(sc.blocks))
		sc.blocks = append(sc.blocks, sp.host)
	}
	return uint64(host.block) | uint64(sp.offset)<<32
}

// writeTypes lists the types that the roots lead to, and those that interfaces
// hold just now. What they have held before must leave no trace.
func (sc *scanner) writeTypes() {
	slices.SortStableFunc(sc.boxes, func(a, b *shape) int { return cmp.Compare(a.image.Name, b.image.Name) })
	if sc.image[graph.Types] != nil && slices.Equal(sc.boxes, sc.listed) {
		return
	}
	sc.listed = append(sc.listed[:0], sc.boxes...)
	first := []*graph.Type{sc.spans[0].shape.image}
	for _, s := range sc.boxes {
		first = append(first, s.image)
	}
	var indexes map[*graph.Type]int
	sc.image[graph.Types], indexes = graph.AppendTypes(sc.image[graph.Types][:0], first)
	for s := range sc.known {
		if s.goType == nil {
			continue
		}
		if missing := s.id + 1 - len(sc.typeIndexes); missing > 0 {
			sc.typeIndexes = append(sc.typeIndexes, make([]uint32, missing)...)
		}
		sc.typeIndexes[s.id] = uint32(indexes[s.image])
	}
}
