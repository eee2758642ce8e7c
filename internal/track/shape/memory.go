package shape

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"unsafe"
)

// A SliceHeader is any slice, whatever its elements.
type SliceHeader struct {
	Data     unsafe.Pointer
	Len, Cap int
}

// InterfaceWords are any interface. What it holds never changes, so to copy
// these is to copy its value.
type InterfaceWords [2]unsafe.Pointer

func BytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// same reports whether two values are alike in all that is tracked, without
// following their references.
func (s *Shape) same(a, b unsafe.Pointer) bool {
	for i := range s.Ops {
		o := &s.Ops[i]
		if o.Kind != OpEmpty && !o.same(unsafe.Add(a, o.Offset.Memory), unsafe.Add(b, o.Offset.Memory)) {
			return false
		}
	}
	return true
}

func (o *Op) same(a, b unsafe.Pointer) bool {
	switch o.Kind {
	case OpBytes:
		return bytes.Equal(BytesAt(a, o.Count), BytesAt(b, o.Count))
	case OpNumber:
		return bytes.Equal(BytesAt(a, o.Shape.Size.Memory), BytesAt(b, o.Shape.Size.Memory))
	case OpArray:
		return Run{o.Shape, o.Count}.Same(a, b)
	case OpString:
		return *(*string)(a) == *(*string)(b)
	case OpPrinted:
		return o.Shape.Codec.Same(a, b)
	case OpSlice:
		return o.Header(a) == o.Header(b)
	case OpInterface:
		return *(*InterfaceWords)(a) == *(*InterfaceWords)(b)
	}
	return *(*unsafe.Pointer)(a) == *(*unsafe.Pointer)(b)
}

// Header returns a slice as a restore may put it back. One that is append-only
// loses its spare capacity, because that may have been filled since.
func (o *Op) Header(slice unsafe.Pointer) SliceHeader {
	header := *(*SliceHeader)(slice)
	if o.AppendOnly {
		header.Cap = header.Len
	}
	return header
}

func (r Run) Same(a, b unsafe.Pointer) bool {
	if r.Shape.Bulk {
		return bytes.Equal(BytesAt(a, r.Size().Memory), BytesAt(b, r.Size().Memory))
	}
	for i := range r.Count {
		if !r.Shape.same(r.Shape.At(a, i), r.Shape.At(b, i)) {
			return false
		}
	}
	return true
}

// assign copies all of a value that is tracked, and leaves the rest of dst alone.
// Pointers are copied as pointers, because the collector must see them move.
func (s *Shape) assign(dst, src unsafe.Pointer) {
	for i := range s.Ops {
		o := &s.Ops[i]
		if o.Kind == OpEmpty {
			continue
		}
		to, from := unsafe.Add(dst, o.Offset.Memory), unsafe.Add(src, o.Offset.Memory)
		switch o.Kind {
		case OpBytes:
			copy(BytesAt(to, o.Count), BytesAt(from, o.Count))
		case OpNumber:
			copy(BytesAt(to, o.Shape.Size.Memory), BytesAt(from, o.Shape.Size.Memory))
		case OpArray:
			Run{o.Shape, o.Count}.Assign(to, from)
		case OpString:
			*(*string)(to) = *(*string)(from)
		case OpPrinted:
			o.Shape.Codec.Assign(to, from)
		case OpSlice:
			*(*SliceHeader)(to) = o.Header(from)
		case OpInterface:
			*(*InterfaceWords)(to) = *(*InterfaceWords)(from)
		default:
			*(*unsafe.Pointer)(to) = *(*unsafe.Pointer)(from)
		}
	}
}

func (r Run) Assign(dst, src unsafe.Pointer) {
	if r.Shape.Bulk {
		copy(BytesAt(dst, r.Size().Memory), BytesAt(src, r.Size().Memory))
		return
	}
	for i := range r.Count {
		r.Shape.assign(r.Shape.At(dst, i), r.Shape.At(src, i))
	}
}

