// Package shape knows how the values of a Go type lie in memory and in an image.
//
// A [Planner] compiles a [Shape] for each type once, under the game's rules (plan.go, rules.go).
// A shape is a flat list of operations, so comparing, copying or hashing a [Run] of
// values is one loop (memory.go, hasher.go). A few types of the standard library are
// kept as text, because their private fields are no state (codec.go).
package shape

import (
	"reflect"
	"slices"
	"sort"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
)

// A Shape is the plan for one Go type: how its values lie in memory and in an
// image. It never changes once its planner has handed it out.
type Shape struct {
	Image  *graph.Type
	GoType reflect.Type

	// ID counts the shapes of one planner, so that tables of them can be slices.
	ID   int
	Size Extent

	// Elem is what an array or a slice holds, what a pointer leads to, or a map's entry.
	Elem *Shape

	// Fields lists a struct's fields that are not left out.
	Fields []Field

	// MapType is set for the entry of a map.
	MapType reflect.Type

	Codec *Codec

	// Ops cover all of a value that is tracked, and RefOps only its references.
	// LinkOps cover its references and its text.
	Ops, RefOps, LinkOps []Op

	// Words cover all the tracked memory of a small value that is not Bulk. They are nil for any other.
	Words []Word
	// HintOps cover what an image does not describe in full: slices, which have
	// a capacity, functions, and times.
	HintOps []Op

	// Bulk is set if memory and the image have the same bytes.
	Bulk bool

	// Partial is set if some of a value's memory is left out.
	Partial bool

	// FunctionsSum stands for the names and types of a value's functions. An image
	// leaves those out, so it does not show whether two builds have the same.
	FunctionsSum uint64

	// Rules are those that apply to this very type, or to one of its own fields.
	Rules []Rule

	// Skipped is set if a rule leaves out the type, and SkippedFields counts the
	// fields that rules and tags leave out.
	Skipped       bool
	SkippedFields int

	// SkippedCallbacks names the fields that rules leave out, and that hold functions.
	SkippedCallbacks []string

	// HasConst is set if a value holds a field with a ConstRule.
	HasConst bool

	// Refusal says why values of the type cannot be tracked, if they cannot.
	Refusal string
}

// An Extent is a size or an offset, as it is on both sides of a plan.
type Extent struct{ Memory, Image int }

func (e Extent) Plus(f Extent) Extent { return Extent{e.Memory + f.Memory, e.Image + f.Image} }
func (e Extent) Times(n int) Extent   { return Extent{e.Memory * n, e.Image * n} }

// A side picks one of the numbers of an extent.
type side func(Extent) int

func InMemory(e Extent) int { return e.Memory }
func InImage(e Extent) int  { return e.Image }

type Field struct {
	Name   string
	Offset Extent
	Shape  *Shape

	// FollowsTracked is set if only padding lies between the field and the one before it.
	FollowsTracked bool
	// ConstRule freezes what the field leads to. It is zero for most fields.
	ConstRule Rule
}

// An Op handles one stretch of a value. Nested structs have none of their own,
// so running a plan is one loop.
type Op struct {
	Kind   opKind
	Offset Extent

	// AppendOnly is set for the slice of a strings.Builder. The strings that it
	// has handed out share its bytes, so those must never be written again.
	AppendOnly bool

	// Count is the bytes of OpBytes, or the elements of OpArray.
	Count int

	// Shape describes the stretch, or for OpArray one element.
	Shape *Shape
}

// MemorySize returns the bytes of memory that the op covers.
func (o *Op) MemorySize() int {
	switch o.Kind {
	case OpBytes:
		return o.Count
	case OpEmpty:
		return 0
	case OpArray:
		return o.Count * o.Shape.Size.Memory
	}
	return o.Shape.Size.Memory
}

type opKind uint8

