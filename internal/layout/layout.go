// Package layout maps a Go type to its canonical bytes: the layout that a
// 64-bit C compiler gives it, little-endian, with padding as zero. The bytes
// are the same on every platform, whatever Go does in memory. Package sim
// hashes, compares and prints components through them.
//
// Beyond the standard library, the package may import only x/sys/cpu, and fpx
// and f32 to recognise their scalars. It must not import sim itself.
package layout

import (
	"errors"
	"fmt"
	"reflect"
)

// MaxSize is the largest type, in bytes.
const MaxSize = 16 << 20

// A Layout describes one type.
type Layout struct {
	// Size and Align describe the canonical bytes.
	Size, Align int
	// Stride is the size in Go's memory, which can differ from Size.
	Stride int

	root  *node
	spans []span
	// padded says that the spans leave gaps, which Gather must fill with zeros.
	padded bool
}

// A node is a type and its canonical shape.
type node struct {
	typ         reflect.Type
	size, align int

	// An array has an elem. A struct has fields, with the blank ones left out.
	elem   *node
	fields []field

	// A Scalar of package fpx or f32, or a type defined as one, prints as a number.
	fixed, pinned bool
}

// A field lies at goOffset in its struct's memory, and at offset in the
// struct's canonical bytes.
type field struct {
	*node
	name             string
	goOffset, offset int
}

// A span is a run of bytes that moves from memory to the canonical form.
type span struct{ from, to, size int }

// Of returns the layout of t, or says which field is not plain data.
func Of(t reflect.Type) (*Layout, error) {
	root, err := describe(t, t.String())
	if err != nil {
		return nil, err
	}
	l := &Layout{Size: max(root.size, 1), Align: root.align, Stride: int(t.Size()), root: root}
	l.addSpans(root, 0, 0)
	covered := 0
	for _, s := range l.spans {
		covered += s.size
	}
	l.padded = covered < l.Size
	return l, nil
}

// describe returns the shape of t. The path names t in an error.
func describe(t reflect.Type, path string) (*node, error) {
	if t.Size() > MaxSize {
		return nil, fmt.Errorf("%s is over %d bytes; split it into several components", path, MaxSize)
	}
	switch t.Kind() {
	case reflect.Bool, reflect.Float32, reflect.Float64,
		reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return &node{typ: t, size: int(t.Size()), align: int(t.Size())}, nil
	case reflect.Array:
		elem, err := describe(t.Elem(), path+"[i]")
		if err != nil {
			return nil, err
		}
		// The canonical size can be over the limit when the size in Go is not.
		if t.Len() > MaxSize/max(elem.size, 1) {
			return nil, fmt.Errorf("%s is over %d bytes; split it into several components", path, MaxSize)
		}
		return &node{typ: t, size: elem.size * t.Len(), align: elem.align, elem: elem}, nil
	case reflect.Struct:
		return describeStruct(t, path)
	}
	return nil, fmt.Errorf("%s has type %s, %w", path, t, whyNotPlain(t.Kind()))
}

func describeStruct(t reflect.Type, path string) (*node, error) {
	n := &node{typ: t, align: 1, fixed: t.ConvertibleTo(fixedType), pinned: t.ConvertibleTo(pinnedType)}
	for f := range t.Fields() {
		child, err := describe(f.Type, path+"."+f.Name)
		if err != nil {
			return nil, err
		}
		offset := roundUp(n.size, child.align)
		// Go need not copy blank fields, so they count as padding.
		if f.Name != "_" {
			n.fields = append(n.fields, field{node: child, name: f.Name, goOffset: int(f.Offset), offset: offset})
		}
		n.size = offset + child.size
		n.align = max(n.align, child.align)
	}
	// An empty struct is one byte in C++.
	n.size = max(roundUp(n.size, n.align), 1)
	return n, nil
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

func roundUp(n, align int) int { return (n + align - 1) / align * align }

// addSpans adds the spans of a value that lies at offset from in memory and at
// offset to in the canonical bytes. Neighbours merge, to make fewer moves.
func (l *Layout) addSpans(n *node, from, to int) {
	switch n.typ.Kind() {
	case reflect.Array:
		for i := range n.typ.Len() {
			l.addSpans(n.elem, from+i*int(n.elem.typ.Size()), to+i*n.elem.size)
		}
	case reflect.Struct:
		for _, f := range n.fields {
			l.addSpans(f.node, from+f.goOffset, to+f.offset)
		}
	default:
		// On a big-endian CPU each number is reversed, so each needs its own span.
		if len(l.spans) > 0 && !bigEndian {
			if last := &l.spans[len(l.spans)-1]; last.from+last.size == from && last.to+last.size == to {
				last.size += n.size
				return
			}
		}
		l.spans = append(l.spans, span{from: from, to: to, size: n.size})
	}
}
