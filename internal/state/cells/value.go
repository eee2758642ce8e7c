package cells

import (
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/laige-go/laige/internal/state/fields"
)

// Values print as they do in laige.h's dump in text, because scripts read reports of either.

// maxPrinted is the most bytes that one value shows. Longer raw memory has a field for each byte.
const maxPrinted = 48

// Escape keeps a name or a text on one line and in one word, and lets none of it control a terminal.
func Escape(raw []byte) string {
	var escaped strings.Builder
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		if r == ' ' || r == '\\' || r == utf8.RuneError || !unicode.IsPrint(r) {
			for _, c := range raw[:size] {
				fmt.Fprintf(&escaped, `\x%02x`, c)
			}
		} else {
			escaped.WriteRune(r)
		}
		raw = raw[size:]
	}
	return escaped.String()
}

// Memory returns the value of some raw memory.
func Memory(data []byte) fields.Value {
	return fields.Describe("x:" + hex.EncodeToString(data[:min(len(data), maxPrinted)]) + summary(data))
}

// Unprint returns the bytes that the printed value of a text or of raw memory shows, or nil for any other value.
func Unprint(printed string) (data []byte) {
	if digits, ok := strings.CutPrefix(printed, "x:"); ok {
		data, _ = hex.DecodeString(digits) // It stops at a summary.
		return data
	}
	rest, ok := strings.CutPrefix(printed, `"`)
	for rest = strings.TrimSuffix(rest, `"`); ok && rest != "" && len(data) < maxPrinted; {
		c, size := rest[0], 1
		if _, err := fmt.Sscanf(rest, `\x%2x`, &c); err == nil {
			size = len(`\x00`)
		}
		data, rest = append(data, c), rest[min(size, len(rest)):]
	}
	return data
}

// summary stands for the bytes that a value does not show.
func summary(data []byte) string {
	if len(data) <= maxPrinted {
		return ""
	}
	h := fnv.New64a()
	h.Write(data)
	return fmt.Sprintf("...%d,%016x", len(data), h.Sum64())
}

// Number returns the value of a cell that holds no bytes.
func Number(kind Kind, bits uint64) fields.Value {
	switch kind {
	case Int:
		return fields.Value{Kind: fields.Int, Bits: bits}
	case Bool:
		return fields.Value{Kind: fields.Bool, Bits: bits}
	case Float:
		return float(fields.Value{Kind: fields.Float32, Bits: bits}, 32, -149, 0x1p-126)
	case Double:
		return float(fields.Value{Kind: fields.Float64, Bits: bits}, 64, -1074, 0x1p-1022)
	}
	return fields.Count(bits)
}

// float spells out the floats that Go would print in another way. The smallest
// float of the width is 2 to the power leastExponent.
func float(v fields.Value, width, leastExponent int, leastNormal float64) fields.Value {
	f, _ := v.Number()
	sign := ""
	if f < 0 {
		sign = "-"
	}
	switch size := math.Abs(f); {
	case math.IsInf(f, 0):
		v.Text = sign + "Inf"
	case 0 < size && size < leastNormal:
		v.Text = fmt.Sprintf("%s%#xp%d", sign, uint64(math.Ldexp(size, -leastExponent)), leastExponent)
	case 1e6 <= size && size < 1e21:
		v.Text = strconv.FormatFloat(f, 'f', -1, width)
	}
	return v
}

// isListedByByte reports whether a field is raw memory that is too long to show.
func (n *node) isListedByByte() bool { return n.kind == Bytes && n.value > maxPrinted }

// printed returns the value of a field. Of one that is listed by byte, it gives the length.
func (n *node) printed() fields.Value {
	switch {
	case n.isListedByByte():
		return fields.Describe("len=" + strconv.FormatUint(n.value, 10))
	case n.kind == Bytes:
		return Memory(n.data())
	case n.kind == Text:
		data := n.data()
		return fields.Describe(`"` + Escape(data[:min(len(data), maxPrinted)]) + summary(data) + `"`)
	}
	return Number(n.kind, n.value)
}

// listedBytes returns those that are fields of their own.
func (n *node) listedBytes() []byte {
	if !n.isListedByByte() {
		return nil
	}
	return n.data()
}

// byteAt returns the field of one byte, which is missing past the end.
func (p place) byteAt(data []byte, offset int) fields.Field {
	var value fields.Value
	if offset < len(data) {
		value = fields.Count(int(data[offset]))
	}
	return p.field("["+strconv.Itoa(offset)+"]", value)
}

// Fields lists the state.
func (s *State) Fields(yield func(fields.Field) bool) { s.root().listScope(s[Cells], yield) }

func (p place) listScope(cells []byte, yield func(fields.Field) bool) (more bool) {
	for _, n := range nodesOf(cells) {
		if !p.of(&n).list(&n, yield) {
			return false
		}
	}
	return true
}

// list yields the fields of the node at p.
func (p place) list(n *node, yield func(fields.Field) bool) (more bool) {
	if n.isScope() {
		return p.listScope(n.body, yield)
	}
	more = yield(p.field("", n.printed()))
	data := n.listedBytes()
	for offset := 0; more && offset < len(data); offset++ {
		more = yield(p.byteAt(data, offset))
	}
	return more
}
