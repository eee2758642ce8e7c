// Package fpx is Q16.16 fixed-point arithmetic, the C++ engine's
// fixed_point_16_16 backend. It uses integers only, so every platform gives
// the same bits.
//
// Values run from -32768 to just under 32768 in steps of 1/65536. Every
// operation saturates, and rounds to nearest with ties to even.
package fpx

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

const (
	fracBits = 16
	one      = 1 << fracBits
)

// A Scalar is a fixed-point number. It is a struct so that a*b, which would be
// wrong by a factor of 65536, does not compile. The zero value is 0.
type Scalar struct{ raw int32 }

// FromRaw returns raw/65536.
func FromRaw(raw int32) Scalar { return Scalar{raw} }

// FromInt returns n.
func FromInt(n int32) Scalar { return saturate(int64(n) << fracBits) }

// FromFloat returns the Scalar nearest to f. NaN gives 0.
func FromFloat(f float32) Scalar {
	scaled := math.RoundToEven(float64(f) * one)
	if math.IsNaN(scaled) {
		return Scalar{}
	}
	return Scalar{int32(min(max(scaled, math.MinInt32), math.MaxInt32))}
}

// Raw returns x*65536.
func (x Scalar) Raw() int32 { return x.raw }

// Round returns the integer nearest to x, with ties to even.
func (x Scalar) Round() int32 { return int32(shiftRound(int64(x.raw), fracBits)) }

// Floor returns the greatest integer that is at most x.
func (x Scalar) Floor() int32 { return x.raw >> fracBits }

// Float32 returns the float nearest to x, for drawing.
func (x Scalar) Float32() float32 { return float32(float32(x.raw) / one) }

// String returns the exact decimal value, so two Scalars never print alike.
func (x Scalar) String() string {
	// Since n/2^16 is n*5^16/10^16, a fraction has 16 exact decimal digits.
	const fiveTo16 = 152587890625
	n := abs(int64(x.raw))
	s := strconv.FormatInt(n>>fracBits, 10)
	if frac := n % one; frac != 0 {
		// Adding 1e16 and cutting off its 1 keeps the leading zeros.
		s += "." + strings.TrimRight(strconv.FormatInt(1e16+frac*fiveTo16, 10)[1:], "0")
	}
	if x.raw < 0 {
		return "-" + s
	}
	return s
}

// Add returns x+y.
func (x Scalar) Add(y Scalar) Scalar { return saturate(int64(x.raw) + int64(y.raw)) }

// Sub returns x-y.
func (x Scalar) Sub(y Scalar) Scalar { return saturate(int64(x.raw) - int64(y.raw)) }

// Mul returns x*y.
func (x Scalar) Mul(y Scalar) Scalar {
	return saturate(shiftRound(int64(x.raw)*int64(y.raw), fracBits))
}

// Div returns x/y. Division by zero saturates by the sign of x, and 0/0 is 0.
//
// It keeps a quirk of the C++ engine: a negative quotient between -1/65536 and
// -0.5/65536 rounds to +1/65536.
func (x Scalar) Div(y Scalar) Scalar {
	n, d := int64(x.raw)<<fracBits, int64(y.raw)
	if d == 0 {
		// The shift takes any x but 0 out of range.
		return saturate(n << fracBits)
	}
	q := n / d
	// Twice the remainder passes the divisor when the fraction passes a half.
	twice := 2 * abs(n%d)
	if twice > abs(d) || (twice == abs(d) && q&1 == 1) {
		if q < 0 {
			return saturate(q - 1)
		}
		return saturate(q + 1)
	}
	return saturate(q)
}

// Neg returns -x.
func (x Scalar) Neg() Scalar { return saturate(-int64(x.raw)) }

// Abs returns x without its sign.
func (x Scalar) Abs() Scalar { return saturate(abs(int64(x.raw))) }

// Sqrt returns the square root of x, or 0 if x is negative.
func (x Scalar) Sqrt() Scalar { return root(uint64(max(x.raw, 0)) << fracBits) }

// Less reports whether x < y. For equality, use ==.
func (x Scalar) Less(y Scalar) bool { return x.raw < y.raw }

// Compare returns -1, 0 or +1 as x is below, equal to or above y.
func (x Scalar) Compare(y Scalar) int { return cmp.Compare(x.raw, y.raw) }

// Min returns the smaller of x and y.
func (x Scalar) Min(y Scalar) Scalar { return Scalar{min(x.raw, y.raw)} }

// Max returns the larger of x and y.
func (x Scalar) Max(y Scalar) Scalar { return Scalar{max(x.raw, y.raw)} }

// Clamp returns hi if x > hi, else lo if x < lo, else x.
func (x Scalar) Clamp(lo, hi Scalar) Scalar {
	if hi.Less(x) {
		return hi
	}
	return x.Max(lo)
}

// Lerp returns x + (y-x)*t. Only the result saturates.
func (x Scalar) Lerp(y, t Scalar) Scalar {
	// The gap has 32 bits and a sign, so its product with t fits.
	gap := int64(y.raw) - int64(x.raw)
	return saturate(int64(x.raw) + shiftRound(gap*int64(t.raw), fracBits))
}
