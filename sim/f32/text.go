package f32

import (
	"fmt"
	"math"
	"strconv"

	"github.com/laige-go/laige/sim/internal/jsontext"
)

// MarshalText returns what [Scalar.String] does.
func (x Scalar) MarshalText() ([]byte, error) { return []byte(x.String()), nil }

// UnmarshalText sets x to the Scalar nearest to a number, alike on every target.
// A number out of range is an error.
func (x *Scalar) UnmarshalText(text []byte) error {
	f, err := strconv.ParseFloat(string(text), 32)
	if err != nil {
		return fmt.Errorf("f32: %.40q is not a number that a float32 can hold", text)
	}
	*x = narrow(f)
	return nil
}

// MarshalJSON returns a JSON number, or a string for NaN and the infinities.
func (x Scalar) MarshalJSON() ([]byte, error) {
	if f := float64(x.v); math.IsNaN(f) || math.IsInf(f, 0) {
		return strconv.AppendQuote(nil, x.String()), nil
	}
	return x.MarshalText()
}

// UnmarshalJSON takes a number, or one in a string. For null or {} it leaves x alone.
func (x *Scalar) UnmarshalJSON(data []byte) error { return jsontext.Unmarshal(data, x) }
