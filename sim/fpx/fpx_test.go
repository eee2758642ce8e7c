package fpx

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/laige-go/laige/internal/base/fnv1a"
	"github.com/laige-go/laige/sim/prng"
)

var (
	r, n            = FromRaw, FromInt
	highest, lowest = r(math.MaxInt32), r(math.MinInt32)
)

func TestValues(t *testing.T) {
	unit := Vec2{n(3), n(4)}.Normalize()
	for i, c := range [][2]Scalar{
		// Printed by the C++ engine.
		{r(1).Mul(r(0x8000)), r(0)},
		{r(1).Mul(r(0x18000)), r(2)},
		{r(-3).Mul(r(0x4000)), r(-1)},
		{n(181).Mul(n(182)), highest},
		{n(3).Div(n(5)), r(39322)},
		{r(3).Div(r(131072)), r(2)},
		{highest.Div(lowest), r(-65536)},
		{n(2).Sqrt(), r(92682)},
		{n(3).Sqrt(), r(113512)},
		{r(r(0x18000).Round()), r(2)},
		{r(highest.Round()), r(32768)},
		{lowest.Neg(), highest},
		{lowest.Lerp(highest, r(0x8000)), r(0)},
		{unit.X, r(39322)},
		{unit.Y, r(52429)},
		// Read from its source.
		{r(-1).Div(r(98304)), r(1)},
		{r(1).Div(r(0)), highest},
		{r(-1).Div(r(0)), lowest},
		{lowest.Div(r(0)), lowest},
		{r(0).Div(r(0)), r(0)},
		{n(-4).Sqrt(), r(0)},
		{FromFloat(float32(math.NaN())), r(0)},
		{FromFloat(float32(math.Inf(-1))), lowest},
		{FromFloat(3e9), highest},
		{FromFloat(2.5 / 65536), r(2)},
		{n(5).Clamp(n(9), n(1)), n(1)},
		{Vec2{n(300), n(400)}.Length(), n(500)},
		{Vec3{n(2), n(3), n(6)}.Length(), n(7)},
		{Vec3{}.Normalize().Z, r(0)},
		{Vec3{Z: n(-9)}.Normalize().Z, n(-1)},
		// Ours.
		{Vec2{n(3000), n(-4000)}.Hypot(), n(5000)},
		{Vec3{lowest, lowest, lowest}.Hypot(), highest},
		{Vec3{Z: n(2)}.Lerp(Vec3{Z: n(6)}, r(0x4000)).Z, n(3)},
		{Vec2{Y: n(2)}.Lerp(Vec2{Y: n(6)}, r(0x4000)).Y, n(3)},
		{Vec2{n(600), n(800)}.Unit().X, r(39322)},
		{Vec3{Z: r(-1)}.Unit().Z, n(-1)},
		{Vec2{}.Unit().X, n(0)},
		{lowest.Abs(), highest},
		{n(40000), highest},
		{r(r(-1).Floor()), r(-1)},
		{n(1).Min(n(-1)).Max(n(-2)), n(-1)},
		{Pi(), r(205887)},
		{Atan2(n(0), n(0)), n(0)},
		{Atan2(n(0), n(-1)), Pi()},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got raw %d, want raw %d", i, c[0].raw, c[1].raw)
		}
	}
}

// sample draws Scalars of every magnitude.
func sample(rand *prng.Rand) Scalar { return r(int32(rand.Uint64()) >> rand.Index(32)) }

func TestAccuracy(t *testing.T) {
	rand := prng.New(1)
	exact := func(x Scalar) float64 { return float64(x.raw) / one }
	for range 50000 {
		x, y := sample(&rand), sample(&rand)
		a, b := exact(x), exact(y)
		check := func(name string, got Scalar, want, steps float64) {
			if want = min(max(want, exact(lowest)), exact(highest)); math.Abs(exact(got)-want)*one > steps {
				t.Fatalf("%s(%v, %v) = %v, want %v", name, x, y, got, want)
			}
		}
		check("Add", x.Add(y), a+b, 0)
		check("Sub", x.Sub(y), a-b, 0)
		check("Mul", x.Mul(y), a*b, 0.5)
		if q := a / b; b != 0 && (q >= 0 || q <= -1.0/one) {
			check("Div", x.Div(y), q, 0.5)
		}
		check("Sqrt", x.Abs().Sqrt(), math.Sqrt(exact(x.Abs())), 0.5)
		check("Hypot", Vec2{x, y}.Hypot(), math.Hypot(a, b), 0.50001)
		if a != 0 {
			check("Unit", Vec2{x, y}.Unit().X, a/math.Hypot(a, b), 0.51)
		}
		check("Sin", x.Sin(), math.Sin(a), 0.51)
		check("Cos", x.Cos(), math.Cos(a), 0.51)
		check("Atan2", Atan2(x, y), math.Atan2(a, b), 0.51)
		if got, _ := new(big.Rat).SetString(x.String()); got.Cmp(big.NewRat(int64(x.raw), one)) != 0 {
			t.Fatalf("raw %d prints as %v", x.raw, x)
		}
	}
}

// Stored replays depend on these bits, so they may never change.
func TestAddedFunctionsAreFrozen(t *testing.T) {
	rand, sum := prng.New(2), fnv1a.Offset
	for range 10000 {
		x, y := sample(&rand), sample(&rand)
		for _, v := range []Scalar{x.Sin(), x.Cos(), Atan2(x, y), Vec2{x, y}.Hypot(), Vec2{x, y}.Unit().X, FromFloat(x.Float32())} {
			sum = sum.Words(uint64(v.raw))
		}
	}
	if sum != 0x394aafeb6e0c1a13 {
		t.Errorf("hash of the results = %#x", sum)
	}
}

func Example() {
	position := Vec2{X: FromInt(3), Y: FromInt(4)}
	fmt.Println(position.Hypot(), position.Scale(FromFloat(0.25)))
	fmt.Println(FromInt(1).Div(FromInt(3)))
	// Output:
	// 5 {0.75 1}
	// 0.3333282470703125
}
