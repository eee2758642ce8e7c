package parsefuzz

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/base/mutate"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

func sweep(target Target, seed uint64) Result {
	return target.Fuzz(mutate.Sweep{Seed: seed, Runs: 1000, Shards: 1}, func(_, _ uint64) {})
}

// The counts show that the inputs are the same on every platform, and that
// many of them get deep into the parser.
func TestOurParsersPass(t *testing.T) {
	if got := sweep(Targets()[0], 0x1F055EED); got.Fault != nil || got.Accepted != 52 {
		t.Errorf("replay_parse: %+v", got)
	}
	if got := sweep(Targets()[1], 0xab); got.Fault != nil || got.Accepted != 222 {
		t.Errorf("json_parse: %+v", got)
	}
}

func TestPlantedFaultsAreFound(t *testing.T) {
	for want, target := range map[string]Target{
		"the readers disagree": Log(func(data []byte) (*replay.Log, error) {
			if log, err := replay.Parse(repairChecksum(nil, slices.Clone(data))); err == nil {
				return log, nil // whatever the checksum was
			}
			return replay.Parse(data)
		}),
		"frames, but the parser says": Log(func(data []byte) (*replay.Log, error) {
			if _, err := replay.Parse(data); err != nil {
				return nil, err
			}
			return replay.Parse(encode())
		}),
		"lacks malformed_input": Log(func(data []byte) (*replay.Log, error) {
			log, err := replay.Parse(data)
			if err != nil {
				err = errors.New(err.Error())
			}
			return log, err
		}),
		"panic": Log(func(data []byte) (*replay.Log, error) { _ = data[39]; return replay.Parse(data) }),
	} {
		if got := sweep(target, 1); got.Fault == nil || !strings.Contains(got.Fault.Error(), want) {
			t.Errorf("got %v, want %q", got.Fault, want)
		}
	}
}

// Each bug is planted as a parser that takes some document for another.
func TestPlantedConfigBugsAreFound(t *testing.T) {
	for bug, swap := range map[string][2]string{
		"a rate of 121 is let through":    {`"tick_rate_hz": 121\b`, `"tick_rate_hz": 120`},
		"a rate of 20 is refused":         {`"tick_rate_hz": 20\b`, `"tick_rate_hz": 19`},
		"a fraction is cut off":           {`"entity_budget": 60\.5`, `"entity_budget": 60`},
		"a seed goes through a float":     {`9007199254740993`, `9007199254740992`},
		"a sign is dropped":               {`"seed": -`, `"seed": `},
		"the churn budget wraps":          {`"churn_per_frame_budget": 4294967296`, `"churn_per_frame_budget": 0`},
		"a repeated key is let through":   {`"seed": 60, "seed"`, `"seed"`},
		"keys are matched in any case":    {`"SEED"`, `"seed"`},
		"enabled is read the wrong way":   {`"enabled": true`, `"enabled": false`},
		"33 levels are let through":       {`\[(\[{31}\]{31})\]`, `$1`},
		"text after the end is ignored":   {`\}x$`, `}`},
		"invalid UTF-8 is replaced":       {`"x": "[^\x00-\x7f]"`, `"x": "?"`},
		"an unknown key gives no warning": {`"other": \{[^}]*\}`, ``},
		"an empty root is let through":    {`\[""\]`, `[]`},
		"a zoom of 0 is let through":      {`"zoom": 0\}`, `"zoom": 1}`},
		"a comment is let through":        {`//`, ``},
	} {
		pattern := regexp.MustCompile(swap[0])
		target := Config(func(data []byte, base sim.Config) (sim.Config, []string, error) {
			return sim.ParseConfig(pattern.ReplaceAll(data, []byte(swap[1])), base)
		})
		if got := sweep(target, 0x1F055EED); got.Fault == nil {
			t.Errorf("not found: %s", bug)
		}
	}
}

// A bug in the reader that both of its uses share has only the oracle against it.
func TestTheLogOracleKnowsEachRule(t *testing.T) {
	small := encode([]byte{1, 2, 3}, nil)
	last := len(small) - trailerSize
	for rule, breaks := range map[string]func(log []byte) bool{
		"the reserved field":      func(log []byte) bool { return len(log) == len(small) && log[7] != 0 },
		"the high half of a tick": func(log []byte) bool { return len(log) == len(small) && log[headerSize+7] != 0 },
		"the frame count":         func(log []byte) bool { return len(log) == len(small) && log[last] == 3 },
		"the limit on a frame":    func(log []byte) bool { return len(log) == headerSize+frameHeaderSize+maxInputSize+1+trailerSize },
	} {
		// The edge must be wrong in nothing else that a reader would notice first.
		tried := slices.ContainsFunc(logEdges(), func(log []byte) bool {
			return breaks(log) && !validLog(log) && bytes.Equal(log, repairChecksum(nil, slices.Clone(log)))
		})
		if !tried {
			t.Errorf("no edge breaks only %s", rule)
		}
	}
}

func TestADefaultSweepTriesEveryEdge(t *testing.T) {
	for _, target := range Targets() {
		if n := len(target.edges()); n == 0 || n > 1000 {
			t.Errorf("%s has %d edges", target.Name, n)
		}
	}
}

func fuzz(f *testing.F, target Target) {
	for _, document := range target.Corpus() {
		f.Add(document)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, input := range [][]byte{data, target.repair(new(prng.New(uint64(len(data)))), slices.Clone(data))} {
			if _, fault := target.Check(input); fault != nil {
				t.Fatal(fault)
			}
		}
	})
}

func FuzzLog(f *testing.F)    { fuzz(f, Targets()[0]) }
func FuzzConfig(f *testing.F) { fuzz(f, Targets()[1]) }
func FuzzSave(f *testing.F)   { fuzz(f, Targets()[2]) }
func FuzzBox(f *testing.F)    { fuzz(f, Targets()[3]) }
