package sim_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/laige-go/laige/sim"
)

var base = sim.Config{TickRate: 60, Capacity: 5, ChurnBudget: 256, Seed: 9}

func TestConfigValues(t *testing.T) {
	everything := `{"version": 1.0, "tick_rate_hz": 1.2e2, "entity_budget": 65536, "churn_per_frame_budget": 4294967295,
		"seed": 18446744073709551615, "determinism": {"enabled": false, "math": "float_pinned_32"},
		"budgets": {"system_time_default_ms": 0.5, "draw_calls_per_frame": 0, "particles_per_frame": 7},
		"camera": {"fov_degrees": 180, "zoom": 0.1, "follow_lerp_per_sec": 0}, "asset_roots": ["a"]}`
	for text, want := range map[string]sim.Config{
		`{"version": 1}`: base,
		everything:       {120, 65536, 1<<32 - 1, 1<<64 - 1, sim.PinnedFloat, true},
		`{"version": 1, "tick_rate_hz": 2000E-2, "entity_budget": -0.0, "seed": 9007199254740993}`: {TickRate: 20, ChurnBudget: 256, Seed: 1<<53 + 1},
		"\xfe\xff\x00{\x00\"\x00v\x00e\x00r\x00s\x00i\x00o\x00n\x00\"\x00:\x001\x00}":              base,
		`{"version": 1}` + strings.Repeat(" ", 1<<20-14):                                           base,
	} {
		if got, warnings, err := sim.ParseConfig([]byte(text), base); got != want || err != nil || warnings != nil {
			t.Errorf("%.80s\ngave %+v, %v, %v", text, got, warnings, err)
		}
	}
}

func TestConfigRefusals(t *testing.T) {
	nested := func(depth int) string {
		return `{"x":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	if _, _, err := sim.ParseConfig([]byte(nested(32)), base); err != nil {
		t.Errorf("32 levels: %v", err)
	}
	for code, cases := range map[error]map[string]string{
		sim.ErrMalformedInput: {
			"":                                    "empty",
			`{"seed": 1,`:                         "cut off",
			`{"seed": 1`:                          "cut off",
			"{\n\"seed\": 1,\n\"s\\u0065ed\": 2}": `line 3: duplicate key "seed"`,
			`{"x": {"a": 1, "a": 1}}`:             "duplicate key",
			"{\n\"a\": \"caf\xe9\"}":              "line 2: invalid UTF-8",
			"{\n\"seed\": 1 // why\n}":            "line 2: JSON has no comments",
			"# config\n{}":                        "line 1: JSON has no comments",
			"{\"seed\": 1,\n}":                    "line 2: trailing comma",
			`{"asset_roots": ["a",]}`:             "trailing comma",
			`{'seed': 1}`:                         "straight double quotes",
			`{“seed”: 1}`:                         "straight double quotes",
			`{seed: 1}`:                           "a key needs double quotes",
			`{"seed": 0x1F}`:                      "no hex",
			`{"a": -Infinity}`:                    "finite",
			`{"seed": 007}`:                       "leading zeros",
			`{"seed": 1,000}`:                     "without separators",
			"{\"seed\":\u00a01}":                  "U+00A0",
			`{"a": 1 "b": 2}`:                     "a comma is missing",
			`{"a": True}`:                         "lower case",
			`{"asset_roots": ["C:\games"]}`:       "backslash",
			`{"a": "\\\u12x"}`:                    "backslash",
			"{\"a\": \"\\\\\n\"}":                 "line break",
			`{"a" "b"}`:                           "a colon is missing",
			`{"a": nul}`:                          "lower case",
			`{"a": fixed}`:                        "double quotes",
			`{"a": [1;]}`:                         "no ';' here",
			strings.Repeat("[", 20000):            "more than 32 levels",
			"seed: 1":                             "not JSON",
			"{}{}":                                "more text after",
			nested(33):                            "more than 32 levels",
			"{}" + strings.Repeat(" ", 1<<20-1):   "at most 1 MiB",
		},
		sim.ErrInvalidArgument: {
			`[]`:                                         "must be an object",
			`{"version": 2}`:                             "version must be 1, not 2",
			`{"tick_rate_hz": 19}`:                       "in 20..120, not 19",
			`{"tick_rate_hz": 121}`:                      "in 20..120",
			`{"tick_rate_hz": 60.5}`:                     "an integer",
			"{\n\"tick_rate_hz\": \"60\"}":               `line 2: tick_rate_hz must be an integer in 20..120, not the string "60"; remove the quotes`,
			`{"entity_budget": 65537}`:                   "entity_budget",
			`{"churn_per_frame_budget": 4294967296}`:     "churn",
			`{"seed": -1}`:                               "seed",
			`{"seed": 18446744073709551616}`:             "seed",
			`{"seed": 1e99999999999999999999}`:           "seed",
			`{"seed": null}`:                             "not null",
			`{"determinism": true}`:                      "an object",
			`{"determinism": {"enabled": 1}}`:            "true or false",
			`{"determinism": {"math": "double"}}`:        "fixed_point_16_16 or float_pinned_32",
			`{"budgets": {"system_time_default_ms": 0}}`: "above 0",
			`{"budgets": {"draw_calls_per_frame": -1}}`:  "draw_calls",
			`{"budgets": {"particles_per_frame": 0.5}}`:  "particles",
			`{"camera": {"fov_degrees": 180.5}}`:         "at most 180",
			`{"camera": {"zoom": 0}}`:                    "zoom",
			`{"camera": {"follow_lerp_per_sec": -1}}`:    "at least 0",
			`{"asset_roots": [""]}`:                      "non-empty",
		},
	} {
		for text, want := range cases {
			_, _, err := sim.ParseConfig([]byte(text), base)
			wantError(t, err, code, want)
		}
	}
}

func TestConfigWarnings(t *testing.T) {
	got, warnings, err := sim.ParseConfig([]byte(`{"Seed": 1, "math": 1, "determinism": {"enabeld": false, "seed": 2}, "colour": 1}`), base)
	want := []string{
		`line 1: unknown key "Seed" is ignored; did you mean "seed"?`,
		`line 1: unknown key "math" is ignored; did you mean "math" inside "determinism"?`,
		`line 1: unknown key "determinism.enabeld" is ignored; did you mean "enabled"?`,
		`line 1: unknown key "determinism.seed" is ignored; did you mean "seed" at the top level?`,
		`line 1: unknown key "colour" is ignored`,
		`"version" is missing; assuming 1`,
	}
	if got != base || err != nil || !slices.Equal(warnings, want) {
		t.Errorf("got %+v, %v and\n%s", got, err, strings.Join(warnings, "\n"))
	}
}
