package layout

import (
	"bytes"
	"encoding/binary"

	"github.com/laige-go/laige/internal/state/fields"
)

// A Walk goes through the numbers in the canonical bytes of one value or two.
type Walk struct {
	// If there are two values, the numbers that they have alike are left out, so
	// that the cost follows the difference. Either may be nil.
	A, B []byte

	// Only the bytes from Start up to End are looked at.
	Start, End int

	// Visit is called for each number, and reports whether it wants more.
	Visit func(fields.Pair) bool
}

// Run walks values of a type that lie at a path. It reports whether Visit wanted all.
func (w *Walk) Run(t *Type, path fields.Path) bool { return !w.wants(t, 0) || w.walk(t, path, 0) }

func (w *Walk) wants(t *Type, offset int) bool {
	if t.Data == 0 || offset >= w.End || offset+t.Size <= w.Start {
		return false
	}
	return w.A == nil || w.B == nil || !bytes.Equal(w.A[offset:][:t.Size], w.B[offset:][:t.Size])
}

func (w *Walk) walk(t *Type, path fields.Path, offset int) bool {
	switch t.Kind {
	case Array:
		for i := max(w.Start-offset, 0) / t.Elem.Size; i < t.Len && offset+i*t.Elem.Size < w.End; i++ {
			if at := offset + i*t.Elem.Size; w.wants(t.Elem, at) && !w.walk(t.Elem, path.At(i), at) {
				return false
			}
		}
		return true
	case Struct:
		for _, f := range t.Fields {
			if at := offset + f.Offset; !f.isBlank() && w.wants(f.Type, at) && !w.walk(f.Type, path.Member(f.Name), at) {
				return false
			}
		}
		return true
	}
	pair := fields.Pair{Path: path}
	if w.A != nil {
		pair.A = t.Kind.Value(w.A[offset:])
	}
	if w.B != nil {
		pair.B = t.Kind.Value(w.B[offset:])
	}
	return w.Visit(pair)
}

// Value returns the number of this kind that b starts with.
func (k Kind) Value(b []byte) fields.Value {
	var wide [8]byte
	size := copy(wide[:], b[:k.Size()])
	v := fields.Value{Kind: kinds[k].value, Bits: binary.LittleEndian.Uint64(wide[:])}
	if v.Kind == fields.Int {
		// Shifting up and down again extends the sign.
		unused := 64 - 8*size
		v.Bits = uint64(int64(v.Bits) << unused >> unused)
	}
	return v
}
