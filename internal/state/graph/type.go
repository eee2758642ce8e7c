package graph

import (
	"errors"
	"fmt"
	"sort"

	"github.com/laige-go/laige/internal/base/packed"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/state/layout"
)

// A Kind is a sort of type. Images store these numbers, so they never change.
type Kind uint8

// The kinds.
const (
	Number  Kind = iota + 1 // a number or a bool
	String                  // an offset in the image's text, and a length
	Printed                 // a string that stands for a value, such as a time
	Array
	Struct
	Pointer
	Slice
	Map
	Interface
)

// IsRef reports whether a value of the kind is a [Ref].
func (k Kind) IsRef() bool { return k >= Pointer }

// slotSizes has the sizes of the kinds whose values are stored elsewhere.
var slotSizes = [...]int{String: 8, Printed: 8, Pointer: 8, Slice: 12, Map: 4, Interface: 4}

// A Type describes the bytes of a value in an image. They have no padding, but
// a struct without fields is one zero byte, so that every value has a place.
type Type struct {
	Kind Kind
	Name string

	// Number is the sort of a number.
	Number layout.Kind

	// Len is the length of an array, which is not 0.
	Len int

	// Elem is what an array or a slice holds, or what a pointer leads to. For a
	// map it is a struct of a key and a value.
	Elem *Type

	Fields []Field

	// [Type.Measure] sets the rest.
	Size  int
	Depth int

	// hasRefs is set if a value holds a reference, and hasText if it holds a
	// string. hasRules is set if not all bytes would make a value.
	hasRefs, hasText, hasRules bool

	// owner is the short name of a named struct. isPart is set if its values are
	// better known by the field that holds them.
	owner  string
	isPart bool

	steps
}

// A Field is a part of a struct.
type Field struct {
	Name   string
	Type   *Type
	Offset int
}

// Limits on what an image may claim.
const (
	// MaxName is the most bytes in the name of a type or a field.
	MaxName = 256

	maxDepth = 64
	maxParts = 1 << 16
)

// Measure works out the type's size and the offsets of its fields, and does the same for
// the types that it holds by value.
func (t *Type) Measure() error { return t.measure(0) }

var errTooDeep = fmt.Errorf("is nested over %d levels deep", maxDepth)

func (t *Type) measure(level int) error {
	if t.Size > 0 {
		return nil
	}
	if level > maxDepth {
		return errTooDeep
	}
	var size int64
	switch t.Kind {
	case Number:
		size = int64(t.Number.Size())
		t.hasRules = t.Number == layout.Bool
	case Array:
		if err := t.include(t.Elem, level); err != nil {
			return err
		}
		size = int64(t.Len) * int64(t.Elem.Size)
	case Struct:
		for i, f := range t.Fields {
			if err := t.include(f.Type, level); err != nil {
				return err
			}
			t.Fields[i].Offset = int(size)
			size += int64(f.Type.Size)
		}
		t.hasRules = t.hasRules || size == 0
		size = max(size, 1)
	default:
		size = int64(slotSizes[t.Kind])
		t.hasRefs, t.hasText, t.hasRules = t.Kind.IsRef(), !t.Kind.IsRef(), true
	}
	if size > MaxBytes {
		return fmt.Errorf("is over %d bytes", MaxBytes)
	}
	t.Size = int(size)
	return nil
}

// include measures a part of t, and gives t its traits.
func (t *Type) include(part *Type, level int) error {
	if err := part.measure(level + 1); err != nil {
		return err
	}
	t.Depth = max(t.Depth, part.Depth+1)
	t.hasRefs = t.hasRefs || part.hasRefs
	t.hasText = t.hasText || part.hasText
	t.hasRules = t.hasRules || part.hasRules
	if t.Depth > maxDepth {
		return errTooDeep
	}
	return nil
}

// isFlat reports whether a value's bytes are all there is to it.
func (t *Type) isFlat() bool { return !t.hasRefs && !t.hasText }

// isComposite reports whether a value has parts that lie within it.
func (t *Type) isComposite() bool { return t.Kind == Array || len(t.Fields) > 0 }

// key and value return the two fields of a map's entry.
func (t *Type) key() Field   { return t.Fields[0] }
func (t *Type) value() Field { return t.Fields[1] }

// fieldAt returns the field of a struct in which an offset lies.
func (t *Type) fieldAt(offset int) Field {
	next := sort.Search(len(t.Fields), func(i int) bool { return t.Fields[i].Offset > offset })
	return t.Fields[next-1]
}

// A leaf is a value that is not composite.
type leaf struct {
	Place
	*Type
}

