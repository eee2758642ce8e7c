// Package f32 is pinned IEEE binary32 arithmetic, the C++ engine's
// float_pinned_32 backend. It gives the same bits on every platform, which
// plain Go floats do not: the compiler may fuse x*y+z into one rounding, CPUs
// disagree on the bits of NaN, and package math differs between targets.
//
// Here each operation rounds once, and every NaN is 0xffc00000, as on x86.
// The API is the same as in package fpx.
package f32

import (
	"cmp"
	"math"
	"strconv"
)

// A Scalar is a float32 that only this package can calculate with. The zero
// value is 0.
type Scalar struct{ v float32 }

// FromFloat returns f, with any NaN replaced by the one pinned NaN.
func FromFloat(f float32) Scalar {
	if f != f {
		return Scalar{math.Float32frombits(0xffc00000)}
	}
	// The conversion looks idle, but it forces a rounding, which stops the
	// compiler from fusing this operation with the next.
	return Scalar{float32(f)}
}

// FromInt returns the Scalar nearest to n.
func FromInt(n int32) Scalar { return Scalar{float32(n)} }

// Float32 returns x as a plain float, for drawing.
func (x Scalar) Float32() float32 { return x.v }

// Round returns the int32 nearest to x, with ties to even. NaN gives 0.
func (x Scalar) Round() int32 { return saturate(math.RoundToEven(float64(x.v))) }

// Floor returns the greatest integer that is at most x, saturating. NaN gives 0.
func (x Scalar) Floor() int32 { return saturate(math.Floor(float64(x.v))) }

// saturate exists because Go leaves int32(f) to the CPU when f is out of range.
func saturate(f float64) int32 {
	if math.IsNaN(f) {
		return 0
	}
	return int32(min(max(f, math.MinInt32), math.MaxInt32))
}

// String returns the shortest decimal that identifies x.
func (x Scalar) String() string { return strconv.FormatFloat(float64(x.v), 'g', -1, 32) }

// Add returns x+y.
func (x Scalar) Add(y Scalar) Scalar { return FromFloat(x.v + y.v) }

// Sub returns x-y.
func (x Scalar) Sub(y Scalar) Scalar { return FromFloat(x.v - y.v) }

// Mul returns x*y.
func (x Scalar) Mul(y Scalar) Scalar { return FromFloat(x.v * y.v) }

// Div returns x/y.
func (x Scalar) Div(y Scalar) Scalar { return FromFloat(x.v / y.v) }

// Neg returns -x.
func (x Scalar) Neg() Scalar { return FromFloat(-x.v) }

// Abs returns x without its sign.
func (x Scalar) Abs() Scalar { return narrow(math.Abs(float64(x.v))) }

// Sqrt returns the square root of x, or NaN if x is negative.
func (x Scalar) Sqrt() Scalar { return narrow(math.Sqrt(float64(x.v))) }

// Less reports whether x < y. For equality, use ==.
func (x Scalar) Less(y Scalar) bool { return x.v < y.v }

// Compare returns -1, 0 or +1 as x is below, equal to or above y.
// NaN is below every number.
func (x Scalar) Compare(y Scalar) int { return cmp.Compare(x.v, y.v) }

// Min returns the smaller of x and y, or NaN if either is.
func (x Scalar) Min(y Scalar) Scalar { return FromFloat(min(x.v, y.v)) }

// Max returns the larger of x and y, or NaN if either is.
func (x Scalar) Max(y Scalar) Scalar { return FromFloat(max(x.v, y.v)) }

// Clamp returns hi if x > hi, else lo if x < lo, else x.
func (x Scalar) Clamp(lo, hi Scalar) Scalar {
	switch {
	case hi.Less(x):
		return hi
	case x.Less(lo):
		return lo
	}
	return x
}

// Lerp returns x + (y-x)*t.
func (x Scalar) Lerp(y, t Scalar) Scalar { return x.Add(y.Sub(x).Mul(t)) }

// narrow rounds a float64 to a Scalar.
func narrow(f float64) Scalar { return FromFloat(float32(f)) }
