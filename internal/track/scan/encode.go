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

// An encoder is the part of a scanner that writes the image. It changes the
// image of the scan before, so a block that has only moved is not written again.
type encoder struct {
	Image graph.Image
	// Blocks has the span of each block. A block gets its index from the first
	// reference to it in the image.
	Blocks []int32

	// The hints need these, and each further pass over the spans would miss the cache again.
	// mapBlocks has the blocks that are maps, and functionsSum adds up the FunctionsSum of each block's shape.
	mapBlocks    []int
	functionsSum uint64

	// oldText is the text of the image before.
	oldText []byte
	// puts has the links of written blocks that now have another ref.
	puts []put

	// listed holds the shapes of the boxes for which the image's types were last
	// written, and typeIndexes what that gave each shape, by its id.
	listed, boxes []*shape.Shape
	typeIndexes   []uint32

	// functionHints is scratch space for the last part of the hints.
	functionHints []byte

	reviser
}

// A put names a link of a span, by its index in the arena.
type put struct {
	span int32
	link uint32
}

var le = binary.LittleEndian

var errTooLarge = fault.Budget.Errorf("the tracked values take over %d bytes; leave out what never changes, such as a level's assets", graph.MaxBytes)

func (sc *scanner) encode() {
	sc.layOut()
	if sc.Err != nil {
		return
	}
	sc.writeTypes()
	sc.numberTypes(sc.Image[graph.Blocks])
	sc.align()
	sc.shiftEdits()
	data := graph.Splice(sc.Image[graph.Data], sc.revision.Shifts[graph.Data])
	sc.Image[graph.Data] = data
	for _, p := range sc.puts {
		sp, l := &sc.Spans[p.span], &sc.links.all[p.link]
		sc.note(int(sp.data+l.at), int(sp.data+l.at)+l.op.Shape.Size.Image)
		sc.put(data[sp.data:], sp, l)
	}
	for _, block := range sc.unwritten {
		sc.writeBlock(sc.Blocks[block])
	}
	sc.saveLists()
	sc.revise(false)
}

// layOut numbers the blocks, finds where each starts, and gives each link its ref. It writes the list of blocks and the text.
func (sc *scanner) layOut() {
	sc.Blocks = append(sc.Blocks[:0], 0)
	sc.mapBlocks, sc.functionsSum, sc.boxes = sc.mapBlocks[:0], 0, sc.boxes[:0]
	sc.watched, sc.puts = sc.watched[:0], sc.puts[:0]
	sc.places, sc.oldPlaces = sc.oldPlaces[:0], sc.places
	sc.Image[graph.Text], sc.oldText = sc.oldText[:0], sc.Image[graph.Text]
	var size int
	var lastBox *shape.Shape
	// There are no more blocks than spans, and one more place.
	list := slices.Grow(sc.Image[graph.Blocks][:0], 8*len(sc.queue))[:8*len(sc.queue)]
	places := slices.Grow(sc.places, len(sc.queue)+1)[:len(sc.queue)+1]
	for b := 0; b < len(sc.Blocks) && sc.Err == nil; b++ {
		index := sc.Blocks[b]
		sp := &sc.Spans[index]
		s := sp.Shape
		if !sp.isRead {
			sc.reading = place{span: index}
			sc.read(index)
		}
		sp.data = int32(size)
		if size += sp.Count * s.Size.Image; size > graph.MaxBytes {
			sc.Fail(errTooLarge)
		}
		p := &places[b]
		p.data, p.text = sp.data, int32(len(sc.Image[graph.Text]))
		p.oldBlock, p.isWritten = sp.oldBlock, sp.isWritten
		le.PutUint64(list[8*b:], uint64(s.ID)|uint64(sp.Count)<<32)
		sc.functionsSum += s.FunctionsSum
		switch {
		case sp.Role == graph.Entries:
			sc.mapBlocks = append(sc.mapBlocks, b)
		case sp.Role == graph.Box && s != lastBox:
			if lastBox = s; !slices.Contains(sc.boxes, s) {
				sc.boxes = append(sc.boxes, s)
			}
		}
		if sp.Role != graph.Box || sp.hasPrinted {
			sc.watch(sp, index)
		}
		if sp.links.len > 0 {
			sc.layOutLinks(sp, index)
		}
	}
	sc.places = append(places[:len(sc.Blocks)], blockPlace{data: int32(size), text: int32(len(sc.Image[graph.Text])), isWritten: true})
	sc.Image[graph.Blocks] = list[:8*len(sc.Blocks)]
}

