package track

import (
	"bytes"
	"reflect"
	"unsafe"
)

// A sliceHeader is any slice, whatever its elements.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// interfaceWords are any interface. What it holds never changes, so to copy
// these is to copy its value.
type interfaceWords [2]unsafe.Pointer

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// same reports whether two values are alike in all that is tracked, without
// following their references.
func (s *shape) same(a, b unsafe.Pointer) bool {
	for i := range s.ops {
		o := &s.ops[i]
		if o.kind != opEmpty && !o.same(unsafe.Add(a, o.offset.memory), unsafe.Add(b, o.offset.memory)) {
			return false
		}
	}
	return true
}

func (o *op) same(a, b unsafe.Pointer) bool {
	switch o.kind {
	case opBytes:
		return bytes.Equal(bytesAt(a, o.count), bytesAt(b, o.count))
	case opNumber:
		return bytes.Equal(bytesAt(a, o.shape.size.memory), bytesAt(b, o.shape.size.memory))
	case opArray:
		return run{o.shape, o.count}.same(a, b)
	case opString:
		return *(*string)(a) == *(*string)(b)
	case opPrinted:
		return o.shape.codec.same(a, b)
	case opSlice:
		return o.header(a) == o.header(b)
	case opInterface:
		return *(*interfaceWords)(a) == *(*interfaceWords)(b)
	}
	return *(*unsafe.Pointer)(a) == *(*unsafe.Pointer)(b)
}

// header returns a slice as a restore may put it back. One that is append-only
// loses its spare capacity, because that may have been filled since.
func (o *op) header(slice unsafe.Pointer) sliceHeader {
	header := *(*sliceHeader)(slice)
	if o.appendOnly {
		header.cap = header.len
	}
	return header
}

func (r run) same(a, b unsafe.Pointer) bool {
	if r.shape.bulk {
		return bytes.Equal(bytesAt(a, r.size().memory), bytesAt(b, r.size().memory))
	}
	for i := range r.count {
		if !r.shape.same(r.shape.at(a, i), r.shape.at(b, i)) {
			return false
		}
	}
	return true
}

// assign copies all of a value that is tracked, and leaves the rest of dst alone.
// Pointers are copied as pointers, because the collector must see them move.
func (s *shape) assign(dst, src unsafe.Pointer) {
	for i := range s.ops {
		o := &s.ops[i]
		if o.kind == opEmpty {
			continue
		}
		to, from := unsafe.Add(dst, o.offset.memory), unsafe.Add(src, o.offset.memory)
		switch o.kind {
		case opBytes:
			copy(bytesAt(to, o.count), bytesAt(from, o.count))
		case opNumber:
			copy(bytesAt(to, o.shape.size.memory), bytesAt(from, o.shape.size.memory))
		case opArray:
			run{o.shape, o.count}.assign(to, from)
		case opString:
			*(*string)(to) = *(*string)(from)
		case opPrinted:
			o.shape.codec.assign(to, from)
		case opSlice:
			*(*sliceHeader)(to) = o.header(from)
		case opInterface:
			*(*interfaceWords)(to) = *(*interfaceWords)(from)
		default:
			*(*unsafe.Pointer)(to) = *(*unsafe.Pointer)(from)
		}
	}
}

func (r run) assign(dst, src unsafe.Pointer) {
	if r.shape.bulk {
		copy(bytesAt(dst, r.size().memory), bytesAt(src, r.size().memory))
		return
	}
	for i := range r.count {
		r.shape.assign(r.shape.at(dst, i), r.shape.at(src, i))
	}
}

// loadNumber returns the number at an address, widened to 64 bits.
func (s *shape) loadNumber(p unsafe.Pointer) uint64 {
	switch {
	case s.goType.Kind() == reflect.Int:
		return uint64(*(*int)(p))
	case s.size.memory == 1:
		return uint64(*(*uint8)(p))
	case s.size.memory == 2:
		return uint64(*(*uint16)(p))
	case s.size.memory == 4:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}

// storeNumber is the reverse of loadNumber. It reports whether the number fits.
func (s *shape) storeNumber(p unsafe.Pointer, n uint64) bool {
	switch s.size.memory {
	case 1:
		*(*uint8)(p) = uint8(n)
	case 2:
		*(*uint16)(p) = uint16(n)
	case 4:
		*(*uint32)(p) = uint32(n)
	default:
		*(*uint64)(p) = n
	}
	return s.loadNumber(p) == n
}

// An arena hands out typed memory, and the same again after a reset. It has a
// chunk for each shape, by its id.
type arena []chunk

type chunk struct {
	values    reflect.Value
	used, len int

	// allocated counts the bytes of values, and of the smaller ones before it.
	allocated int
}

func (a arena) size() int {
	size := 0
	for i := range a {
		size += a[i].allocated
	}
	return size
}

func (a arena) reset() {
	for i := range a {
		a[i].used = 0
	}
}

// take returns room for a run: its address, and a slice in which it starts at first.
// The room may hold earlier values.
func (a *arena) take(r run) (start unsafe.Pointer, values reflect.Value, first int) {
	if missing := r.shape.id + 1 - len(*a); missing > 0 {
		*a = append(*a, make(arena, missing)...)
	}
	c := &(*a)[r.shape.id]
	// A spare value at the end keeps even the address of an empty run within the chunk.
	if c.used+r.count >= c.len {
		c.len = 2*c.len + r.count + 1
		c.values = reflect.MakeSlice(reflect.SliceOf(r.shape.goType), c.len, c.len)
		c.used = 0
		c.allocated += c.len * r.shape.size.memory
	}
	first = c.used
	c.used += r.count
	return r.shape.at(c.values.UnsafePointer(), first), c.values, first
}

// copyEntries copies the entries of a map into the arena. The run is as long as the map.
func (a *arena) copyEntries(r run, m reflect.Value) unsafe.Pointer {
	start, entries, i := a.take(r)
	var cursor reflect.MapIter
	for cursor.Reset(m); cursor.Next(); i++ {
		entry := entries.Index(i)
		entry.Field(0).SetIterKey(&cursor)
		entry.Field(1).SetIterValue(&cursor)
	}
	return start
}

// mapAt returns the map whose one word lies at an address. The shape is that of its entries.
func (s *shape) mapAt(word *unsafe.Pointer) reflect.Value {
	return reflect.NewAt(s.mapType, unsafe.Pointer(word)).Elem()
}

// refill replaces all that a map holds with a run of entries.
func (r run) refill(m reflect.Value, entries unsafe.Pointer) {
	m.Clear()
	for i := range r.count {
		entry := r.shape.value(r.shape.at(entries, i))
		m.SetMapIndex(entry.Field(0), entry.Field(1))
	}
}

// copyWhole copies a run with all that is left out of it.
func (r run) copyWhole(dst, src unsafe.Pointer) {
	reflect.Copy(reflect.SliceAt(r.shape.goType, dst, r.count), reflect.SliceAt(r.shape.goType, src, r.count))
}
