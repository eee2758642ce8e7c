package track

import (
	"reflect"
	"sort"
	"unsafe"

	"github.com/laige-go/laige/internal/state/graph"
)

// A shape is the plan for one Go type: how its values lie in memory and in an
// image. It never changes once its planner has handed it out.
type shape struct {
	image  *graph.Type
	goType reflect.Type

	// id counts the shapes of one planner, so that tables of them can be slices.
	id   int
	size extent

	// elem is what an array or a slice holds, what a pointer leads to, or a map's entry.
	elem *shape

	// fields are those of a struct that are not left out.
	fields []field

	// mapType is set for the entry of a map.
	mapType reflect.Type

	codec *codec

	// ops cover all of a value that is tracked, and refOps only its references.
	ops, refOps []op

	// hintOps cover what an image does not describe in full: slices, which have
	// a capacity, functions, and times.
	hintOps []op

	// bulk is set if the bytes in memory are those of the image.
	bulk bool

	// partial is set if some of a value's memory is left out.
	partial bool

	// functionsSum stands for the names and types of a value's functions. An image
	// leaves those out, so it does not show whether two builds have the same.
	functionsSum uint64

	// rules are those that apply to this very type, or to one of its own fields.
	rules []Rule

	// skipped is set if a rule leaves out the type, and skippedFields counts the
	// fields that rules and tags leave out.
	skipped       bool
	skippedFields int

	// skippedCallbacks names the fields that rules leave out, and that hold functions.
	skippedCallbacks []string

	// hasConst is set if a value holds a field with a constRule.
	hasConst bool

	// refusal says why values of the type cannot be tracked, if they cannot.
	refusal string
}

// An extent is a size or an offset, as it is on both sides of a plan.
type extent struct{ memory, image int }

func (e extent) plus(f extent) extent { return extent{e.memory + f.memory, e.image + f.image} }
func (e extent) times(n int) extent   { return extent{e.memory * n, e.image * n} }

// A side picks one of the numbers of an extent.
type side func(extent) int

func inMemory(e extent) int { return e.memory }
func inImage(e extent) int  { return e.image }

type field struct {
	name   string
	offset extent
	shape  *shape

	// constRule freezes what the field leads to. It is zero for most fields.
	constRule Rule
}

// An op handles one stretch of a value. Nested structs have none of their own,
// so running a plan is one loop.
type op struct {
	kind   opKind
	offset extent

	// appendOnly is set for the slice of a strings.Builder. The strings that it
	// has handed out share its bytes, so those must never be written again.
	appendOnly bool

	// count is the bytes of opBytes, or the elements of opArray.
	count int

	// shape is that of the stretch. For opArray it is that of an element.
	shape *shape
}

type opKind uint8

const (
	opBytes  opKind = iota // numbers that lie in memory as they do in an image
	opNumber               // a number of another width or byte order
	opEmpty                // a struct without fields, which is one byte in an image
	opArray
	opString
	opPrinted
	opPointer
	opSlice
	opMap
	opInterface
	opFunction // a function, or a slice, map or pointer that leads to nothing else
)

// addOps appends the ops of a part that lies at an offset, and joins neighbours
// that can be copied at once.
func (s *shape) addOps(offset extent, ops ...op) {
	for _, o := range ops {
		o.offset = o.offset.plus(offset)
		if o.kind == opBytes && len(s.ops) > 0 {
			last := &s.ops[len(s.ops)-1]
			if last.kind == opBytes && last.offset.plus(extent{last.count, last.count}) == o.offset {
				last.count += o.count
				continue
			}
		}
		s.ops = append(s.ops, o)
		if o.kind >= opPointer || (o.kind == opArray && len(o.shape.refOps) > 0) {
			s.refOps = append(s.refOps, o)
		}
	}
	s.bulk = len(s.ops) == 1 && s.ops[0].kind == opBytes && s.ops[0].count == s.size.memory && s.size.memory == s.size.image
}

