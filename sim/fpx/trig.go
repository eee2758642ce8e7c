package fpx

// The series run with 30 fraction bits, so only the last rounding shows.
const (
	wideBits = 30
	wideOne  = 1 << wideBits
	widePi   = 3373259426
)

// Pi returns the Scalar nearest to π.
func Pi() Scalar { return narrow(widePi) }

// Sin returns the sine of x radians, within 0.51/65536 for every x.
func (x Scalar) Sin() Scalar { return sine(x.turns()) }

// Cos returns the cosine of x radians, within 0.51/65536 for every x.
func (x Scalar) Cos() Scalar { return sine(x.turns() + 1<<62) }

// turns returns the angle in units of 2^-64 turn; whole turns overflow away.
func (x Scalar) turns() uint64 {
	// A raw unit is 2^-16 radian, so it is 2^48 / 2π of these units.
	const perRaw = 44798133900177
	return uint64(x.raw) * perRaw
}

// sine folds an angle into the first quarter turn and sums the Taylor series.
func sine(turns uint64) Scalar {
	const quarter = 1 << 62
	within := turns % quarter
	if turns&quarter != 0 {
		within = quarter - within
	}
	angle := int64(within>>32) * widePi >> (wideBits + 1)
	squared := angle * angle >> wideBits
	sum := int64(wideOne)
	for n := int64(12); n > 0; n -= 2 {
		sum = wideOne - sum*squared>>wideBits/(n*(n+1))
	}
	sum = sum * angle >> wideBits
	if turns >= 2*quarter {
		sum = -sum
	}
	return narrow(sum)
}

// Atan2 returns the angle of the point (x, y), from -π to π, within
// 0.51/65536. Atan2(0, 0) is 0.
func Atan2(y, x Scalar) Scalar {
	rise, run := abs(int64(y.raw)), abs(int64(x.raw))
	var angle int64
	switch {
	case rise > run:
		angle = widePi/2 - arctan(run, rise)
	case run > 0:
		angle = arctan(rise, run)
	}
	if x.raw < 0 {
		angle = widePi - angle
	}
	if y.raw < 0 {
		angle = -angle
	}
	return narrow(angle)
}

// arctan returns the angle of a slope between 0 and 1.
func arctan(rise, run int64) int64 {
	var base int64
	if 5*rise > 2*run {
		// Turn back by 45 degrees, to where the series is quick.
		base = widePi / 4
		rise, run = rise-run, rise+run
	}
	slope := rise << wideBits / run
	squared := slope * slope >> wideBits
	var sum int64
	for n := int64(17); n > 0; n -= 2 {
		sum = wideOne/n - sum*squared>>wideBits
	}
	return base + sum*slope>>wideBits
}

// narrow rounds a number with wideBits of fraction to a Scalar.
func narrow(wide int64) Scalar { return Scalar{int32(shiftRound(wide, wideBits-fracBits))} }