// LoadNumber returns the number at an address, widened to 64 bits.
func (s *Shape) LoadNumber(p unsafe.Pointer) uint64 {
	switch {
	case s.GoType.Kind() == reflect.Int:
		return uint64(*(*int)(p))
	case s.Size.Memory == 1:
		return uint64(*(*uint8)(p))
	case s.Size.Memory == 2:
		return uint64(*(*uint16)(p))
	case s.Size.Memory == 4:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}

// StoreNumber is the reverse of LoadNumber. It reports whether the number fits.
func (s *Shape) StoreNumber(p unsafe.Pointer, n uint64) bool {
	switch s.Size.Memory {
	case 1:
		*(*uint8)(p) = uint8(n)
	case 2:
		*(*uint16)(p) = uint16(n)
	case 4:
		*(*uint32)(p) = uint32(n)
	default:
		*(*uint64)(p) = n
	}
	return s.LoadNumber(p) == n
}

// An Arena hands out typed memory, and the same again after a reset. It has a
// chunk for each shape, by its id.
type Arena []chunk

type chunk struct {
	values    reflect.Value
	used, len int

	// allocated counts the bytes of values, and of the smaller ones before it.
	allocated int
}

func (a Arena) Size() int {
	size := 0
	for i := range a {
		size += a[i].allocated
	}
	return size
}

func (a Arena) Reset() {
	for i := range a {
		a[i].used = 0
	}
}

// Take returns room for a run: its address, and a slice in which it starts at first.
// The room may hold earlier values.
func (a *Arena) Take(r Run) (start unsafe.Pointer, values reflect.Value, first int) {
	if missing := r.Shape.ID + 1 - len(*a); missing > 0 {
		*a = append(*a, make(Arena, missing)...)
	}
	c := &(*a)[r.Shape.ID]
	// A spare value at the end keeps even the address of an empty run within the chunk.
	if c.used+r.Count >= c.len {
		c.len = 2*c.len + r.Count + 1
		c.values = reflect.MakeSlice(reflect.SliceOf(r.Shape.GoType), c.len, c.len)
		c.used = 0
		c.allocated += c.len * r.Shape.Size.Memory
	}
	first = c.used
	c.used += r.Count
	return r.Shape.At(c.values.UnsafePointer(), first), c.values, first
}

// Borrow is Take for one value, whose room is free again when the arena is next used.
func (a *Arena) Borrow(s *Shape) (start unsafe.Pointer, values reflect.Value, index int) {
	start, values, index = a.Take(Run{s, 1})
	(*a)[s.ID].used = index
	return start, values, index
}

// CopyEntries copies the entries of a map into the arena. The run is as long as the map.
func (a *Arena) CopyEntries(r Run, m reflect.Value) unsafe.Pointer {
	start, entries, first := a.Take(r)
	CopyEntries(entries, first, m)
	return start
}

// CopyEntries copies the entries of a map into a slice, from an index on.
func CopyEntries(entries reflect.Value, i int, m reflect.Value) {
	var cursor reflect.MapIter
	for cursor.Reset(m); cursor.Next(); i++ {
		entry := entries.Index(i)
		entry.Field(0).SetIterKey(&cursor)
		entry.Field(1).SetIterValue(&cursor)
	}
}

// MapLen returns the length of a map of any type, given its one word. It is much faster than reflection.
func MapLen(word unsafe.Pointer) int { return len(*(*map[int]int)(unsafe.Pointer(&word))) }

// LiesInInterface reports whether the second word of an interface is the value of a type, and not its address.
func LiesInInterface(t reflect.Type) bool {
	zero := reflect.Zero(t).Interface()
	return (*InterfaceWords)(unsafe.Pointer(&zero))[1] == nil
}

// MapAt returns the map whose one word lies at an address. The shape describes its entries.
func (s *Shape) MapAt(word *unsafe.Pointer) reflect.Value {
	return reflect.NewAt(s.MapType, unsafe.Pointer(word)).Elem()
}

// Refill replaces all that a map holds with a run of entries.
func (r Run) Refill(m reflect.Value, entries unsafe.Pointer) {
	m.Clear()
	for i := range r.Count {
		entry := r.Shape.Value(r.Shape.At(entries, i))
		m.SetMapIndex(entry.Field(0), entry.Field(1))
	}
}

// CopyWhole copies a run with all that is left out of it.
func (r Run) CopyWhole(dst, src unsafe.Pointer) {
	reflect.Copy(reflect.SliceAt(r.Shape.GoType, dst, r.Count), reflect.SliceAt(r.Shape.GoType, src, r.Count))
}

var le = binary.LittleEndian

func (s *Shape) WriteNumber(to []byte, from unsafe.Pointer) {
	var wide [8]byte
	le.PutUint64(wide[:], s.LoadNumber(from))
	copy(to, wide[:s.Size.Image])
}

// NewValues returns the address of count new values. It is never nil.
func (s *Shape) NewValues(count int) unsafe.Pointer {
	if count == 1 {
		return reflect.New(s.GoType).UnsafePointer()
	}
	return reflect.MakeSlice(reflect.SliceOf(s.GoType), count, count).UnsafePointer()
}