// addHintOps appends the hint ops of a part that lies at an offset.
func (s *shape) addHintOps(offset extent, ops ...op) {
	for _, o := range ops {
		o.offset = o.offset.plus(offset)
		s.hintOps = append(s.hintOps, o)
	}
}

// eachHintOp visits the hint ops of a run in order, with the offset of each in that run.
func (r run) eachHintOp(start extent, visit func(o *op, offset extent)) {
	for i := 0; i < r.count && len(r.shape.hintOps) > 0; i++ {
		value := start.plus(r.shape.size.times(i))
		for j := range r.shape.hintOps {
			o := &r.shape.hintOps[j]
			if o.kind == opArray {
				run{o.shape, o.count}.eachHintOp(value.plus(o.offset), visit)
			} else {
				visit(o, value.plus(o.offset))
			}
		}
	}
}

// eachRef visits the references of a run, with the offset of each in memory.
func (r run) eachRef(start int, visit func(o *op, offset int)) {
	for i := 0; i < r.count && len(r.shape.refOps) > 0; i++ {
		for j := range r.shape.refOps {
			o := &r.shape.refOps[j]
			if offset := start + i*r.shape.size.memory + o.offset.memory; o.kind == opArray {
				run{o.shape, o.count}.eachRef(offset, visit)
			} else {
				visit(o, offset)
			}
		}
	}
}

// at returns the address of one of the values that start at first.
func (s *shape) at(first unsafe.Pointer, index int) unsafe.Pointer {
	return unsafe.Add(first, index*s.size.memory)
}

// value returns the value at an address. It can be set, exported or not.
func (s *shape) value(p unsafe.Pointer) reflect.Value { return reflect.NewAt(s.goType, p).Elem() }

// innermost returns the first shape that is no array, on the way in from s.
func (s *shape) innermost() *shape {
	for s.image.Kind == graph.Array {
		s = s.elem
	}
	return s
}

// fieldAt returns the last field that starts at or before an offset.
func (s *shape) fieldAt(offset int, by side) (field, bool) {
	next := sort.Search(len(s.fields), func(i int) bool { return by(s.fields[i].offset) > offset })
	if next == 0 {
		return field{}, false
	}
	return s.fields[next-1], true
}

// A run is count values of a shape, end to end.
type run struct {
	shape *shape
	count int
}

func (r run) size() extent { return r.shape.size.times(r.count) }

// find looks for a smaller run within r, at an offset on one side. It returns
// the offset on both. Nothing is found unless Go could point there, which is what
// keeps a forged save from making a pointer of the wrong type.
func (r run) find(want run, offset int, by side) (found extent, ok bool) {
	found, room := r.roomAt(want.shape, offset, by)
	ok = room > 0 && want.count <= room
	if !ok && want.shape.image.Kind == graph.Array {
		// Go can point to a stretch of a slice as an array.
		return r.find(run{want.shape.elem, want.count * want.shape.image.Len}, offset, by)
	}
	return found, ok
}

// roomAt returns how many values of a shape lie end to end at an offset in r.
func (r run) roomAt(want *shape, offset int, by side) (found extent, room int) {
	for r.shape.size.memory > 0 && offset < by(r.size()) {
		s := r.shape
		index := offset / by(s.size)
		offset %= by(s.size)
		found = found.plus(s.size.times(index))
		if offset == 0 && s.convertsTo(want) {
			return found, r.count - index
		}
		if s.image.Kind == graph.Array {
			r = run{s.elem, s.image.Len}
			continue
		}
		f, ok := s.fieldAt(offset, by)
		if !ok {
			break
		}
		r = run{f.shape, 1}
		found = found.plus(f.offset)
		offset -= by(f.offset)
	}
	return extent{}, 0
}

// convertsTo reports whether a pointer to s may become a pointer to t.
func (s *shape) convertsTo(t *shape) bool {
	return s == t || (s.size == t.size && s.goType.Kind() == t.goType.Kind() &&
		reflect.PointerTo(s.goType).ConvertibleTo(reflect.PointerTo(t.goType)))
}
