package diff

import (
	"cmp"
	"math"
	"strings"

	"github.com/laige-go/laige/internal/state/fields"
)

// Clues sum up all the differing fields of a step, listed or not.
type Clues struct {
	// Draws is the first draw count that differs, if one does.
	Draws fields.Pair

	// Floats is set if a float differs, and Rounding if some are as close as a
	// different rounding leaves them.
	Floats, Rounding bool

	roles uint
}

// Has reports whether a field with a role differs.
func (c Clues) Has(role fields.Role) bool { return c.roles>>role&1 != 0 }

// Only reports whether all the differing fields have one role.
func (c Clues) Only(role fields.Role) bool { return c.roles == 1<<role }

func (c *Clues) merge(other Clues) {
	c.Draws = cmp.Or(c.Draws, other.Draws)
	c.Floats = c.Floats || other.Floats
	c.Rounding = c.Rounding || other.Rounding
	c.roles |= other.roles
}

func (c *Clues) add(p fields.Pair) {
	// A field that one side lacks says nothing about draws.
	if p.Role == fields.Draws && !(p.A.Exists() && p.B.Exists()) {
		p.Role = fields.Plain
	}
	c.roles |= 1 << p.Role
	switch p.Role {
	case fields.Draws:
		// Fields arrive in no fixed order, so the name picks the first.
		if !c.Draws.A.Exists() || p.Path.String() < c.Draws.Path.String() {
			c.Draws = p
		}
	case fields.Plain:
		c.addFloats(p.A, p.B)
	}
}

// addFloats does nothing unless both values are floats.
func (c *Clues) addFloats(a, b fields.Value) {
	x, okA := a.Number()
	y, okB := b.Number()
	// Two whole numbers are more likely to have been counted than rounded.
	whole := x == math.Trunc(x) && y == math.Trunc(y)
	ulp := 0x1p-52
	switch untyped := a.Kind == fields.Untyped && !whole; {
	case !okA || !okB:
		return
	case a.Kind == fields.Float32, untyped && fitsFloat32(a.Text, x) && fitsFloat32(b.Text, y):
		ulp = 0x1p-23
	case a.Kind != fields.Float64 && !untyped:
		return
	}
	const few = 16
	c.Floats = true
	c.Rounding = c.Rounding || (!whole && math.Abs(x-y) <= few*ulp*max(math.Abs(x), math.Abs(y)))
}

// fitsFloat32 guesses the width of a float in a dump. Nine digits identify a
// float32, so more of them mean a wider number.
func fitsFloat32(printed string, v float64) bool {
	if strings.Contains(printed, "0x") {
		return float64(float32(v)) == v
	}
	mantissa, _, _ := strings.Cut(printed, "e")
	return len(strings.TrimLeft(strings.Replace(mantissa, ".", "", 1), "-0")) <= 9
}
