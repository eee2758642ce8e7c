// Package layout maps a Go type to its canonical bytes: the layout that a
// 64-bit C compiler gives it, little-endian, with padding as zero. The bytes
// are the same on every platform, whatever Go does in memory. Package sim
// hashes, compares and prints components through them.
package layout

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/laige-go/laige/sim/f32"
	"github.com/laige-go/laige/sim/fpx"
)

// MaxSize is the largest type, in bytes.
const MaxSize = 16 << 20

// A Layout relates the values of a Go type to their canonical bytes.
type Layout struct {
	Type *Type

	// Size and Align describe the canonical bytes of a component, of which
	// there is at least one.
	Size, Align int
	// Stride is the size in Go's memory, which can differ from Size.
	Stride int

	// spans hold the values, and gaps are the padding between them.
	spans, gaps []span

	// inPlace is set if Go keeps every value where the canonical bytes have it.
	inPlace bool
}

// A span is a run of bytes that moves from memory to the canonical form.
type span struct{ from, to, size int }

// layouts holds the *Layout of each reflect.Type seen so far. A sync test sets
// up a new world for every tick, and worlds that share a Type compare quickly.
var layouts sync.Map

// Of returns the layout of t, or says which field is not plain data.
func Of(t reflect.Type) (*Layout, error) {
	if known, ok := layouts.Load(t); ok {
		return known.(*Layout), nil
	}
	root, err := describe(t, t.String())
	if err != nil {
		return nil, err
	}
	l := &Layout{Type: root, Size: max(root.Size, 1), Align: root.Align, Stride: int(t.Size())}
	l.addSpans(t, root, 0, 0)
	l.inPlace = !bigEndian && l.Stride == l.Size
	end := 0
	for _, s := range append(l.spans, span{from: l.Size, to: l.Size}) {
		if s.to > end {
			l.gaps = append(l.gaps, span{from: end, to: end, size: s.to - end})
		}
		end = s.to + s.size
		l.inPlace = l.inPlace && s.from == s.to
	}
	layouts.Store(t, l)
	return l, nil
}

var leafKinds = map[reflect.Kind]Kind{
	reflect.Bool: Bool, reflect.Float32: Float32, reflect.Float64: Float64,
	reflect.Int8: Int8, reflect.Int16: Int16, reflect.Int32: Int32, reflect.Int64: Int64,
	reflect.Uint8: Uint8, reflect.Uint16: Uint16, reflect.Uint32: Uint32, reflect.Uint64: Uint64,
}

