package fields

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/laige-go/laige/explain"
)

// Clues sum up all the differing fields of a step, listed or not.
type Clues struct {
	// Draws is the first draw count that differs, if one does.
	Draws explain.Field

	// Rounding is set if some floats are as close as a different rounding leaves them.
	Rounding bool

	kinds uint
}

// Has reports whether a field of one of the kinds differs.
func (c Clues) Has(kinds ...Kind) bool {
	for _, kind := range kinds {
		if c.kinds>>kind&1 != 0 {
			return true
		}
	}
	return false
}

// Only reports whether all the differing fields are of one kind.
func (c Clues) Only(kind Kind) bool { return c.kinds == 1<<kind }

func (c *Clues) merge(other Clues) {
	c.Draws = cmp.Or(c.Draws, other.Draws)
	c.Rounding = c.Rounding || other.Rounding
	c.kinds |= other.kinds
}

func (c *Clues) note(f explain.Field, kind Kind) {
	// A field that one side lacks says nothing about arithmetic or draws.
	if (f.A == "" || f.B == "") && (kind == Float32 || kind == Float64 || kind == Draws) {
		kind = Exact
	}
	if kind == Unknown {
		kind = guessKind(f)
	}
	c.kinds |= 1 << kind
	switch kind {
	case Draws:
		// Fields arrive in no fixed order, so the name picks the first.
		if c.Draws.Name == "" || f.Name < c.Draws.Name {
			c.Draws = f
		}
	case Float32:
		c.Rounding = c.Rounding || fewULPApart(f, 0x1p-23)
	case Float64:
		c.Rounding = c.Rounding || fewULPApart(f, 0x1p-52)
	}
}

// guessKind takes a value of a text dump for a float if it has a fraction.
// Nine digits identify a float32, so more of them mean a wider number.
func guessKind(f explain.Field) Kind {
	x, y, ok := parseBoth(f)
	switch {
	case !ok || isWhole(x) && isWhole(y):
		return Unknown
	case fitsFloat32(f.A, x) && fitsFloat32(f.B, y):
		return Float32
	}
	return Float64
}

func fitsFloat32(printed string, v float64) bool {
	if strings.Contains(printed, "0x") {
		return float64(float32(v)) == v
	}
	mantissa, _, _ := strings.Cut(printed, "e")
	return len(strings.TrimLeft(strings.Replace(mantissa, ".", "", 1), "-0")) <= 9
}

// fewULPApart reports whether a different rounding could explain two floats.
// Two whole numbers are more likely to have been counted.
func fewULPApart(f explain.Field, ulp float64) bool {
	const few = 16
	x, y, ok := parseBoth(f)
	return ok && !(isWhole(x) && isWhole(y)) && math.Abs(x-y) <= few*ulp*max(math.Abs(x), math.Abs(y))
}

func parseBoth(f explain.Field) (x, y float64, ok bool) {
	x, errA := strconv.ParseFloat(f.A, 64)
	y, errB := strconv.ParseFloat(f.B, 64)
	return x, y, errA == nil && errB == nil
}

func isWhole(v float64) bool { return v == math.Trunc(v) }
