package f32

import (
	"fmt"
	"math"
	"testing"

	"github.com/laige-go/laige/internal/base/fnv1a"
	"github.com/laige-go/laige/sim/prng"
)

var f = FromFloat

func bitsOf(x Scalar) uint32 { return math.Float32bits(x.v) }

//go:noinline
func mulAdd(x, y, z Scalar) Scalar { return x.Mul(y).Add(z) }

func TestNeverFused(t *testing.T) {
	// The product is 1 + 2^-11 + 2^-24. Fused, the last term would survive.
	x := f(1 + 0x1p-12)
	if got := mulAdd(x, x, f(-1-0x1p-11)); got != f(0) {
		t.Errorf("x*x + z = %v, want 0", got)
	}
}

func TestOneNaN(t *testing.T) {
	zero, inf, odd := f(0), f(float32(math.Inf(1))), f(math.Float32frombits(0x7fc00123))
	for i, x := range []Scalar{
		zero.Div(zero), inf.Sub(inf), inf.Mul(zero), f(-1).Sqrt(), odd, odd.Neg(), odd.Abs(), odd.Add(zero),
		odd.Min(zero), zero.Max(odd), inf.Sin(), odd.Cos(), Atan2(odd, zero), Atan2(zero, odd), Vec2{odd, zero}.Hypot(),
	} {
		if bitsOf(x) != 0xffc00000 {
			t.Errorf("case %d: bits %08x, want ffc00000", i, bitsOf(x))
		}
	}
}

func TestValues(t *testing.T) {
	for i, c := range [][2]Scalar{
		{Vec2{f(3), f(4)}.Normalize().X, f(0.6)},
		{Vec2{}.Normalize().Y, f(0)},
		{Vec3{f(2), f(3), f(6)}.Length(), f(7)},
		{Vec3{Z: f(-9)}.Normalize().Z, f(-1)},
		{Vec2{f(0x3p100), f(0x4p100)}.Hypot(), f(0x5p100)},
		{Vec3{Z: f(2)}.Lerp(Vec3{Z: f(6)}, f(0.25)).Z, f(3)},
		{Vec2{f(0x3p100), f(0x4p100)}.Unit().X, f(0.6)},
		{Vec3{}.Unit().Z, f(0)},
		{f(2).Lerp(f(6), f(0.25)), f(3)},
		{f(5).Clamp(f(9), f(1)), f(1)},
		{f(-5).Clamp(f(0), f(1)), f(0)},
		{FromInt(f(2.5).Round()), f(2)},
		{FromInt(f(-0.5).Floor()), f(-1)},
		{FromInt(f(3e9).Round() - math.MaxInt32), f(0)},
		{FromInt(f(-1).Sqrt().Round()), f(0)},
		{Atan2(f(0), f(-1)), Pi()},
	} {
		if bitsOf(c[0]) != bitsOf(c[1]) {
			t.Errorf("case %d: got %v, want %v", i, c[0], c[1])
		}
	}
}

// Stored replays depend on these bits, so the hash may never change.
func TestAddedFunctionsAreAccurateAndFrozen(t *testing.T) {
	rand, sum := prng.New(1), fnv1a.Offset
	sample := func() Scalar { return FromInt(rand.Range(-1<<24, 1<<24)).Div(FromInt(16 << rand.Index(27))) }
	ulp := func(v float64) float64 { return math.Abs(v) * 0x1p-23 }
	for range 20000 {
		x, y := sample(), sample()
		a, b := float64(x.v), float64(y.v)
		check := func(name string, got Scalar, want, tolerance float64) {
			if math.Abs(float64(got.v)-want) > tolerance {
				t.Fatalf("%s(%v, %v) = %v, want %v", name, x, y, got, want)
			}
			sum = sum.Words(uint64(bitsOf(got)))
		}
		check("Sin", x.Sin(), math.Sin(a), 3.1e-8)
		check("Cos", x.Cos(), math.Cos(a), 3.1e-8)
		check("Atan2", Atan2(x, y), math.Atan2(a, b), ulp(math.Atan2(a, b)))
		check("Hypot", Vec2{x, y}.Hypot(), math.Hypot(a, b), ulp(math.Hypot(a, b)))
	}
	if sum != 0x268f695476608fc0 {
		t.Errorf("hash of the results = %#x", sum)
	}
}

func Example() {
	position, velocity, dt := FromInt(10), FromFloat(1.5), FromFloat(1.0/60)
	fmt.Println(position.Add(velocity.Mul(dt)))
	// Output: 10.025
}
