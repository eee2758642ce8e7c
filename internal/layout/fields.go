package layout

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/laige-go/laige/sim/f32"
	"github.com/laige-go/laige/sim/fpx"
)

var (
	fixedType  = reflect.TypeFor[fpx.Scalar]()
	pinnedType = reflect.TypeFor[f32.Scalar]()
)

// Fields yields the name and value of each number in a value's canonical
// bytes, and reports whether yield wanted them all. Values whose bits differ
// never print alike. A type without numbers yields "present".
func (l *Layout) Fields(name string, canonical []byte, yield func(name, value string) bool) bool {
	if len(l.spans) == 0 {
		return yield(name, "present")
	}
	return l.root.walk(name, canonical, yield)
}

func (n *node) walk(name string, b []byte, yield func(name, value string) bool) bool {
	switch {
	case n.fixed:
		return yield(name, fpx.FromRaw(int32(binary.LittleEndian.Uint32(b))).String())
	case n.pinned:
		return n.fields[0].walk(name, b, yield)
	case n.typ.Kind() == reflect.Array:
		for i := range n.typ.Len() {
			if !n.elem.walk(name+"["+strconv.Itoa(i)+"]", b[i*n.elem.size:], yield) {
				return false
			}
		}
		return true
	case n.typ.Kind() == reflect.Struct:
		for _, f := range n.fields {
			if !f.walk(name+"."+f.name, b[f.offset:], yield) {
				return false
			}
		}
		return true
	}
	return yield(name, formatNumber(n.typ.Kind(), b[:n.size]))
}

func formatNumber(kind reflect.Kind, b []byte) string {
	var wide [8]byte
	copy(wide[:], b)
	bits, width := binary.LittleEndian.Uint64(wide[:]), 8*len(b)
	switch kind {
	case reflect.Bool:
		return strconv.FormatBool(bits != 0)
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return strconv.FormatInt(int64(bits)<<(64-width)>>(64-width), 10)
	case reflect.Float32, reflect.Float64:
		f := math.Float64frombits(bits)
		if kind == reflect.Float32 {
			f = float64(math.Float32frombits(uint32(bits)))
		}
		if math.IsNaN(f) {
			return fmt.Sprintf("NaN(%#x)", bits)
		}
		return strconv.FormatFloat(f, 'g', -1, width)
	}
	return strconv.FormatUint(bits, 10)
}
