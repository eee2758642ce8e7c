package layout

import (
	"fmt"
	"strings"

	"github.com/laige-go/laige/internal/state/fields"
)

// A Kind is a sort of plain data. Saves store these numbers, so they never change.
type Kind uint8

// The kinds.
const (
	Bool Kind = iota + 1
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Fixed  // a Scalar of package fpx
	Pinned // a Scalar of package f32
	Array
	Struct
)

var kinds = [...]struct {
	name  string
	size  int
	value fields.Kind
}{
	Bool: {"bool", 1, fields.Bool},
	Int8: {"int8", 1, fields.Int}, Int16: {"int16", 2, fields.Int}, Int32: {"int32", 4, fields.Int}, Int64: {"int64", 8, fields.Int},
	Uint8: {"uint8", 1, fields.Uint}, Uint16: {"uint16", 2, fields.Uint}, Uint32: {"uint32", 4, fields.Uint}, Uint64: {"uint64", 8, fields.Uint},
	Float32: {"float32", 4, fields.Float32}, Float64: {"float64", 8, fields.Float64},
	Fixed: {"fpx.Scalar", 4, fields.Fixed}, Pinned: {"f32.Scalar", 4, fields.Pinned},
}

// IsLeaf reports whether a value of the kind is one number or truth value.
func (k Kind) IsLeaf() bool { return Bool <= k && k <= Pinned }

// Size returns the bytes that a leaf of the kind takes.
func (k Kind) Size() int { return kinds[k].size }

// A Type describes canonical bytes. It owes nothing to package reflect, so a
// save can carry one, and be read without its game.
type Type struct {
	Kind        Kind
	Size, Align int

	// An array has Len values of Elem.
	Len  int
	Elem *Type

	// Fields lists a struct's fields, the blank ones included.
	Fields []Field

	// Data is how many of the bytes hold values. The rest are padding.
	Data int

	// hasBool is set if some bytes may only be 0 or 1.
	hasBool bool
}

// A Field is a part of a struct.
type Field struct {
	Name   string
	Type   *Type
	Offset int
}

// Go need not copy blank fields, so they count as padding.
func (f Field) isBlank() bool { return f.Name == "_" }

// ErrTooLarge reports a type of more than [MaxSize] bytes.
var ErrTooLarge = fmt.Errorf("is over %d bytes; split it into several components", MaxSize)

// Leaf returns the type of a kind for which [Kind.IsLeaf] holds.
func Leaf(k Kind) *Type {
	size := kinds[k].size
	return &Type{Kind: k, Size: size, Align: size, Data: size, hasBool: k == Bool}
}

// ArrayOf returns the type of n values of elem.
func ArrayOf(n int, elem *Type) (*Type, error) {
	if n > MaxSize/max(elem.Size, 1) {
		return nil, ErrTooLarge
	}
	return &Type{Kind: Array, Size: n * elem.Size, Align: elem.Align, Len: n, Elem: elem, Data: n * elem.Data, hasBool: elem.hasBool}, nil
}

// StructOf returns the type with these fields, and sets their offsets.
func StructOf(fields []Field) (*Type, error) {
	t := &Type{Kind: Struct, Align: 1, Fields: fields}
	for i, f := range fields {
		fields[i].Offset = roundUp(t.Size, f.Type.Align)
		t.Size = fields[i].Offset + f.Type.Size
		if t.Size > MaxSize {
			return nil, ErrTooLarge
		}
		t.Align = max(t.Align, f.Type.Align)
		if !f.isBlank() {
			t.Data += f.Type.Data
			t.hasBool = t.hasBool || f.Type.hasBool
		}
	}
	// An empty struct is one byte in C++.
	t.Size = max(roundUp(t.Size, t.Align), 1)
	return t, nil
}

func roundUp(n, align int) int { return (n + align - 1) / align * align }

// Equal reports whether two types have the same fields in the same places.
func (t *Type) Equal(u *Type) bool {
	if t == u {
		return true
	}
	if t.Kind != u.Kind || t.Len != u.Len || len(t.Fields) != len(u.Fields) {
		return false
	}
	for i, f := range t.Fields {
		if f.Name != u.Fields[i].Name || !f.Type.Equal(u.Fields[i].Type) {
			return false
		}
	}
	return t.Kind != Array || t.Elem.Equal(u.Elem)
}

// String returns the type as Go would spell it.
func (t *Type) String() string {
	switch t.Kind {
	case Array:
		return fmt.Sprintf("[%d]%v", t.Len, t.Elem)
	case Struct:
		parts := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			parts[i] = f.Name + " " + f.Type.String()
		}
		return "struct{" + strings.Join(parts, "; ") + "}"
	}
	return kinds[t.Kind].name
}

// Valid reports whether b could be the canonical bytes of a value: its padding
// is zero, and each bool is 0 or 1.
func (t *Type) Valid(b []byte) bool {
	switch {
	case t.Data == t.Size && !t.hasBool:
		return true
	case t.Data == 0:
		return IsZero(b[:t.Size])
	case t.Kind == Bool:
		return b[0] <= 1
	case t.Kind == Array:
		for i := range t.Len {
			if !t.Elem.Valid(b[i*t.Elem.Size:]) {
				return false
			}
		}
		return true
	}
	end := 0
	for _, f := range t.Fields {
		if f.isBlank() {
			continue
		}
		if !IsZero(b[end:f.Offset]) || !f.Type.Valid(b[f.Offset:]) {
			return false
		}
		end = f.Offset + f.Type.Size
	}
	return IsZero(b[end:t.Size])
}

// IsZero reports whether all of b is zeros.
func IsZero(b []byte) bool {
	for _, c := range b {
		if c != 0 {
			return false
		}
	}
	return true
}
