package fpx

import (
	"cmp"
	"math/bits"
)

// A Square is an exact squared distance. It has room for any two points, where
// [Vec2.Dot] saturates at a distance of 181. The zero value is 0.
//
//	inRange := !reach.Square().Less(tower.DistanceSquared(enemy))
type Square struct{ high, low uint64 }

// Square returns x*x.
func (x Scalar) Square() Square { return Square{low: square(x)} }

// DistanceSquared returns the square of the distance from v to w.
func (v Vec2) DistanceSquared(w Vec2) Square { return Square{}.plusGap(v.X, w.X).plusGap(v.Y, w.Y) }

// DistanceSquared returns the square of the distance from v to w.
func (v Vec3) DistanceSquared(w Vec3) Square {
	return Square{}.plusGap(v.X, w.X).plusGap(v.Y, w.Y).plusGap(v.Z, w.Z)
}

// plusGap adds the square of x-y, which takes up to 64 bits.
func (s Square) plusGap(x, y Scalar) Square {
	gap := uint64(abs(int64(x.raw) - int64(y.raw)))
	low, carry := bits.Add64(s.low, gap*gap, 0)
	return Square{s.high + carry, low}
}

// Less reports whether s < t. For equality, use ==.
func (s Square) Less(t Square) bool { return s.Compare(t) < 0 }

// Compare returns -1, 0 or +1 as s is below, equal to or above t.
func (s Square) Compare(t Square) int {
	return cmp.Or(cmp.Compare(s.high, t.high), cmp.Compare(s.low, t.low))
}