const (
	OpBytes  opKind = iota // numbers that lie in memory as they do in an image
	OpNumber               // a number of another width or byte order
	OpEmpty                // a struct without fields, which is one byte in an image
	OpArray
	OpString
	OpPrinted
	OpPointer
	OpSlice
	OpMap
	OpInterface
	OpFunction // a function, or a slice, map or pointer that leads to nothing else
)

// addOps appends the ops of a part that lies at an offset, and joins neighbours
// that can be copied at once.
func (s *Shape) addOps(offset Extent, ops ...Op) {
	for _, o := range ops {
		o.Offset = o.Offset.Plus(offset)
		if o.Kind == OpBytes && len(s.Ops) > 0 {
			last := &s.Ops[len(s.Ops)-1]
			if last.Kind == OpBytes && last.Offset.Plus(Extent{last.Count, last.Count}) == o.Offset {
				last.Count += o.Count
				continue
			}
		}
		s.Ops = append(s.Ops, o)
		if o.Kind >= OpPointer || (o.Kind == OpArray && len(o.Shape.RefOps) > 0) {
			s.RefOps = append(s.RefOps, o)
		}
		if o.Kind >= OpString || (o.Kind == OpArray && len(o.Shape.LinkOps) > 0) {
			s.LinkOps = append(s.LinkOps, o)
		}
	}
	s.Bulk = len(s.Ops) == 1 && s.Ops[0].Kind == OpBytes && s.Ops[0].Count == s.Size.Memory && s.Size.Memory == s.Size.Image
}

// addHintOps appends the hint ops of a part that lies at an offset.
func (s *Shape) addHintOps(offset Extent, ops ...Op) {
	for _, o := range ops {
		o.Offset = o.Offset.Plus(offset)
		s.HintOps = append(s.HintOps, o)
	}
}

// EachHintOp visits the hint ops of a run in order, with the offset of each in that run.
func (r Run) EachHintOp(start Extent, visit func(o *Op, offset Extent)) {
	for i := 0; i < r.Count && len(r.Shape.HintOps) > 0; i++ {
		value := start.Plus(r.Shape.Size.Times(i))
		for j := range r.Shape.HintOps {
			o := &r.Shape.HintOps[j]
			if o.Kind == OpArray {
				Run{o.Shape, o.Count}.EachHintOp(value.Plus(o.Offset), visit)
			} else {
				visit(o, value.Plus(o.Offset))
			}
		}
	}
}

// EachRef visits the references of a run, with the offset of each in memory.
func (r Run) EachRef(start int, visit func(o *Op, offset int)) {
	for i := 0; i < r.Count && len(r.Shape.RefOps) > 0; i++ {
		for j := range r.Shape.RefOps {
			o := &r.Shape.RefOps[j]
			if offset := start + i*r.Shape.Size.Memory + o.Offset.Memory; o.Kind == OpArray {
				Run{o.Shape, o.Count}.EachRef(offset, visit)
			} else {
				visit(o, offset)
			}
		}
	}
}

// At returns the address of one of the values that start at first.
func (s *Shape) At(first unsafe.Pointer, index int) unsafe.Pointer {
	return unsafe.Add(first, index*s.Size.Memory)
}

// Value returns the value at an address. It can be set, exported or not.
func (s *Shape) Value(p unsafe.Pointer) reflect.Value { return reflect.NewAt(s.GoType, p).Elem() }

// Innermost returns the first shape that is no array, on the way in from s.
func (s *Shape) Innermost() *Shape {
	for s.Image.Kind == graph.Array {
		s = s.Elem
	}
	return s
}

// FieldAt returns the last field that starts at or before an offset.
func (s *Shape) FieldAt(offset int, by side) (Field, bool) {
	next := sort.Search(len(s.Fields), func(i int) bool { return by(s.Fields[i].Offset) > offset })
	if next == 0 {
		return Field{}, false
	}
	return s.Fields[next-1], true
}

// A Run is count values of a shape, end to end.
type Run struct {
	Shape *Shape
	Count int
}

func (r Run) Size() Extent { return r.Shape.Size.Times(r.Count) }

