package probe

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"reflect"
	"time"
	"unsafe"
)

// A Leaf is one number of a value. Values are taken apart, so that a difference
// can be followed from a field, through copies of its struct, to another field.
type Leaf struct {
	Kind Kind
	Bits uint64
}

// A Kind says what the bits of a leaf mean.
type Kind byte

// The kinds.
const (
	Bool Kind = iota + 1
	Int
	Uint
	Float32
	Float64
	Fixed   // an fpx.Scalar
	Text    // the hash of a string, which a Name event gives
	Address // that of an object, which means nothing to another process
)

// MaxLeaves is how many leaves of a value are recorded.
const MaxLeaves = 64

// A recorder writes the bytes of one trace.
type recorder struct {
	data, event []byte
	leaves      []Leaf
	cut         bool

	// named has the hashes that have a Name event.
	named map[uint64]bool

	// alive keeps the objects whose addresses are in the trace, so that no other gets one.
	alive []unsafe.Pointer

	// hidesAddresses records only whether there is one.
	hidesAddresses bool
}

func (r *recorder) reset() {
	clear(r.alive)
	*r = recorder{data: r.data[:0], alive: r.alive[:0], named: map[uint64]bool{}}
}

func (r *recorder) addValue(value any) {
	r.leaves = r.leaves[:0]
	if t, ok := value.(time.Time); ok {
		// The zone is what usually differs, and the fields would not show that.
		r.addText(t.Format(time.RFC3339Nano))
	} else if inner, ok := value.(reflect.Value); ok {
		r.addLeaves(inner, true)
	} else {
		r.addLeaves(reflect.ValueOf(value), true)
	}
	r.event = binary.AppendUvarint(r.event, uint64(len(r.leaves)))
	for _, leaf := range r.leaves {
		r.event = binary.AppendUvarint(append(r.event, byte(leaf.Kind)), leaf.Bits)
	}
}

// addLeaves follows no pointer, and a slice only if it is the value itself.
func (r *recorder) addLeaves(v reflect.Value, outermost bool) {
	add := func(kind Kind, bits uint64) { r.leaves = append(r.leaves, Leaf{kind, bits}) }
	switch kind := v.Kind(); {
	case len(r.leaves) >= MaxLeaves:
	case kind == reflect.Invalid:
		add(Address, 0)
	case kind == reflect.Bool && v.Bool():
		add(Bool, 1)
	case kind == reflect.Bool:
		add(Bool, 0)
	case v.CanInt():
		add(Int, uint64(v.Int()))
	case v.CanUint():
		add(Uint, v.Uint())
	case kind == reflect.Float32:
		add(Float32, uint64(math.Float32bits(float32(v.Float()))))
	case kind == reflect.Float64:
		add(Float64, math.Float64bits(v.Float()))
	case v.CanComplex():
		add(Float64, math.Float64bits(real(v.Complex())))
		add(Float64, math.Float64bits(imag(v.Complex())))
	case kind == reflect.String:
		r.addText(v.String())
	case kind == reflect.Interface:
		r.addLeaves(v.Elem(), false)
	case kind == reflect.Func && v.IsNil():
		add(Address, 0)
	case kind == reflect.Func:
		r.addText("func")
	case (kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Chan) && r.hidesAddresses:
		add(Address, min(uint64(v.Pointer()), 1))
	case kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Chan:
		add(Address, uint64(v.Pointer()))
		r.alive = append(r.alive, v.UnsafePointer())
	case kind == reflect.Slice || kind == reflect.Array:
		if kind == reflect.Slice {
			add(Int, uint64(v.Len()))
		}
		// A statement that passes a long slice on reads little of it.
		for i := 0; i < min(v.Len(), MaxLeaves) && (kind == reflect.Array || (outermost && v.Len() <= 16)); i++ {
			r.addLeaves(v.Index(i), false)
		}
	case kind == reflect.Struct && v.Type().Size() == 4 && v.Type().String() == "fpx.Scalar":
		add(Fixed, uint64(v.Field(0).Int()))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			r.addLeaves(v.Field(i), false)
		}
	}
}

func (r *recorder) addText(s string) {
	const maxShown, maxHashed = 60, 4096
	hash := fnv.New64a()
	hash.Write([]byte(s[:min(len(s), maxHashed)]))
	sum := hash.Sum64() + uint64(len(s))
	r.leaves = append(r.leaves, Leaf{Text, sum})
	if !r.named[sum] {
		r.named[sum] = true
		s = s[:min(len(s), maxShown)]
		r.data = binary.AppendUvarint(append(r.data, byte(Name)), sum)
		r.data = append(binary.AppendUvarint(r.data, uint64(len(s))), s...)
	}
}
