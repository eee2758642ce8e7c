package parsefuzz

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/laige-go/laige/internal/text"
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
		Corpus: configs,
		words:  []string{`"seed":1,`, `"determinism":{},`, "[[[[[[[[[[[[", "null", `\ud800`, "//", ",", " ", "\xff\xfe", "e9", ".0"},
		repair: changeNumber,
		check:  func(data []byte) (bool, error) { return checkConfig(parse, data) },
	}
}

// changeNumber swaps a mutant for a document that is still JSON, which is what
// reaches the checks of ranges.
func changeNumber(r *prng.Rand, _ []byte) []byte {
	data := configs[1+r.Index(len(configs)-1)]
	at := r.Index(len(data))
	skip := bytes.Index(data[at:], []byte(": "))
	if skip < 0 {
		return data
	}
	at += skip + len(": ")
	end := at + bytes.IndexAny(data[at:], ",}")
	return fmt.Appendf(nil, "%s%s%s", data[:at], numbers[r.Index(len(numbers))], data[end:])
}

func checkConfig(parse ConfigParser, data []byte) (bool, error) {
	config, _, refusal := parse(data, sim.Config{TickRate: 60})
	decoded, err := io.ReadAll(text.NewReader(bytes.NewReader(data)))
	isJSON := err == nil && json.Valid(decoded)
	switch malformed := errors.Is(refusal, sim.ErrMalformedInput); {
	case !isJSON && !malformed:
		return false, fmt.Errorf("this is not JSON, but the parser says %v", refusal)
	case refusal != nil && malformed == errors.Is(refusal, sim.ErrInvalidArgument):
		return false, fmt.Errorf("the refusal needs one of malformed_input and invalid_argument: %v", refusal)
	case refusal != nil:
		return false, nil
	case config.TickRate < 20 || config.TickRate > 120 || config.Capacity < 0 || config.Capacity > 65536:
		return true, fmt.Errorf("an accepted config is out of range: %+v", config)
	}
	plain := fmt.Appendf(nil, `{"tick_rate_hz":%d,"entity_budget":%d,"churn_per_frame_budget":%d,"seed":%d,"determinism":{"enabled":%t,"math":%q}}`,
		config.TickRate, config.Capacity, config.ChurnBudget, config.Seed, !config.Nondeterministic, config.Backend)
	if again, _, err := parse(plain, sim.Config{}); err != nil || again != config {
		return true, fmt.Errorf("an accepted config does not survive being written out: %+v became %+v (%v)", config, again, err)
	}
	return true, nil
}
