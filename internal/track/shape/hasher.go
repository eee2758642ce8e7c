package shape

import (
	"encoding/binary"
	"hash/maphash"
	"reflect"
	"unsafe"
)

// A Hasher tells whether a restore would change anything, where comparing
// memory cannot: the entries of maps come in any order, and a load makes new
// copies of values that are equal. It follows no reference.
//
// The zero value compares as [Run.Same] does.
type Hasher struct {
	// Boxed is set for a load. Values in interfaces then count by their contents,
	// empty slices by their capacity, and functions count too.
	Boxed map[reflect.Type]*Shape

	hash    maphash.Hash
	scratch []byte
}

// SameValues reports whether two runs hold the same values, in the same order.
func (h *Hasher) SameValues(r Run, a, b unsafe.Pointer) bool { return h.sum(r, a) == h.sum(r, b) }

// SameEntries reports whether two runs hold the same values, in any order.
func (h *Hasher) SameEntries(r Run, a, b unsafe.Pointer) bool {
	var difference uint64
	for i := range r.Count {
		difference += h.sum(Run{r.Shape, 1}, r.Shape.At(a, i)) - h.sum(Run{r.Shape, 1}, r.Shape.At(b, i))
	}
	return difference == 0
}

func (h *Hasher) sum(r Run, start unsafe.Pointer) uint64 {
	h.hash.Reset()
	h.add(r, start)
	return h.hash.Sum64()
}

func (h *Hasher) add(r Run, start unsafe.Pointer) {
	h.addTracked(r, start)
	if h.Boxed != nil && r.Shape.FunctionsSum != 0 {
		r.EachHintOp(Extent{}, func(o *Op, offset Extent) {
			if o.Kind == OpFunction {
				h.addWords(FunctionID(o.Shape, unsafe.Add(start, offset.Memory)))
			}
		})
	}
}

func (h *Hasher) addTracked(r Run, start unsafe.Pointer) {
	for i := range r.Count {
		for j := range r.Shape.Ops {
			if o := &r.Shape.Ops[j]; o.Kind != OpEmpty {
				h.addOp(o, unsafe.Add(r.Shape.At(start, i), o.Offset.Memory))
			}
		}
	}
}

func (h *Hasher) addOp(o *Op, p unsafe.Pointer) {
	switch o.Kind {
	case OpBytes:
		h.hash.Write(BytesAt(p, o.Count))
	case OpArray:
		h.addTracked(Run{o.Shape, o.Count}, p)
	case OpString:
		h.addWords(uint64(len(*(*string)(p))))
		h.hash.WriteString(*(*string)(p))
	case OpPrinted:
		h.scratch = o.Shape.Codec.Print(h.scratch[:0], p)
		h.addWords(uint64(len(h.scratch)))
		h.hash.Write(h.scratch)
	case OpSlice:
		header := o.Header(p)
		address := uint64(uintptr(header.Data))
		if h.Boxed != nil && header.Len == 0 {
			address = min(address, 1)
		}
		h.addWords(address, uint64(header.Len), uint64(header.Cap))
	case OpInterface:
		h.addInterface(o.Shape, p)
	case OpPointer:
		address := uint64(*(*uintptr)(p))
		if o.Shape.Elem.Size.Memory == 0 {
			address = min(address, 1)
		}
		h.addWords(address)
	default:
		h.hash.Write(BytesAt(p, o.Shape.Size.Memory))
	}
}

func (h *Hasher) addInterface(s *Shape, p unsafe.Pointer) {
	value := s.Value(p).Elem()
	if !value.IsValid() || h.Boxed[value.Type()] == nil {
		h.hash.Write(BytesAt(p, s.Size.Memory))
		return
	}
	held := h.Boxed[value.Type()]
	contents := reflect.New(held.GoType)
	contents.Elem().Set(value)
	h.addWords(uint64(held.ID))
	h.add(Run{held, 1}, contents.UnsafePointer())
}

func (h *Hasher) addWords(words ...uint64) {
	for _, word := range words {
		var b [8]byte
		binary.NativeEndian.PutUint64(b[:], word)
		h.hash.Write(b[:])
	}
}
