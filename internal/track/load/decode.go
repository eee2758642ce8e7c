package load

import (
	"encoding/binary"
	"reflect"
	"unsafe"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track/shape"
)

// decodeBlock fills the memory of a block from the image.
func (l *Loader) decodeBlock(block int) {
	b, first := &l.loaded[block], graph.Place{Block: block}
	if b.Shape.Bulk {
		copy(shape.BytesAt(b.start, b.Size().Memory), l.graph.Bytes(first))
	} else {
		l.decodeRun(first, b.Run, b.start)
	}
	if l.Err == nil {
		l.applyHints(block)
	}
	if b.Shape.MapType != nil && l.Err == nil {
		l.fillMap(block)
	}
}

func (l *Loader) decodeRun(p graph.Place, r shape.Run, start unsafe.Pointer) {
	for i := 0; i < r.Count && l.Err == nil; i++ {
		for j := range r.Shape.Ops {
			if o := &r.Shape.Ops[j]; o.Kind != shape.OpEmpty {
				l.decode(p.Plus(i*r.Shape.Size.Image+o.Offset.Image), o, unsafe.Add(r.Shape.At(start, i), o.Offset.Memory))
			}
		}
	}
}

func (l *Loader) decode(p graph.Place, o *shape.Op, to unsafe.Pointer) {
	from := l.graph.Bytes(p)
	switch o.Kind {
	case shape.OpBytes:
		copy(shape.BytesAt(to, o.Count), from)
	case shape.OpNumber:
		var wide [8]byte
		copy(wide[:], from[:o.Shape.Size.Image])
		if !o.Shape.StoreNumber(to, le.Uint64(wide[:])) {
			l.Fail(fault.Invalid.Errorf("%s does not fit in the 32 bits that its type has on this target; use int64", l.graph.NameAt(p, nil)))
		}
	case shape.OpArray:
		l.decodeRun(p, shape.Run{Shape: o.Shape, Count: o.Count}, to)
	case shape.OpString:
		*(*string)(to) = string(l.graph.Image.TextAt(from))
	case shape.OpPrinted:
		if err := o.Shape.Codec.Parse(to, string(l.graph.Image.TextAt(from))); err != nil {
			l.Fail(fault.Malformed.Errorf("%s %v", l.graph.NameAt(p, nil), err))
		}
	case shape.OpPointer, shape.OpSlice:
		l.decodeRef(p, o, to)
	case shape.OpMap:
		if ref := l.graph.Ref(p, graph.Map); ref.IsConst() {
			*(*unsafe.Pointer)(to) = l.constAt(p, ref, o.Shape)
		} else {
			// Block 0, which stands for nil, has no identity.
			*(*unsafe.Pointer)(to) = l.loaded[ref.Block].identity
		}
	case shape.OpInterface:
		l.decodeInterface(p, o.Shape, to)
	}
}

func (l *Loader) decodeRef(p graph.Place, o *shape.Op, to unsafe.Pointer) {
	ref, offset, ok := l.checkRef(p, o.Shape)
	if !ok {
		l.damaged(p, "points to a value of another type")
		return
	}
	header := shape.SliceHeader{Len: ref.Len, Cap: ref.Len}
	switch {
	case ref.IsConst():
		header.Data = l.constAt(p, ref, o.Shape)
	case ref.Leads():
		header.Data = unsafe.Add(l.loaded[ref.Block].identity, offset)
	case ref.Block == graph.Empty:
		header.Data = o.Shape.Elem.NewValues(0)
	}
	if o.Kind == shape.OpSlice {
		*(*shape.SliceHeader)(to) = header
	} else {
		*(*unsafe.Pointer)(to) = header.Data
	}
}

func (l *Loader) decodeInterface(p graph.Place, s *shape.Shape, to unsafe.Pointer) {
	box := &l.loaded[l.graph.Ref(p, graph.Interface).Block]
	switch {
	case box.Shape == nil:
		s.Value(to).SetZero()
	case box.Shape.GoType.Implements(s.GoType):
		s.Value(to).Set(box.Shape.Value(box.start))
	default:
		l.damaged(p, "holds a type that lacks its methods")
	}
}

// fillMap puts the entries of a block in a new map, and so checks their keys. For
// a map that Setup made, that check is all it does.
func (l *Loader) fillMap(block int) {
	b := &l.loaded[block]
	m := b.Shape.MapAt(&b.identity)
	if b.inPlace {
		m = reflect.MakeMapWithSize(b.Shape.MapType, b.Count)
	}
	for i := range b.Count {
		entry := b.Shape.Value(b.Shape.At(b.start, i))
		if canBeKey(entry.Field(0), 0) {
			m.SetMapIndex(entry.Field(0), entry.Field(1))
		}
		if m.Len() != i+1 {
			l.damaged(graph.Place{Block: block, Offset: i * b.Shape.Size.Image}, "has a key that comes twice, or that no map can have")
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
func (l *Loader) checkRef(p graph.Place, s *shape.Shape) (ref graph.Ref, offset int, ok bool) {
	ref = l.graph.Ref(p, s.Image.Kind)
	want := shape.Run{Shape: s.Elem, Count: ref.Len}
	if !ref.Leads() {
		return ref, 0, ref.Block == graph.Nil || ref.IsConst() || ref.Len == 0 || s.Elem.Size.Memory == 0
	}
	found, ok := l.loaded[ref.Block].Find(want, ref.Offset, shape.InImage)
	return ref, found.Memory, ok
}

var le = binary.LittleEndian
