package parsefuzz

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/sim"
)

// This file is the config format a second time, as docs/formats.md has it, on
// encoding/json and exact arithmetic. It shares only the decoding of UTF-16
// with package sim.

const (
	maxConfigBytes = 1 << 20
	maxLevels      = 32

	// Beyond this number of unknown keys, one more warning counts the rest.
	maxUnknownKeys = 20
)

// A reading is what a config must be taken for.
type reading struct {
	config   sim.Config
	warnings int

	// refusal is the code of the error, if there must be one.
	refusal error
	why     string
}

// A rule reports whether a value is good for a key, and applies it.
type rule func(c *sim.Config, value []byte) bool

// rules has each key by its path. A section has no rule of its own.
var rules = map[string]rule{
	"version":                integer(1, 1, func(*sim.Config, uint64) {}),
	"tick_rate_hz":           integer(20, 120, func(c *sim.Config, n uint64) { c.TickRate = int(n) }),
	"entity_budget":          integer(0, 65536, func(c *sim.Config, n uint64) { c.Capacity = int(n) }),
	"churn_per_frame_budget": integer(0, math.MaxUint32, func(c *sim.Config, n uint64) { c.ChurnBudget = uint32(n) }),
	"seed":                   integer(0, math.MaxUint64, func(c *sim.Config, n uint64) { c.Seed = n }),
	"determinism":            nil,
	"determinism.enabled": func(c *sim.Config, value []byte) bool {
		c.Nondeterministic = string(value) == "false"
		return c.Nondeterministic || string(value) == "true"
	},
	"determinism.math": func(c *sim.Config, value []byte) bool {
		var name string
		json.Unmarshal(value, &name) // Anything but a string leaves it empty.
		i := slices.Index([]string{"fixed_point_16_16", "float_pinned_32"}, name)
		c.Backend = sim.Backend(i)
		return i >= 0
	},
	"budgets":                        nil,
	"budgets.system_time_default_ms": number(func(x float64) bool { return x > 0 }),
	"budgets.draw_calls_per_frame":   integer(0, math.MaxUint32, func(*sim.Config, uint64) {}),
	"budgets.particles_per_frame":    integer(0, math.MaxUint32, func(*sim.Config, uint64) {}),
	"camera":                         nil,
	"camera.fov_degrees":             number(func(x float64) bool { return x > 0 && x <= 180 }),
	"camera.zoom":                    number(func(x float64) bool { return x > 0 }),
	"camera.follow_lerp_per_sec":     number(func(x float64) bool { return x >= 0 }),
	"asset_roots": func(_ *sim.Config, value []byte) bool {
		var roots []string
		return value[0] == '[' && json.Unmarshal(value, &roots) == nil && !slices.Contains(roots, "")
	},
}

func integer(lo, hi uint64, store func(*sim.Config, uint64)) rule {
	return func(c *sim.Config, value []byte) bool {
		// With a huge exponent a number is zero, or no uint64, and slow to work out.
		mantissa, exponent, _ := strings.Cut(strings.ToLower(string(value)), "e")
		exact, ok := new(big.Rat).SetString(mantissa)
		if power, _ := strconv.ParseFloat(exponent, 64); ok && exact.Sign() != 0 {
			ok = math.Abs(power) <= float64(len(mantissa)+20)
			if ok {
				exact.SetString(string(value))
			}
		}
		if !ok || !exact.IsInt() || !exact.Num().IsUint64() {
			return false
		}
		n := exact.Num().Uint64()
		store(c, n)
		return lo <= n && n <= hi
	}
}

func number(good func(float64) bool) rule {
	return func(_ *sim.Config, value []byte) bool {
		var x *float64
		return json.Unmarshal(value, &x) == nil && x != nil && good(*x)
	}
}

func readByTheBook(data []byte, base sim.Config) reading {
	decoded, err := io.ReadAll(text.NewReader(bytes.NewReader(data)))
	tokens := json.NewDecoder(bytes.NewReader(decoded))
	tokens.UseNumber()
	switch {
	case err != nil || len(decoded) > maxConfigBytes || !utf8.Valid(decoded) || !json.Valid(decoded):
		return reading{refusal: sim.ErrMalformedInput, why: "it is too long, or not JSON"}
	case !isStrict(tokens, 1):
		return reading{refusal: sim.ErrMalformedInput, why: "it is too deep, or repeats a key"}
	}
	r := reading{config: base}
	members := r.applyObject("", decoded)
	r.warnings = min(r.warnings, maxUnknownKeys+1)
	if _, ok := members["version"]; !ok {
		r.warnings++
	}
	return r
}

// isStrict reads one value, and reports whether it keeps the rules that JSON itself lacks.
func isStrict(tokens *json.Decoder, level int) bool {
	first, _ := tokens.Token() // The document is valid JSON.
	if _, nested := first.(json.Delim); !nested {
		return true
	}
	seen := map[json.Token]bool{}
	for tokens.More() {
		if first == json.Delim('{') {
			key, _ := tokens.Token()
			if seen[key] {
				return false
			}
			seen[key] = true
		}
		if !isStrict(tokens, level+1) {
			return false
		}
	}
	tokens.Token()
	return level <= maxLevels
}

// applyObject applies the members of an object whose keys have a prefix, and returns them.
func (r *reading) applyObject(prefix string, object []byte) map[string]json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil || members == nil {
		r.refusal, r.why = sim.ErrInvalidArgument, "it needs an object"
	}
	for name, value := range members {
		apply, known := rules[prefix+name]
		switch {
		case !known || strings.Contains(name, "."):
			r.warnings++
		case apply == nil:
			r.applyObject(name+".", value)
		case !apply(&r.config, value):
			r.refusal, r.why = sim.ErrInvalidArgument, prefix+name+" has a wrong type or range"
		}
	}
	return members
}