// Find looks for a smaller run within r, at an offset on one side. It returns
// the offset on both. Nothing is found unless Go could point there, which is what
// keeps a forged save from making a pointer of the wrong type.
func (r Run) Find(want Run, offset int, by side) (found Extent, ok bool) {
	found, room := r.RoomAt(want.Shape, offset, by)
	ok = room > 0 && want.Count <= room
	if !ok && want.Shape.Image.Kind == graph.Array {
		// Go can point to a stretch of a slice as an array.
		return r.Find(Run{want.Shape.Elem, want.Count * want.Shape.Image.Len}, offset, by)
	}
	return found, ok
}

// RoomAt returns how many values of a shape lie end to end at an offset in r.
func (r Run) RoomAt(want *Shape, offset int, by side) (found Extent, room int) {
	for r.Shape.Size.Memory > 0 && offset < by(r.Size()) {
		s := r.Shape
		index := offset / by(s.Size)
		offset %= by(s.Size)
		found = found.Plus(s.Size.Times(index))
		if offset == 0 && s.ConvertsTo(want) {
			return found, r.Count - index
		}
		if s.Image.Kind == graph.Array {
			r = Run{s.Elem, s.Image.Len}
			continue
		}
		f, ok := s.FieldAt(offset, by)
		if !ok {
			break
		}
		r = Run{f.Shape, 1}
		found = found.Plus(f.Offset)
		offset -= by(f.Offset)
	}
	return Extent{}, 0
}

// ConvertsTo reports whether a pointer to s may become a pointer to t.
func (s *Shape) ConvertsTo(t *Shape) bool {
	return s == t || (s.Size == t.Size && s.GoType.Kind() == t.GoType.Kind() &&
		reflect.PointerTo(s.GoType).ConvertibleTo(reflect.PointerTo(t.GoType)))
}

// LeadsToInterface reports whether a shape is an interface, or a reference or a list that leads to one.
func (s *Shape) LeadsToInterface() bool {
	for range 15 {
		switch {
		case s.MapType != nil:
			s = s.Fields[1].Shape
		case s.Elem != nil:
			s = s.Elem
		}
	}
	return s.Image.Kind == graph.Interface
}

// HoldsOnlyRefusals reports whether to skip a shape loses nothing that could be tracked.
func (s *Shape) HoldsOnlyRefusals(seen map[*Shape]bool) bool {
	if s.Refusal != "" || seen[s] {
		return true
	}
	seen[s] = true
	if s.Elem != nil {
		return s.Elem.HoldsOnlyRefusals(seen)
	}
	return s.Image.Kind == graph.Struct && !slices.ContainsFunc(s.Fields, func(f Field) bool { return !f.Shape.HoldsOnlyRefusals(seen) })
}

func (s *Shape) IsNamed() bool { return s.GoType != nil && s.GoType.Name() != "" }

func (s *Shape) MayHoldFloat() bool {
	s = s.Innermost()
	for _, f := range s.Fields {
		if f.Shape.MayHoldFloat() {
			return true
		}
	}
	kind := s.GoType.Kind()
	return kind == reflect.Float32 || kind == reflect.Float64 || kind == reflect.Interface
}

// Covers reports whether any of some bytes of a value's memory is tracked. They may go on into later values.
func (s *Shape) Covers(offset, size int) bool {
	switch {
	case offset+size > s.Size.Memory:
		return true
	case s.Image.Kind == graph.Array && s.Codec == nil && s.Elem != nil && s.Elem.Size.Memory > 0:
		return s.Elem.Covers(offset%s.Elem.Size.Memory, size)
	case s.GoType.Kind() != reflect.Struct || s.Codec != nil:
		return true
	}
	return slices.ContainsFunc(s.Fields, func(f Field) bool {
		start, end := max(offset, f.Offset.Memory), min(offset+size, f.Offset.Memory+f.Shape.Size.Memory)
		return start < end && f.Shape.Covers(start-f.Offset.Memory, end-start)
	})
}
