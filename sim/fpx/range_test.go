package fpx

import (
	"math"
	"math/rand/v2"
	"testing"
)

// anyScalar has sizes of every magnitude.
func anyScalar(r *rand.Rand) Scalar {
	positive := r.Int32() >> r.IntN(31)
	return Scalar{positive - r.Int32()>>r.IntN(31)}
}

func asFloat(x Scalar) float64 { return float64(x.raw) / (1 << fracBits) }

func isSaturated(x Scalar) bool { return x.raw == math.MaxInt32 || x.raw == math.MinInt32 }

func TestLengthAndDirectionAreRightOrAsInCPP(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		v := Vec3{anyScalar(r), anyScalar(r), anyScalar(r)}
		length, direction := v.Length(), v.Normalize()
		if flat, space := (Vec2{v.X, v.Y}), (Vec3{X: v.X, Y: v.Y}); flat.Length() != space.Length() || flat.Normalize().Y != space.Normalize().Y {
			t.Fatalf("%v differs from %v", flat, space)
		}
		if cpp := v.Dot(v); !isSaturated(cpp) {
			if length != cpp.Sqrt() || (cpp.raw > 0 && direction.X != v.X.Div(length)) {
				t.Fatalf("%v has the length %v and the direction %v, which the C++ engine does not give", v, length, direction)
			}
			continue
		}
		want := math.Hypot(math.Hypot(asFloat(v.X), asFloat(v.Y)), asFloat(v.Z))
		if math.Abs(asFloat(length)-min(want, 32768)) > 2e-5 || math.Abs(asFloat(direction.X)-asFloat(v.X)/want) > 2e-5 {
			t.Fatalf("%v has the length %v and the direction %v, want %v and %v", v, length, direction, want, asFloat(v.X)/want)
		}
	}
}

func TestLerpIsRightOrAsInCPP(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 20000 {
		x, y, share := anyScalar(r), anyScalar(r), anyScalar(r)
		got := x.Lerp(y, share)
		want := min(max(asFloat(x)+(asFloat(y)-asFloat(x))*asFloat(share), -32768), 32768)
		if math.Abs(asFloat(got)-want) > 2e-5 {
			t.Fatalf("Lerp(%v, %v, %v) = %v, want %v", x, y, share, got, want)
		}
		gap := y.Sub(x)
		if part := gap.Mul(share); !isSaturated(gap) && !isSaturated(part) && got != x.Add(part) {
			t.Fatalf("Lerp(%v, %v, %v) = %v, which the C++ engine does not give", x, y, share, got)
		}
	}
	if got := FromInt(-20000).Lerp(FromInt(20000), FromInt(1)); got != FromInt(20000) {
		t.Errorf("Lerp(-20000, 20000, 1) = %v", got)
	}
}
