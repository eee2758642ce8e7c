package fields

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/text"
)

// clues are what the differing fields, listed or not, suggest.
type clues struct {
	otherSteps bool
	input      bool
	draws      explain.Field // the first draw count that differs
	rounding   bool          // some floats are a few ULP apart
	order      bool          // of free slots or archetypes
	values     bool          // anything else
}

func (c *clues) note(f explain.Field) {
	switch {
	case f.Name == "input" || strings.HasPrefix(f.Name, "input+"):
		c.input = true
	case strings.HasSuffix(f.Name, ".draws") && f.A != "" && f.B != "":
		if c.draws.Name == "" || f.Name < c.draws.Name {
			c.draws = f
		}
	case strings.HasPrefix(f.Name, "free[") || strings.HasPrefix(f.Name, "archetype["):
		c.order = true
	default:
		c.values = true
		c.rounding = c.rounding || fewULPApart(f.A, f.B)
	}
}

func (c *clues) advice(step string, cause explain.Cause) string {
	step = text.Word(step)
	switch {
	case cause == explain.Seed:
		return "The seeds differ, so these are two different games."
	case cause == explain.Input:
		return "The input differs, so look at how each side gathered or received it."
	case cause == explain.Outside:
		return "The seeds and the input agree, so the game keeps state outside its world: look for a package variable, a map loop or a clock."
	case cause == explain.FreshWorld || cause == explain.Rollback:
		return fmt.Sprintf("%s depends on something that a snapshot does not hold, such as a package variable or a cache in its closure: move it into a component or a singleton, or rebuild it in Hooks.AfterRestore.", step)
	case c.otherSteps:
		return "The two sides run different steps at this point: compare their lists of systems and the order."
	case c.input:
		return "The two sides were given different input: look at the bot, the logs or the network code, not at the systems."
	case c.draws.Name != "":
		return fmt.Sprintf("One side made an extra draw in %s (%v): look for a draw that depends on something local, such as the camera, a sound or a setting.", step, c.draws)
	case c.rounding:
		return fmt.Sprintf("Floats are a few ULP apart after %s: look for a fused multiply-add (write float32(x*y)+z) or a call of package math, or use sim/f32 or sim/fpx.", step)
	case c.order && !c.values:
		return fmt.Sprintf("%s destroyed entities or added components in a different order, which changes later slots and loops: look for a loop over a map.", step)
	case cause == explain.Unstable:
		return fmt.Sprintf("The same command gives different results in %s: look for a loop over a map, an unstable sort, the clock, goroutines or math/rand.", step)
	}
	return fmt.Sprintf("Each side repeats itself, so what differs is the build or the arguments: look in %s for changed code, an unstable sort, or int where the width matters.", step)
}

// fewULPApart reports whether two printed values are floats that a different
// rounding could explain.
func fewULPApart(a, b string) bool {
	const few = 16
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	if errA != nil || errB != nil || !strings.ContainsAny(a+b, ".ep") {
		return false
	}
	ulp := 0x1p-52
	if isFloat32(a, x) && isFloat32(b, y) {
		ulp = 0x1p-23
	}
	return math.Abs(x-y) <= few*ulp*max(math.Abs(x), math.Abs(y))
}

// isFloat32 guesses from the digits. Nine identify a float32, and a fixed-point
// value with a fine fraction prints more.
func isFloat32(s string, v float64) bool {
	if strings.Contains(s, "0x") {
		return float64(float32(v)) == v
	}
	mantissa, _, _ := strings.Cut(s, "e")
	return len(strings.TrimLeft(strings.Replace(mantissa, ".", "", 1), "-0")) <= 9
}
