package fpx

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
	f, err := strconv.ParseFloat(string(text), 64)
	// Every Scalar is a float64, and scaling by a power of two is exact.
	raw := math.RoundToEven(f * one)
	if err != nil || !(math.MinInt32 <= raw && raw <= math.MaxInt32) {
		return fmt.Errorf("fpx: %.40q is not a number from -32768 up to 32768", text)
	}
	x.raw = int32(raw)
	return nil
}

// MarshalJSON returns the exact value as a JSON number.
func (x Scalar) MarshalJSON() ([]byte, error) { return x.MarshalText() }

// UnmarshalJSON takes a number, or one in a string. For null or {} it leaves x alone.
func (x *Scalar) UnmarshalJSON(data []byte) error { return jsontext.Unmarshal(data, x) }