// describe returns the canonical type of t. The path names t in an error.
func describe(t reflect.Type, path string) (*Type, error) {
	if kind, ok := leafKinds[t.Kind()]; ok {
		return Leaf(kind), nil
	}
	var described *Type
	var err error
	switch {
	case t.Kind() == reflect.Array:
		elem, notPlain := describe(t.Elem(), path+"[i]")
		if notPlain != nil {
			return nil, notPlain
		}
		described, err = ArrayOf(t.Len(), elem)
	case t.Kind() != reflect.Struct:
		return nil, fmt.Errorf("%s has type %s, %w", path, t, whyNotPlain(t.Kind()))
	// A type that is defined as a Scalar prints as a number too.
	case t.ConvertibleTo(reflect.TypeFor[fpx.Scalar]()):
		return Leaf(Fixed), nil
	case t.ConvertibleTo(reflect.TypeFor[f32.Scalar]()):
		return Leaf(Pinned), nil
	default:
		var parts []Field
		for f := range t.Fields() {
			part, notPlain := describe(f.Type, path+"."+f.Name)
			if notPlain != nil {
				return nil, notPlain
			}
			parts = append(parts, Field{Name: f.Name, Type: part})
		}
		described, err = StructOf(parts)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return described, nil
}

// whyNotPlain ends the sentence that refuses a kind, with what to use instead.
func whyNotPlain(kind reflect.Kind) error {
	switch kind {
	case reflect.Int:
		return errors.New("whose size depends on the platform; use int32 or int64")
	case reflect.Uint, reflect.Uintptr:
		return errors.New("whose size depends on the platform; use uint32 or uint64")
	case reflect.Pointer, reflect.UnsafePointer:
		return errors.New("which a snapshot cannot copy; store the value itself, a sim.Entity or an index")
	case reflect.Slice, reflect.Map:
		return errors.New("which a snapshot would share; use an array and a length, or one entity for each item")
	case reflect.String:
		return errors.New("which is not plain data; use a byte array, or an index into a constant table")
	case reflect.Complex64, reflect.Complex128:
		return errors.New("which has no C layout here; use a struct of two floats")
	}
	return errors.New("which is not plain data; use a sized integer that selects the behaviour")
}

// addSpans adds the spans of a value that lies at offset from in memory and at
// offset to in the canonical bytes.
func (l *Layout) addSpans(goType reflect.Type, t *Type, from, to int) {
	switch {
	case t.Data == 0:
	case t.Kind.IsLeaf(), !bigEndian && t.Data == t.Size && int(goType.Size()) == t.Size:
		// Without padding the bytes are alike on every little-endian target.
		l.addSpan(span{from: from, to: to, size: t.Size})
	case t.Kind == Array:
		for i := range t.Len {
			l.addSpans(goType.Elem(), t.Elem, from+i*int(goType.Elem().Size()), to+i*t.Elem.Size)
		}
	default:
		for i, f := range t.Fields {
			if goField := goType.Field(i); !f.isBlank() {
				l.addSpans(goField.Type, f.Type, from+int(goField.Offset), to+f.Offset)
			}
		}
	}
}

// addSpan merges neighbours, to make fewer moves. On a big-endian CPU each
// number is reversed, so each keeps its own span.
func (l *Layout) addSpan(s span) {
	if len(l.spans) > 0 && !bigEndian {
		if last := &l.spans[len(l.spans)-1]; last.from+last.size == s.from && last.to+last.size == s.to {
			last.size += s.size
			return
		}
	}
	l.spans = append(l.spans, s)
}

// Canonical returns the canonical bytes of the values in memory, or nothing
// for a type without data. Usually those are the very bytes of the memory. If
// not, it encodes them in *scratch, which it reuses.
func (l *Layout) Canonical(memory []byte, scratch *[]byte) []byte {
	if l.Type.Data == 0 {
		return nil
	}
	if l.inPlace && l.hasCleanPadding(memory) {
		return memory
	}
	count := len(memory) / l.Stride
	*scratch = slices.Grow((*scratch)[:0], count*l.Size)[:count*l.Size]
	if count > 0 {
		l.Gather(*scratch, l.Size, memory, Ascending()[:count])
	}
	return *scratch
}

// hasCleanPadding reports whether all padding is zero. It mostly is, but Go may
// copy stray bytes there from a stack.
func (l *Layout) hasCleanPadding(memory []byte) bool {
	var stray uint64
	// A word at a time is faster, but a value's last word may reach past the memory.
	for _, gap := range l.gaps {
		mask, i := uint64(1)<<(8*gap.size)-1, gap.from
		for ; gap.size < 8 && i+8 <= len(memory); i += l.Stride {
			stray |= binary.LittleEndian.Uint64(memory[i:]) & mask
		}
		for ; i < len(memory); i += l.Stride {
			for _, b := range memory[i:][:gap.size] {
				stray |= uint64(b)
			}
		}
	}
	return stray == 0
}

// Decode is the reverse of [Layout.Canonical]: it fills memory with values.
func (l *Layout) Decode(memory, canonical []byte) {
	if l.inPlace {
		copy(memory, canonical)
		return
	}
	for i := range len(canonical) / l.Size {
		for _, s := range l.spans {
			value := memory[i*l.Stride+s.from:][:s.size]
			copy(value, canonical[i*l.Size+s.to:])
			if bigEndian {
				slices.Reverse(value)
			}
		}
	}
}

// Ascending returns the numbers from 0 to 65535, for use as indexes.
var Ascending = sync.OnceValue(func() *[1 << 16]uint16 {
	numbers := new([1 << 16]uint16)
	for i := range numbers {
		numbers[i] = uint16(i)
	}
	return numbers
})
