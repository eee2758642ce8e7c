package f32

import "math"

// The series run in float64. Each product is converted explicitly, which
// stops the compiler from fusing it with the addition that follows.

// Pi returns the Scalar nearest to π.
func Pi() Scalar { return Scalar{math.Pi} }

// Sin returns the sine of x radians, within 3.1e-8 for x up to a million.
func (x Scalar) Sin() Scalar { return sine(x.reduced()) }

// Cos returns the cosine of x radians, within 3.1e-8 for x up to a million.
func (x Scalar) Cos() Scalar { return sine(math.Pi/2 - math.Abs(x.reduced())) }

// reduced returns the same angle between -π and π. The remainder is exact,
// so unlike math.Sin it agrees between targets.
func (x Scalar) reduced() float64 { return math.Remainder(float64(x.v), 2*math.Pi) }

// sine sums the Taylor series for an angle between -π and π, after folding it
// into the half of that range where the series is quick.
func sine(angle float64) Scalar {
	if math.Abs(angle) > math.Pi/2 {
		angle = math.Copysign(math.Pi, angle) - angle
	}
	squared := float64(angle * angle)
	sum := 1.0
	for n := 18; n > 0; n -= 2 {
		sum = 1 - float64(sum*squared/float64(n*(n+1)))
	}
	return narrow(sum * angle)
}

// Atan2 returns the angle of the point (x, y), from -π to π, within one unit
// in the last place. Zeros, infinities and NaN behave as in [math.Atan2].
func Atan2(y, x Scalar) Scalar {
	rise, run := math.Abs(float64(y.v)), math.Abs(float64(x.v))
	var angle float64
	switch {
	case rise == 0 && run == 0:
	// The angle is 0 or π, which the sign of x decides below.
	case rise == run:
		// Two infinities come here, because dividing them would give NaN.
		angle = math.Pi / 4
	case rise > run:
		angle = math.Pi/2 - arctan(run/rise)
	default:
		angle = arctan(rise / run)
	}
	if math.Signbit(float64(x.v)) {
		angle = math.Pi - angle
	}
	return narrow(math.Copysign(angle, float64(y.v)))
}

// arctan returns the angle of a slope between 0 and 1.
func arctan(slope float64) float64 {
	var base, sum float64
	if slope > 0.4 {
		// Turn back by 45 degrees, to where the series is quick.
		base = math.Pi / 4
		slope = (slope - 1) / (slope + 1)
	}
	squared := float64(slope * slope)
	for n := 27; n > 0; n -= 2 {
		sum = 1/float64(n) - float64(sum*squared)
	}
	return base + float64(sum*slope)
}

// wideLength squares in float64, where no float32 overflows or rounds.
func wideLength(parts ...Scalar) float64 {
	var sum float64
	for _, p := range parts {
		sum += float64(float64(p.v) * float64(p.v))
	}
	return math.Sqrt(sum)
}

// unit serves both sizes of vector: a Vec2 leaves the third part zero.
func unit(v [3]Scalar) [3]Scalar {
	if length := wideLength(v[:]...); length != 0 {
		for i := range v {
			v[i] = narrow(float64(v[i].v) / length)
		}
	}
	return v
}
