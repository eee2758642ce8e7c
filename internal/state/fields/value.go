package fields

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/sim/fpx"
)

// A Value is what a field holds. The zero value stands for a missing field.
type Value struct {
	Kind Kind

	// A number has Bits, widened to 64, and any other value has Text. A float may have
	// both, if its engine spells it in its own way.
	Bits uint64
	Text string
}

// A Kind is a sort of value.
type Kind uint8

// The kinds.
const (
	Missing Kind = iota
	Bool
	Int
	Uint
	Fixed  // a Scalar of package fpx
	Pinned // a Scalar of package f32, which every CPU calculates alike
	Float32
	Float64
	String  // a string of the game's, which prints in quotes
	Word    // a description without spaces, such as "nil" or "len=3"
	Untyped // a value from a dump in text, which does not say what it is
)

// Count returns the value of a number that is not negative.
func Count[N int | uint64](n N) Value { return Value{Kind: Uint, Bits: uint64(n)} }

// Describe returns a [Word], or the missing value for no text.
func Describe(word string) Value {
	if word == "" {
		return Value{}
	}
	return Value{Kind: Word, Text: word}
}

// Exists reports whether the state has the field.
func (v Value) Exists() bool { return v.Kind != Missing }

// Equal reports whether two values print alike. So a field keeps its value in a
// build that gives it a wider type.
func (v Value) Equal(w Value) bool { return v == w || (v.Kind != w.Kind && v.String() == w.String()) }

// Number returns the value as a float, if it is a number.
func (v Value) Number() (f float64, ok bool) {
	switch v.Kind {
	case Int:
		return float64(int64(v.Bits)), true
	case Uint:
		return float64(v.Bits), true
	case Fixed:
		return float64(int32(v.Bits)) / (1 << 16), true
	case Pinned, Float32:
		return float64(math.Float32frombits(uint32(v.Bits))), true
	case Float64:
		return math.Float64frombits(v.Bits), true
	case Untyped:
		f, err := strconv.ParseFloat(v.Text, 64)
		return f, err == nil
	}
	return 0, false
}

// MaxText is the length at which a printed string is clipped.
const MaxText = 256

// String prints the value. Two of one kind print alike only if they are the same,
// and a missing one is empty.
func (v Value) String() string {
	switch v.Kind {
	case Bool:
		return strconv.FormatBool(v.Bits != 0)
	case Int:
		return strconv.FormatInt(int64(v.Bits), 10)
	case Uint:
		return strconv.FormatUint(v.Bits, 10)
	case Fixed:
		return fpx.FromRaw(int32(v.Bits)).String()
	case Pinned, Float32:
		return v.formatFloat(32)
	case Float64:
		return v.formatFloat(64)
	case String:
		quoted := Quote(v.Text)
		if len(quoted) > MaxText {
			return text.Clip(quoted, MaxText) + `"`
		}
		return quoted
	}
	return v.Text
}

// formatFloat gives the bits of a NaN, because CPUs disagree on them.
func (v Value) formatFloat(width int) string {
	if v.Text != "" {
		return v.Text
	}
	f, _ := v.Number()
	if math.IsNaN(f) {
		return fmt.Sprintf("NaN(%#x)", v.Bits)
	}
	return strconv.FormatFloat(f, 'g', -1, width)
}

// Quote quotes a string, and escapes its spaces because those separate values in a report.
func Quote(s string) string { return strings.ReplaceAll(strconv.Quote(s), " ", `\x20`) }
