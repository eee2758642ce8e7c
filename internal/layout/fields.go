package layout

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/laige-go/laige/internal/fields"
	"github.com/laige-go/laige/sim/fpx"
)

// Walk yields each number in a value's canonical bytes, under a name that
// starts with the given one, and reports whether yield wanted them all. Values
// whose bits differ never print alike.
//
// If twin is not nil, it is another value of the type, and the numbers that
// both have alike are left out. The cost then follows the difference.
func (t *Type) Walk(name string, value, twin []byte, yield func(fields.Field) bool) bool {
	switch {
	case t.sameIn(value, twin, 0):
		return true
	case t.Kind == Array:
		for i := range t.Len {
			offset := i * t.Elem.Size
			if t.Elem.sameIn(value, twin, offset) {
				continue
			}
			if !t.Elem.Walk(name+"["+strconv.Itoa(i)+"]", value[offset:], skip(twin, offset), yield) {
				return false
			}
		}
		return true
	case t.Kind == Struct:
		for _, f := range t.Fields {
			if f.isBlank() || f.Type.sameIn(value, twin, f.Offset) {
				continue
			}
			if !f.Type.Walk(name+"."+f.Name, value[f.Offset:], skip(twin, f.Offset), yield) {
				return false
			}
		}
		return true
	}
	return yield(t.Kind.Field(name, value))
}

// sameIn reports whether there is nothing to list for the values at an offset.
func (t *Type) sameIn(value, twin []byte, offset int) bool {
	return t.Data == 0 || twin != nil && bytes.Equal(value[offset:][:t.Size], twin[offset:][:t.Size])
}

// skip drops the start of a twin that may be nil.
func skip(twin []byte, n int) []byte {
	if twin == nil {
		return nil
	}
	return twin[n:]
}

// Field prints the leaf of this kind that b starts with.
func (k Kind) Field(name string, b []byte) fields.Field {
	var wide [8]byte
	size := copy(wide[:], b[:kinds[k].size])
	bits := binary.LittleEndian.Uint64(wide[:])
	f := fields.Field{Name: name, Kind: fields.Exact}
	switch k {
	case Bool:
		f.Value = strconv.FormatBool(bits != 0)
	case Int8, Int16, Int32, Int64:
		// Shifting up and down again extends the sign.
		unused := 64 - 8*size
		f.Value = strconv.FormatInt(int64(bits)<<unused>>unused, 10)
	case Fixed:
		f.Value = fpx.FromRaw(int32(bits)).String()
	case Pinned:
		f.Value = formatFloat(float64(math.Float32frombits(uint32(bits))), bits, 32)
	case Float32:
		f.Kind = fields.Float32
		f.Value = formatFloat(float64(math.Float32frombits(uint32(bits))), bits, 32)
	case Float64:
		f.Kind = fields.Float64
		f.Value = formatFloat(math.Float64frombits(bits), bits, 64)
	default:
		f.Value = strconv.FormatUint(bits, 10)
	}
	return f
}

// formatFloat gives a NaN's bits, because CPUs disagree on them.
func formatFloat(f float64, bits uint64, width int) string {
	if math.IsNaN(f) {
		return fmt.Sprintf("NaN(%#x)", bits)
	}
	return strconv.FormatFloat(f, 'g', -1, width)
}

// Leaves calls visit for each number that lies in the bytes from start up to end,
// with its offset. If neither of two values is nil, it leaves out those that they have alike.
func (t *Type) Leaves(name string, start, end int, values [2][]byte, visit func(name string, kind Kind, offset int)) {
	var walk func(t *Type, name []byte, offset int)
	wanted := func(t *Type, offset int) bool {
		return t.Data > 0 && offset < end && offset+t.Size > start && (values[0] == nil || !t.sameIn(values[0], values[1], offset))
	}
	walk = func(t *Type, name []byte, offset int) {
		switch t.Kind {
		case Array:
			for i := max(start-offset, 0) / t.Elem.Size; i < t.Len && offset+i*t.Elem.Size < end; i++ {
				if wanted(t.Elem, offset+i*t.Elem.Size) {
					walk(t.Elem, append(strconv.AppendInt(append(name, '['), int64(i), 10), ']'), offset+i*t.Elem.Size)
				}
			}
		case Struct:
			for _, f := range t.Fields {
				if !f.isBlank() && wanted(f.Type, offset+f.Offset) {
					walk(f.Type, append(append(name, '.'), f.Name...), offset+f.Offset)
				}
			}
		default:
			visit(string(name), t.Kind, offset)
		}
	}
	walk(t, append(make([]byte, 0, 128), name...), 0)
}
