package track

import (
	"encoding/binary"
	"hash/maphash"
	"reflect"
	"unsafe"
)

// A hasher tells whether a restore would change anything, where comparing
// memory cannot: the entries of maps come in any order, and a load makes new
// copies of values that are equal. It follows no reference.
//
// The zero value compares as [shape.same] does.
type hasher struct {
	// boxed is set for a load. Values in interfaces then count by their contents,
	// empty slices by their capacity, and functions count too.
	boxed map[reflect.Type]*shape

	hash    maphash.Hash
	scratch []byte
}

// sameValues reports whether two runs hold the same values, in the same order.
func (h *hasher) sameValues(r run, a, b unsafe.Pointer) bool { return h.sum(r, a) == h.sum(r, b) }

// sameEntries reports whether two runs hold the same values, in any order.
func (h *hasher) sameEntries(r run, a, b unsafe.Pointer) bool {
	var difference uint64
	for i := range r.count {
		difference += h.sum(run{r.shape, 1}, r.shape.at(a, i)) - h.sum(run{r.shape, 1}, r.shape.at(b, i))
	}
	return difference == 0
}

func (h *hasher) sum(r run, start unsafe.Pointer) uint64 {
	h.hash.Reset()
	h.add(r, start)
	return h.hash.Sum64()
}

func (h *hasher) add(r run, start unsafe.Pointer) {
	h.addTracked(r, start)
	if h.boxed != nil && r.shape.functionsSum != 0 {
		r.eachHintOp(extent{}, func(o *op, offset extent) {
			if o.kind == opFunction {
				h.addWords(functionID(o.shape, unsafe.Add(start, offset.memory)))
			}
		})
	}
}

func (h *hasher) addTracked(r run, start unsafe.Pointer) {
	for i := range r.count {
		for j := range r.shape.ops {
			if o := &r.shape.ops[j]; o.kind != opEmpty {
				h.addOp(o, unsafe.Add(r.shape.at(start, i), o.offset.memory))
			}
		}
	}
}

func (h *hasher) addOp(o *op, p unsafe.Pointer) {
	switch o.kind {
	case opBytes:
		h.hash.Write(bytesAt(p, o.count))
	case opArray:
		h.addTracked(run{o.shape, o.count}, p)
	case opString:
		h.addWords(uint64(len(*(*string)(p))))
		h.hash.WriteString(*(*string)(p))
	case opPrinted:
		h.scratch = o.shape.codec.print(h.scratch[:0], p)
		h.addWords(uint64(len(h.scratch)))
		h.hash.Write(h.scratch)
	case opSlice:
		header := o.header(p)
		address := uint64(uintptr(header.data))
		if h.boxed != nil && header.len == 0 {
			address = min(address, 1)
		}
		h.addWords(address, uint64(header.len), uint64(header.cap))
	case opInterface:
		h.addInterface(o.shape, p)
	case opPointer:
		address := uint64(*(*uintptr)(p))
		if o.shape.elem.size.memory == 0 {
			address = min(address, 1)
		}
		h.addWords(address)
	default:
		h.hash.Write(bytesAt(p, o.shape.size.memory))
	}
}

func (h *hasher) addInterface(s *shape, p unsafe.Pointer) {
	value := s.value(p).Elem()
	if !value.IsValid() || h.boxed[value.Type()] == nil {
		h.hash.Write(bytesAt(p, s.size.memory))
		return
	}
	held := h.boxed[value.Type()]
	contents := reflect.New(held.goType)
	contents.Elem().Set(value)
	h.addWords(uint64(held.id))
	h.add(run{held, 1}, contents.UnsafePointer())
}

func (h *hasher) addWords(words ...uint64) {
	for _, word := range words {
		var b [8]byte
		binary.NativeEndian.PutUint64(b[:], word)
		h.hash.Write(b[:])
	}
}
