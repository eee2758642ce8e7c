package fpx

import (
	"math"
	"math/bits"
)

// saturate returns the Scalar whose raw value is nearest to raw.
func saturate(raw int64) Scalar {
	if raw != int64(int32(raw)) {
		// This gives MaxInt32 for a positive number and MinInt32 for a negative one.
		raw = raw>>63 ^ math.MaxInt32
	}
	return Scalar{int32(raw)}
}

// shiftRound returns n/2^shift, rounded to nearest with ties to even.
func shiftRound(n int64, shift uint) int64 {
	// Adding just under a half rounds ties down, and adding the low bit of the
	// quotient lifts the odd ones.
	return (n + 1<<(shift-1) - 1 + n>>shift&1) >> shift
}

func abs(n int64) int64 { return max(n, -n) }

// root returns the Scalar whose raw value is nearest to the square root of n.
func root(n uint64) Scalar {
	var r uint64
	// This is long division for roots: each step settles one bit of r, from the
	// highest, and leaves the remainder in n.
	for bit := uint64(1) << ((bits.Len64(n|1) - 1) &^ 1); bit != 0; bit >>= 2 {
		if n >= r+bit {
			n -= r + bit
			r += 2 * bit
		}
		r >>= 1
	}
	// A remainder above r puts the original n past (r + 1/2)^2.
	if n > r {
		r++
	}
	return saturate(int64(r))
}

func square(x Scalar) uint64 { return uint64(int64(x.raw) * int64(x.raw)) }

// squaresSaturate reports whether the dot product of a vector with itself is out of range.
func squaresSaturate(x, y, z Scalar) bool {
	rounded := func(part Scalar) int64 { return shiftRound(int64(square(part)), fracBits) }
	return rounded(x)+rounded(y)+rounded(z) > math.MaxInt32
}

// unit returns v with length 1; a Vec2 leaves the third part zero. It first
// scales v to 30 bits, so that its length is precise.
func unit(v [3]Scalar) [3]Scalar {
	largest := max(abs(int64(v[0].raw)), abs(int64(v[1].raw)), abs(int64(v[2].raw)))
	if largest == 0 {
		return v
	}
	for i := range v {
		v[i].raw = int32(int64(v[i].raw) << 30 >> bits.Len64(uint64(largest)))
	}
	length := int64(root(square(v[0]) + square(v[1]) + square(v[2])).raw)
	for i := range v {
		v[i] = narrow(int64(v[i].raw) << wideBits / length)
	}
	return v
}