// leaves yields the leaves of the value at a place, and reports whether yield
// wanted them all. It passes over the parts whose type is not wanted.
func (t *Type) leaves(p Place, wanted func(*Type) bool, yield func(leaf) bool) bool {
	switch {
	case !wanted(t):
		return true
	case !t.isComposite():
		return yield(leaf{p, t})
	}
	for i := range t.Len {
		if !t.Elem.leaves(p.Plus(i*t.Elem.Size), wanted, yield) {
			return false
		}
	}
	for _, f := range t.Fields {
		if !f.Type.leaves(p.Plus(f.Offset), wanted, yield) {
			return false
		}
	}
	return true
}

func anyType(*Type) bool { return true }

// AppendTypes appends the Types part of an image for the given types and all
// that they lead to. It returns the index that each has there.
func AppendTypes(b []byte, first []*Type) ([]byte, map[*Type]int) {
	var list []*Type
	indexes := map[*Type]int{}
	index := func(t *Type) int {
		if _, ok := indexes[t]; !ok {
			indexes[t] = len(list)
			list = append(list, t)
		}
		return indexes[t]
	}
	number := func(n int) { b = packed.AppendInt(b, n) }
	word := func(s string) {
		number(len(s))
		b = append(b, s...)
	}
	// Each type brings all that it leads to before the next comes, so one that
	// turns up in an interface changes the index of no earlier one.
	written := 0
	for _, t := range first {
		index(t)
		for ; written < len(list); written++ {
			t := list[written]
			number(int(t.Kind))
			word(t.Name)
			switch t.Kind {
			case Number:
				number(int(t.Number))
			case Array:
				number(t.Len)
			case Struct:
				number(len(t.Fields))
			}
			if t.Elem != nil {
				number(index(t.Elem))
			}
			for _, f := range t.Fields {
				word(f.Name)
				number(index(f.Type))
			}
		}
	}
	return b, indexes
}

// A typeParser reads the Types part of an image. Its first error sticks.
type typeParser struct {
	in  packed.Cursor
	err error

	// types has room for every type that has been mentioned, read or not.
	types []*Type
	parts int
}

func parseTypes(b []byte) ([]*Type, error) {
	p := typeParser{in: packed.Cursor{Rest: b}}
	for i := 0; p.err == nil && (len(p.in.Rest) > 0 || i < max(len(p.types), 1)); i++ {
		p.read(p.typeAt(i))
	}
	if p.err != nil {
		return nil, p.err
	}
	for _, t := range p.types {
		if err := t.Measure(); err != nil {
			return nil, fmt.Errorf("the type %s %w", t.Name, err)
		}
		t.findOwner()
		t.findSteps()
		if t.Kind == Map && len(t.Elem.Fields) != 2 {
			return nil, fmt.Errorf("the entries of %s are not a key and a value", t.Name)
		}
	}
	return p.types, nil
}

func (p *typeParser) typeAt(index int) *Type {
	for len(p.types) <= index {
		p.types = append(p.types, new(Type))
	}
	return p.types[index]
}

func (p *typeParser) read(t *Type) {
	t.Kind = Kind(p.number(int(Number), int(Interface)))
	t.Name = p.word()
	switch t.Kind {
	case Number:
		t.Number = layout.Kind(p.number(int(layout.Bool), int(layout.Pinned)))
	case Array:
		t.Len = p.number(1, MaxBytes)
		t.Elem = p.typeAt(p.number(0, maxParts))
	case Pointer, Slice, Map:
		t.Elem = p.typeAt(p.number(0, maxParts))
	case Struct:
		for count := p.number(0, maxParts); count > 0 && p.err == nil; count-- {
			t.Fields = append(t.Fields, Field{Name: p.word(), Type: p.typeAt(p.number(0, maxParts))})
		}
	}
}

func (p *typeParser) number(least, most int) int {
	n := p.in.Int(most)
	if p.err == nil && (p.in.Failed() || n < least) {
		p.err = errors.New("the list of types is cut short, or has a number out of range")
	}
	return max(n, least)
}

// word refuses what could break the line of a report, or control a terminal.
func (p *typeParser) word() string {
	length := p.number(1, MaxName)
	word := string(p.in.Bytes(min(length, len(p.in.Rest))))
	p.parts++
	switch {
	case p.err != nil:
	case p.parts > maxParts:
		p.err = fmt.Errorf("there are over %d types and fields", maxParts)
	case !text.IsWord(word):
		p.err = fmt.Errorf("the name %s is not one printable word", text.Quote(word))
	}
	return word
}
