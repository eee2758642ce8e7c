package track

import (
	"maps"
	"math"
	"reflect"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
)

// This file gives decoded values what their image lacks: capacity, functions, and the zones of times.

// planHints finds where each block starts in the hints, and gives each new block
// the spare capacity that the slices into it need.
func (l *loader) planHints() {
	slices, functions := 0, 0
	for block := 1; block < len(l.loaded) && l.err == nil; block++ {
		b := &l.loaded[block]
		b.firstSlice, b.firstFunction = slices, functions
		b.eachHintOp(extent{}, func(o *op, offset extent) {
			switch o.kind {
			case opFunction:
				functions++
			case opSlice:
				place := graph.Place{Block: block, Offset: offset.image}
				if !l.hints.given {
					l.hints.spares = le.AppendUint32(l.hints.spares, uint32(l.guessSpare(place, o, offset.memory)))
				}
				l.reserveSpare(place, o, l.hints.spares.at(slices))
				slices++
			}
		})
	}
}

// guessSpare is for a save without hints. A slice that has all of its block then
// gets the capacity of its counterpart in the world.
func (l *loader) guessSpare(p graph.Place, o *op, offset int) int {
	size := l.loaded[p.Block].shape.size.memory
	ref, counterpart := l.graph.Ref(p, graph.Slice), l.counterpart(p.Block, offset/size)
	if counterpart == nil || (ref.Leads() && l.loaded[ref.Block].run != (run{o.shape.elem, ref.Len})) {
		return 0
	}
	return min(max(o.header(unsafe.Add(counterpart, offset%size)).cap-ref.Len, 0), math.MaxInt32)
}

// reserveSpare extends the new block that a slice leads to, if the slice's capacity reaches past its end.
func (l *loader) reserveSpare(p graph.Place, o *op, spare int) {
	ref := l.graph.Ref(p, graph.Slice)
	if spare <= 0 || !ref.Leads() {
		return
	}
	b := &l.loaded[ref.Block]
	if b.inPlace || !b.shape.convertsTo(o.shape.elem) {
		return
	}
	after := b.whole.count - ref.Offset/b.shape.size.image - ref.Len
	b.whole.count += l.takeSpare(p, run{b.shape, spare - after})
}

// takeSpare returns the count of a run if there is room for it, and otherwise 0.
func (l *loader) takeSpare(slice graph.Place, want run) int {
	size := int64(want.count) * int64(want.shape.size.memory)
	if size > l.spareRoom {
		l.losses.add(slice, nil, noRoom)
	}
	if size <= 0 || size > l.spareRoom {
		return 0
	}
	l.spareRoom -= size
	return want.count
}

// applyHints completes a block that has just been decoded.
func (l *loader) applyHints(block int) {
	b := &l.loaded[block]
	slice, function := b.firstSlice, b.firstFunction
	b.eachHintOp(extent{}, func(o *op, offset extent) {
		slot := unsafe.Add(b.start, offset.memory)
		switch o.kind {
		case opSlice:
			l.setCapacity(graph.Place{Block: block, Offset: offset.image}, o, (*sliceHeader)(slot), l.hints.spares.at(slice))
			slice++
		case opFunction:
			if loss := l.setFunction(b, o.shape, slot, l.hints.functions.at(function)); loss != nil {
				l.lostFunctions = append(l.lostFunctions, lostFunction{block, offset.memory, o.shape, functionID(o.shape, slot), loss})
			}
			function++
		default:
			l.knownTimes().replace(o.shape.codec, slot)
		}
	})
}

// setCapacity gives a slice its spare capacity, as far as values of its type lie there.
func (l *loader) setCapacity(p graph.Place, o *op, header *sliceHeader, spare int) {
	ref, elem := l.graph.Ref(p, graph.Slice), o.shape.elem
	switch {
	case spare <= 0 || o.appendOnly:
	case ref.Leads():
		b := &l.loaded[ref.Block]
		_, room := b.whole.roomAt(elem, b.offset+ref.Offset, inImage)
		header.cap += max(min(spare, room-header.len), 0)
	case ref.Block == graph.Empty && header.len == 0:
		header.cap = l.takeSpare(p, run{elem, spare})
		header.data = elem.newValues(header.cap)
	}
}

// setFunction gives a slot the function that a hint names, or returns why it cannot.
func (l *loader) setFunction(b *loadedBlock, s *shape, slot unsafe.Pointer, hint int) *Loss {
	want := reflect.New(s.goType).Elem()
	switch index := hint - firstSetupFunction; {
	case b.isVariable, l.isRewrite && (b.inPlace || functionID(s, slot) != noFunctionID):
		return nil
	case l.isRewrite:
		return &notRewritten
	case !l.hints.given || l.hints.functionsSum != l.functionsSum:
		return &notHinted
	case hint == noFunction:
	case hint == emptyMap && s.goType.Kind() == reflect.Map:
		want.Set(reflect.MakeMap(s.goType))
	case index < 0:
		return &notSaved
	case !l.hasSameSetup():
		return &otherSetup
	case index >= len(l.setup.functions):
		return &notSaved
	default:
		f := &l.setup.functions[index]
		if f.id == functionID(s, slot) {
			return nil
		}
		// The game may have added to a map of functions since Setup.
		if !f.value.CanConvert(s.goType) || containerID(f.value) != f.id {
			return &notSaved
		}
		want.Set(cloneFunctions(f.value).Convert(s.goType))
	}
	present := functionID(s, slot)
	_, isFromSetup := l.setup.functionByID[present]
	switch {
	case present == containerID(want):
	case b.inPlace && present > emptyMapID && !isFromSetup:
		// This may be a callback of the UI, which must outlast the load.
		return &notReplaced
	default:
		s.value(slot).Set(want)
	}
	return nil
}

// knownTimes returns the times and zones that the world has now, or had from Setup.
func (l *loader) knownTimes() *knownTimes {
	if l.times != nil {
		return l.times
	}
	l.times = &knownTimes{times: maps.Clone(l.setup.times.times), zones: maps.Clone(l.setup.times.zones)}
	if l.pairing != nil {
		l.eachHint(func(_ *span, o *op, slot unsafe.Pointer) {
			if o.kind == opPrinted {
				l.times.add(o.shape.codec, slot)
			}
		})
	}
	return l.times
}
