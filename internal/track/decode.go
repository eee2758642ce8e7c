package track

import (
	"reflect"
	"unsafe"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
)

// decodeBlock fills the memory of a block from the image.
func (l *loader) decodeBlock(block int) {
	b, first := &l.loaded[block], graph.Place{Block: block}
	if b.shape.bulk {
		copy(bytesAt(b.start, b.size().memory), l.graph.Bytes(first))
	} else {
		l.decodeRun(first, b.run, b.start)
	}
	if l.err == nil {
		l.applyHints(block)
	}
	if b.shape.mapType != nil && l.err == nil {
		l.fillMap(block)
	}
}

func (l *loader) decodeRun(p graph.Place, r run, start unsafe.Pointer) {
	for i := 0; i < r.count && l.err == nil; i++ {
		for j := range r.shape.ops {
			if o := &r.shape.ops[j]; o.kind != opEmpty {
				l.decode(p.Plus(i*r.shape.size.image+o.offset.image), o, unsafe.Add(r.shape.at(start, i), o.offset.memory))
			}
		}
	}
}

func (l *loader) decode(p graph.Place, o *op, to unsafe.Pointer) {
	from := l.graph.Bytes(p)
	switch o.kind {
	case opBytes:
		copy(bytesAt(to, o.count), from)
	case opNumber:
		var wide [8]byte
		copy(wide[:], from[:o.shape.size.image])
		if !o.shape.storeNumber(to, le.Uint64(wide[:])) {
			l.fail(fault.Invalid.Errorf("%s does not fit in the 32 bits that its type has on this target; use int64", l.graph.NameAt(p, nil)))
		}
	case opArray:
		l.decodeRun(p, run{o.shape, o.count}, to)
	case opString:
		*(*string)(to) = string(l.graph.Image.TextAt(from))
	case opPrinted:
		if err := o.shape.codec.parse(to, string(l.graph.Image.TextAt(from))); err != nil {
			l.fail(fault.Malformed.Errorf("%s %v", l.graph.NameAt(p, nil), err))
		}
	case opPointer, opSlice:
		l.decodeRef(p, o, to)
	case opMap:
		if ref := l.graph.Ref(p, graph.Map); ref.IsConst() {
			*(*unsafe.Pointer)(to) = l.constAt(p, ref, o.shape)
		} else {
			// Block 0, which stands for nil, has no identity.
			*(*unsafe.Pointer)(to) = l.loaded[ref.Block].identity
		}
	case opInterface:
		l.decodeInterface(p, o.shape, to)
	}
}

func (l *loader) decodeRef(p graph.Place, o *op, to unsafe.Pointer) {
	ref, offset, ok := l.checkRef(p, o.shape)
	if !ok {
		l.damaged(p, "points to a value of another type")
		return
	}
	header := sliceHeader{len: ref.Len, cap: ref.Len}
	switch {
	case ref.IsConst():
		header.data = l.constAt(p, ref, o.shape)
	case ref.Leads():
		header.data = unsafe.Add(l.loaded[ref.Block].identity, offset)
	case ref.Block == graph.Empty:
		header.data = o.shape.elem.newValues(0)
	}
	if o.kind == opSlice {
		*(*sliceHeader)(to) = header
	} else {
		*(*unsafe.Pointer)(to) = header.data
	}
}

func (l *loader) decodeInterface(p graph.Place, s *shape, to unsafe.Pointer) {
	box := &l.loaded[l.graph.Ref(p, graph.Interface).Block]
	switch {
	case box.shape == nil:
		s.value(to).SetZero()
	case box.shape.goType.Implements(s.goType):
		s.value(to).Set(box.shape.value(box.start))
	default:
		l.damaged(p, "holds a type that lacks its methods")
	}
}

// fillMap puts the entries of a block in a new map, and so checks their keys. For
// a map that Setup made, that check is all it does.
func (l *loader) fillMap(block int) {
	b := &l.loaded[block]
	m := b.shape.mapAt(&b.identity)
	if b.inPlace {
		m = reflect.MakeMapWithSize(b.shape.mapType, b.count)
	}
	for i := range b.count {
		entry := b.shape.value(b.shape.at(b.start, i))
		if canBeKey(entry.Field(0), 0) {
			m.SetMapIndex(entry.Field(0), entry.Field(1))
		}
		if m.Len() != i+1 {
			l.damaged(graph.Place{Block: block, Offset: i * b.shape.size.image}, "has a key that comes twice, or that no map can have")
			return
		}
	}
}

// canBeKey is reflect's Comparable with a limit on depth, since hashing a forged
// key of a million nested interfaces would overflow the stack.
func canBeKey(v reflect.Value, depth int) bool {
	const deepest = 256
	ok := depth < deepest && v.Type().Comparable()
	switch v.Kind() {
	case reflect.Interface:
		return ok && (v.IsNil() || canBeKey(v.Elem(), depth+1))
	case reflect.Array:
		for i := 0; i < v.Len() && ok; i++ {
			ok = canBeKey(v.Index(i), depth+1)
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && ok; i++ {
			ok = canBeKey(v.Field(i), depth+1)
		}
	}
	return ok
}

// checkRef returns the pointer or slice at a place, and its offset in the memory
// of its block. It is not ok unless values of the right type lie there.
func (l *loader) checkRef(p graph.Place, s *shape) (ref graph.Ref, offset int, ok bool) {
	ref = l.graph.Ref(p, s.image.Kind)
	want := run{s.elem, ref.Len}
	if !ref.Leads() {
		return ref, 0, ref.Block == graph.Nil || ref.IsConst() || ref.Len == 0 || s.elem.size.memory == 0
	}
	found, ok := l.loaded[ref.Block].find(want, ref.Offset, inImage)
	return ref, found.memory, ok
}
