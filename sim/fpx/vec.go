package fpx

// A Vec2 is a point or a direction in the plane.
type Vec2 struct{ X, Y Scalar }

// Add returns v+w.
func (v Vec2) Add(w Vec2) Vec2 { return Vec2{v.X.Add(w.X), v.Y.Add(w.Y)} }

// Sub returns v-w.
func (v Vec2) Sub(w Vec2) Vec2 { return Vec2{v.X.Sub(w.X), v.Y.Sub(w.Y)} }

// Scale returns v*s.
func (v Vec2) Scale(s Scalar) Vec2 { return Vec2{v.X.Mul(s), v.Y.Mul(s)} }

// Lerp returns v + (w-v)*t. Only the result saturates.
func (v Vec2) Lerp(w Vec2, t Scalar) Vec2 { return Vec2{v.X.Lerp(w.X, t), v.Y.Lerp(w.Y, t)} }

// Dot returns the dot product, rounding after each operation.
func (v Vec2) Dot(w Vec2) Scalar { return v.X.Mul(w.X).Add(v.Y.Mul(w.Y)) }

// Length returns the length of v. Up to 181 it is the square root of v.Dot(v), as in
// the C++ engine. Beyond that the square would saturate, so it is [Vec2.Hypot].
func (v Vec2) Length() Scalar {
	if squaresSaturate(v.X, v.Y, Scalar{}) {
		return v.Hypot()
	}
	return v.Dot(v).Sqrt()
}

// Hypot returns the length of v, correctly rounded over the whole range.
func (v Vec2) Hypot() Scalar { return root(square(v.X) + square(v.Y)) }

// Unit returns the direction of v with length 1. The zero vector stays zero.
func (v Vec2) Unit() Vec2 {
	u := unit([3]Scalar{v.X, v.Y})
	return Vec2{u[0], u[1]}
}

// Normalize returns the direction of v with length 1. Up to a length of 181 it divides
// by [Vec2.Length], as the C++ engine does, and length 0 gives the zero vector. That is
// coarse below a length of 0.1, where [Vec2.Unit] is precise.
func (v Vec2) Normalize() Vec2 {
	if squaresSaturate(v.X, v.Y, Scalar{}) {
		return v.Unit()
	}
	length := v.Length()
	if length.raw == 0 {
		return Vec2{}
	}
	return Vec2{v.X.Div(length), v.Y.Div(length)}
}

// A Vec3 is a point or a direction in space.
type Vec3 struct{ X, Y, Z Scalar }

// Add returns v+w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{v.X.Add(w.X), v.Y.Add(w.Y), v.Z.Add(w.Z)} }

// Sub returns v-w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{v.X.Sub(w.X), v.Y.Sub(w.Y), v.Z.Sub(w.Z)} }

// Scale returns v*s.
func (v Vec3) Scale(s Scalar) Vec3 { return Vec3{v.X.Mul(s), v.Y.Mul(s), v.Z.Mul(s)} }

// Lerp returns v + (w-v)*t. Only the result saturates.
func (v Vec3) Lerp(w Vec3, t Scalar) Vec3 {
	return Vec3{v.X.Lerp(w.X, t), v.Y.Lerp(w.Y, t), v.Z.Lerp(w.Z, t)}
}

// Dot returns the dot product, rounding after each operation.
func (v Vec3) Dot(w Vec3) Scalar { return v.X.Mul(w.X).Add(v.Y.Mul(w.Y)).Add(v.Z.Mul(w.Z)) }

// Length returns the length of v. Up to 181 it is the square root of v.Dot(v), as in
// the C++ engine. Beyond that the square would saturate, so it is [Vec3.Hypot].
func (v Vec3) Length() Scalar {
	if squaresSaturate(v.X, v.Y, v.Z) {
		return v.Hypot()
	}
	return v.Dot(v).Sqrt()
}

// Hypot returns the length of v, correctly rounded over the whole range.
func (v Vec3) Hypot() Scalar { return root(square(v.X) + square(v.Y) + square(v.Z)) }

// Unit returns the direction of v with length 1. The zero vector stays zero.
func (v Vec3) Unit() Vec3 {
	u := unit([3]Scalar{v.X, v.Y, v.Z})
	return Vec3{u[0], u[1], u[2]}
}

// Normalize returns the direction of v with length 1. Up to a length of 181 it divides
// by [Vec3.Length], as the C++ engine does, and length 0 gives the zero vector. That is
// coarse below a length of 0.1, where [Vec3.Unit] is precise.
func (v Vec3) Normalize() Vec3 {
	if squaresSaturate(v.X, v.Y, v.Z) {
		return v.Unit()
	}
	length := v.Length()
	if length.raw == 0 {
		return Vec3{}
	}
	return Vec3{v.X.Div(length), v.Y.Div(length), v.Z.Div(length)}
}
