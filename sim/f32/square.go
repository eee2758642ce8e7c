package f32

import (
	"cmp"
	"math"
)

// A Square is a squared distance, in twice the precision of a Scalar. It does not
// overflow for any two finite points. The zero value is 0.
type Square struct{ v float64 }

// Square returns x*x.
func (x Scalar) Square() Square { return Square{}.plusGap(x, Scalar{}) }

// DistanceSquared returns the square of the distance from v to w.
func (v Vec2) DistanceSquared(w Vec2) Square { return Square{}.plusGap(v.X, w.X).plusGap(v.Y, w.Y) }

// DistanceSquared returns the square of the distance from v to w.
func (v Vec3) DistanceSquared(w Vec3) Square {
	return Square{}.plusGap(v.X, w.X).plusGap(v.Y, w.Y).plusGap(v.Z, w.Z)
}

// plusGap adds the square of x-y. Each conversion forces a rounding, so nothing is fused.
func (s Square) plusGap(x, y Scalar) Square {
	gap := float64(float64(x.v) - float64(y.v))
	sum := float64(s.v + float64(gap*gap))
	if math.IsNaN(sum) {
		// CPUs disagree on the bits of a NaN, and a component may hold a Square.
		return Square{math.NaN()}
	}
	return Square{sum}
}

// Less reports whether s < t. For equality, use ==.
func (s Square) Less(t Square) bool { return s.v < t.v }

// Compare returns -1, 0 or +1 as s is below, equal to or above t.
// NaN is below every number.
func (s Square) Compare(t Square) int { return cmp.Compare(s.v, t.v) }