func (sc *scanner) layOutLinks(sp *Span, index int32) {
	spans, links := sc.Spans, sc.links.at(sp.links)
	for i := range links {
		l := &links[i]
		ref := l.ref
		if l.span != 0 {
			// A reference has its block in the low half, and its offset in the high.
			target := &spans[l.span]
			host := target
			if target.Host != l.span {
				host = &spans[target.Host]
			}
			if host.block == 0 {
				host.block = int32(len(sc.Blocks))
				sc.Blocks = append(sc.Blocks, target.Host)
			}
			ref = uint64(host.block) | uint64(target.Offset)<<32
		} else if l.op.Kind < shape.OpPointer {
			ref = sc.appendText(sp, index, l)
		}
		if ref == l.ref && l.isPut {
			continue
		}
		l.ref = ref
		if sp.isWritten {
			sc.puts = append(sc.puts, put{index, sp.links.start + uint32(i)})
		}
	}
}

// appendText adds a link's text to the image. It returns the offset of that in the low half, and its length in the high.
func (sc *scanner) appendText(sp *Span, index int32, l *link) uint64 {
	text := sc.Image[graph.Text]
	start := len(text)
	switch slot := unsafe.Add(sp.Start, l.slot); {
	case sp.isWritten && l.isPut:
		text = append(text, sc.oldText[uint32(l.ref):][:l.ref>>32]...)
	case l.op.Kind == shape.OpPrinted:
		text = l.op.Shape.Codec.Print(text, slot)
	default:
		s := *(*string)(slot)
		sc.reading = place{index, slot}
		if uint(len(s)) > graph.MaxBytes || (s != "" && uintptr(l.keep) < firstAddress) {
			sc.refuseMemory(index, slot)
			return 0
		}
		text = append(text, s...)
	}
	if len(text) > graph.MaxBytes {
		sc.Fail(errTooLarge)
		return 0
	}
	sc.Image[graph.Text] = text
	return uint64(start) | uint64(len(text)-start)<<32
}

// writeBlock writes all of a span's block.
func (sc *scanner) writeBlock(index int32) {
	sp := &sc.Spans[index]
	s, block := sp.Shape, sc.Image[graph.Data][sp.data:][:sp.Size().Image]
	sc.reading = place{span: index}
	sp.isWritten = true
	sc.note(int(sp.data), int(sp.data)+len(block))
	if s.Bulk && sp.Role != graph.Entries {
		copy(block, shape.BytesAt(sp.Start, len(block)))
		return
	}
	clear(block)
	for i := range sp.Count {
		writeNumbers(block[i*s.Size.Image:], s, sp.Element(i))
	}
	links := sc.links.at(sp.links)
	for i := range links {
		sc.put(block, sp, &links[i])
	}
}

// writeNumbers writes those of one value at the start of out.
func writeNumbers(out []byte, s *shape.Shape, value unsafe.Pointer) {
	for i := range s.Ops {
		switch o := &s.Ops[i]; o.Kind {
		case shape.OpBytes:
			copy(out[o.Offset.Image:], shape.BytesAt(unsafe.Add(value, o.Offset.Memory), o.Count))
		case shape.OpNumber:
			o.Shape.WriteNumber(out[o.Offset.Image:], unsafe.Add(value, o.Offset.Memory))
		case shape.OpArray:
			for j := range o.Count {
				writeNumbers(out[o.Offset.Image+j*o.Shape.Size.Image:], o.Shape, o.Shape.At(unsafe.Add(value, o.Offset.Memory), j))
			}
		}
	}
}

// put writes a link's slot in the block of its span.
func (sc *scanner) put(block []byte, sp *Span, l *link) {
	l.isPut = true
	switch slot := block[l.at:]; l.op.Kind {
	case shape.OpMap, shape.OpInterface:
		le.PutUint32(slot, uint32(l.ref))
	case shape.OpSlice:
		le.PutUint64(slot, l.ref)
		le.PutUint32(slot[8:], uint32(sc.sliceLen(sp, l)))
	default:
		le.PutUint64(slot, l.ref)
	}
}

// sliceLen returns how many elements count of the slice that a link is for.
func (sc *scanner) sliceLen(sp *Span, l *link) int {
	switch {
	case l.span != 0:
		return sc.Spans[l.span].Count
	case l.ref == graph.Nil:
		return 0
	}
	return (*shape.SliceHeader)(unsafe.Add(sp.Start, l.slot)).Len
}

// numberTypes replaces the ids of shapes in the list of blocks by the indexes of
// their types, which are known only now. The list of roots is always type 0.
func (sc *scanner) numberTypes(list []byte) {
	le.PutUint32(list, 0)
	for rest := list[8:]; len(rest) > 0; rest = rest[8:] {
		le.PutUint32(rest, sc.typeIndexes[le.Uint32(rest)])
	}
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
