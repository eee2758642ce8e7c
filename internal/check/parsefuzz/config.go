package parsefuzz

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

// A ConfigParser has the signature of [sim.ParseConfig].
type ConfigParser func(data []byte, base sim.Config) (sim.Config, []string, error)

var configs = [][]byte{
	[]byte(`{}`),
	[]byte(`{"version": 1, "tick_rate_hz": 60, "entity_budget": 64, "churn_per_frame_budget": 256, "seed": 42}`),
	[]byte("\ufeff{\r\n\"seed\": 18446744073709551615,\r\n\"determinism\": {\"enabled\": false, \"math\": \"float_pinned_32\"}}"),
	[]byte(`{"tick_rate_hz": 1.2e2, "budgets": {"system_time_default_ms": 0.5, "particles_per_frame": 0},
		"camera": {"fov_degrees": 90, "zoom": 1}, "asset_roots": ["a", "\u00e9"], "extra": [[null, {"k": true}]]}`),
}

var numbers = []string{"0", "-0", "19", "20", "120", "121", "65536", "65537", "6e1", "0.5", "1e999999999", "1e-999", "4294967296", "18446744073709551616"}

// Config returns the json_parse target for a config parser.
func Config(parse ConfigParser) Target {
	return Target{
		Name:   "json_parse",
		Corpus: func() [][]byte { return configs },
		words:  []string{`"seed":1,`, `"determinism":{},`, "[[[[[[[[[[[[", "null", `\ud800`, "//", ",", " ", "\xff\xfe", "e9", ".0"},
		edges:  configEdges,
		repair: changeNumber,
		check:  func(data []byte) (bool, error) { return checkConfig(parse, data) },
	}
}

// changeNumber swaps a mutant for a document that is still JSON, which is what
// reaches the checks of ranges.
func changeNumber(r *prng.Rand, _ []byte) []byte {
	data := configs[1+r.Index(len(configs)-1)]
	start := r.Index(len(data))
	skip := bytes.Index(data[start:], []byte(": "))
	if skip < 0 {
		return data
	}
	start += skip + len(": ")
	end := start + bytes.IndexAny(data[start:], ",}")
	return fmt.Appendf(nil, "%s%s%s", data[:start], numbers[r.Index(len(numbers))], data[end:])
}

// configEdges gives each key each value that is at or just past some limit, and
// breaks each rule of the syntax once.
func configEdges() [][]byte {
	values := slices.Concat(numbers, []string{
		"1", "2", "-1", "-60", "60.0", "60.5", "6000e-2", "1E1", "180", "180.5", "4294967295", "9007199254740993",
		"18446744073709551615", "1.8446744073709551615e19", "true", "false", "null", `"60"`, `"true"`, `""`, "[]", "{}", `["a"]`, `[""]`, "[1]",
		`"fixed_point_16_16"`, `"float_pinned_32"`, `"Float_Pinned_32"`,
	})
	var documents []string
	for _, path := range slices.Sorted(maps.Keys(rules)) {
		section, name, nested := strings.Cut(path, ".")
		wrap := func(members string) string { return fmt.Sprintf(`{%q: {%s}}`, section, members) }
		if !nested {
			name = path
			wrap = func(members string) string { return "{" + members + "}" }
		}
		for _, value := range values {
			documents = append(documents, wrap(fmt.Sprintf("%q: %s", name, value)))
		}
		documents = append(documents,
			wrap(fmt.Sprintf("%[1]q: 60, %[1]q: 60", name)),
			wrap(fmt.Sprintf("%q: 100", strings.ToUpper(name))),
			fmt.Sprintf(`{"other": {%q: 100}}`, name),
			fmt.Sprintf(`{"version": 1, %q: 100}`, path))
	}
	nest := func(levels int) string {
		return `{"x": ` + strings.Repeat("[", levels-1) + strings.Repeat("]", levels-1) + "}"
	}
	pad := func(size int) string { return "{" + strings.Repeat(" ", size-2) + "}" }
	documents = append(documents, nest(maxLevels), nest(maxLevels+1), pad(maxConfigBytes), pad(maxConfigBytes+1),
		`{"x": [{"k": 1, "k": 1}]}`, `{"seed": 1, "\u0073eed": 1}`, `{"\u0073eed": 7}`, `{"a": {"k": 1}, "b": {"k": 1}}`,
		"{\"x\": \"\xc3\"}", "{\"\xff\": 1}", `{} {}`, `{}x`, `{"seed": 1,}`, `{"seed": 01}`, `[]`, `1`, `null`, ``)
	edges := make([][]byte, len(documents))
	for i, document := range documents {
		edges[i] = []byte(document)
	}
	return edges
}

// checkConfig holds a parser to the oracle: the same verdict, the same config,
// and as many warnings.
func checkConfig(parse ConfigParser, data []byte) (accepted bool, err error) {
	// No setting is zero, so a parser that drops one is found out.
	base := sim.Config{TickRate: 33, Capacity: 3, ChurnBudget: 5, Seed: 77, Backend: sim.PinnedFloat, Nondeterministic: len(data)%2 == 0}
	config, warnings, refusal := parse(data, base)
	want := readByTheBook(data, base)
	switch {
	case want.refusal == nil && refusal != nil:
		return false, fmt.Errorf("this config is valid, but the parser says %v", refusal)
	case want.refusal != nil && (!errors.Is(refusal, want.refusal) || errors.Is(refusal, sim.ErrMalformedInput) == errors.Is(refusal, sim.ErrInvalidArgument)):
		return false, fmt.Errorf("this config is %v (%s), but the parser says %v", want.refusal, want.why, refusal)
	case refusal != nil:
		return false, nil
	case config != want.config:
		return true, fmt.Errorf("this config means %+v, but the parser says %+v", want.config, config)
	case len(warnings) != want.warnings:
		return true, fmt.Errorf("this config calls for %d warnings, but the parser gives %q", want.warnings, warnings)
	}
	return true, nil
}
