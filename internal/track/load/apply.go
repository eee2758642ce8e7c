package load

import (
	"maps"
	"math"
	"reflect"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/internal/track/shape"
)

// This file gives decoded values what their image lacks: capacity, functions, and the zones of times.

// planHints finds where each block starts in the hints, and gives each new block
// the spare capacity that the slices into it need.
func (l *Loader) planHints() {
	slices, functions := 0, 0
	for block := 1; block < len(l.loaded) && l.Err == nil; block++ {
		b := &l.loaded[block]
		b.firstSlice, b.firstFunction = slices, functions
		b.EachHintOp(shape.Extent{}, func(o *shape.Op, offset shape.Extent) {
			switch o.Kind {
			case shape.OpFunction:
				functions++
			case shape.OpSlice:
				place := graph.Place{Block: block, Offset: offset.Image}
				if !l.hints.given {
					l.hints.spares = le.AppendUint32(l.hints.spares, uint32(l.guessSpare(place, o, offset.Memory)))
				}
				l.reserveSpare(place, o, l.hints.spares.at(slices))
				slices++
			}
		})
	}
}

// guessSpare is for a save without hints. A slice that has all of its block then
// gets the capacity of its counterpart in the world.
func (l *Loader) guessSpare(p graph.Place, o *shape.Op, offset int) int {
	size := l.loaded[p.Block].Shape.Size.Memory
	ref, counterpart := l.graph.Ref(p, graph.Slice), l.counterpart(p.Block, offset/size)
	if counterpart == nil || (ref.Leads() && l.loaded[ref.Block].Run != (shape.Run{Shape: o.Shape.Elem, Count: ref.Len})) {
		return 0
	}
	return min(max(o.Header(unsafe.Add(counterpart, offset%size)).Cap-ref.Len, 0), math.MaxInt32)
}

// reserveSpare extends the new block that a slice leads to, if the slice's capacity reaches past its end.
func (l *Loader) reserveSpare(p graph.Place, o *shape.Op, spare int) {
	ref := l.graph.Ref(p, graph.Slice)
	if spare <= 0 || !ref.Leads() {
		return
	}
	b := &l.loaded[ref.Block]
	if b.inPlace || !b.Shape.ConvertsTo(o.Shape.Elem) {
		return
	}
	after := b.whole.Count - ref.Offset/b.Shape.Size.Image - ref.Len
	b.whole.Count += l.takeSpare(p, shape.Run{Shape: b.Shape, Count: spare - after})
}

// takeSpare returns the count of a run if there is room for it, and otherwise 0.
func (l *Loader) takeSpare(slice graph.Place, want shape.Run) int {
	size := int64(want.Count) * int64(want.Shape.Size.Memory)
	if size > l.spareRoom {
		l.losses.add(slice, nil, noRoom)
	}
	if size <= 0 || size > l.spareRoom {
		return 0
	}
	l.spareRoom -= size
	return want.Count
}

// applyHints completes a block that has just been decoded.
func (l *Loader) applyHints(block int) {
	b := &l.loaded[block]
	slice, function := b.firstSlice, b.firstFunction
	b.EachHintOp(shape.Extent{}, func(o *shape.Op, offset shape.Extent) {
		slot := unsafe.Add(b.start, offset.Memory)
		switch o.Kind {
		case shape.OpSlice:
			l.setCapacity(graph.Place{Block: block, Offset: offset.Image}, o, (*shape.SliceHeader)(slot), l.hints.spares.at(slice))
			slice++
		case shape.OpFunction:
			if loss := l.setFunction(b, o.Shape, slot, l.hints.functions.at(function)); loss != nil {
				l.lostFunctions = append(l.lostFunctions, lostFunction{block, offset.Memory, o.Shape, shape.FunctionID(o.Shape, slot), loss})
			}
			function++
		default:
			l.knownTimes().Replace(o.Shape.Codec, slot)
		}
	})
}

// setCapacity gives a slice its spare capacity, as far as values of its type lie there.
func (l *Loader) setCapacity(p graph.Place, o *shape.Op, header *shape.SliceHeader, spare int) {
	ref, elem := l.graph.Ref(p, graph.Slice), o.Shape.Elem
	switch {
	case spare <= 0 || o.AppendOnly:
	case ref.Leads():
		b := &l.loaded[ref.Block]
		_, room := b.whole.RoomAt(elem, b.offset+ref.Offset, shape.InImage)
		header.Cap += max(min(spare, room-header.Len), 0)
	case ref.Block == graph.Empty && header.Len == 0:
		header.Cap = l.takeSpare(p, shape.Run{Shape: elem, Count: spare})
		header.Data = elem.NewValues(header.Cap)
	}
}

// setFunction gives a slot the function that a hint names, or returns why it cannot.
func (l *Loader) setFunction(b *loadedBlock, s *shape.Shape, slot unsafe.Pointer, hint int) *Loss {
	want := reflect.New(s.GoType).Elem()
	switch index := hint - scan.FirstSetupFunction; {
	case b.isVariable, l.isRewrite && (b.inPlace || shape.FunctionID(s, slot) != shape.NoFunctionID):
		return nil
	case l.isRewrite:
		return &notRewritten
	case !l.hints.given || l.hints.functionsSum != l.functionsSum:
		return &notHinted
	case hint == scan.NoFunction:
	case hint == scan.EmptyMap && s.GoType.Kind() == reflect.Map:
		want.Set(reflect.MakeMap(s.GoType))
	case index < 0:
		return &notSaved
	case !l.hasSameSetup():
		return &otherSetup
	case index >= len(l.Setup.Functions):
		return &notSaved
	default:
		f := &l.Setup.Functions[index]
		if f.ID == shape.FunctionID(s, slot) {
			return nil
		}
		// The game may have added to a map of functions since Setup.
		if !f.Value.CanConvert(s.GoType) || shape.ContainerID(f.Value) != f.ID {
			return &notSaved
		}
		want.Set(shape.CloneFunctions(f.Value).Convert(s.GoType))
	}
	present := shape.FunctionID(s, slot)
	_, isFromSetup := l.Setup.FunctionByID[present]
	switch {
	case present == shape.ContainerID(want):
	case b.inPlace && present > shape.EmptyMapID && !isFromSetup:
		// This may be a callback of the UI, which must outlast the load.
		return &notReplaced
	default:
		s.Value(slot).Set(want)
	}
	return nil
}

// KnownTimes returns the times and zones that the world has now, or had from Setup.
func (l *Loader) knownTimes() *scan.KnownTimes {
	if l.times != nil {
		return l.times
	}
	l.times = &scan.KnownTimes{Times: maps.Clone(l.Setup.Times.Times), Zones: maps.Clone(l.Setup.Times.Zones)}
	if l.pairing != nil {
		l.EachHint(func(_ *scan.Span, o *shape.Op, slot unsafe.Pointer) {
			if o.Kind == shape.OpPrinted {
				l.times.Add(o.Shape.Codec, slot)
			}
		})
	}
	return l.times
}
