package parsefuzz

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/tool/mutate"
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
	config := func(change func(data []byte, c *sim.Config, err error) error) Target {
		return Config(func(data []byte, base sim.Config) (sim.Config, []string, error) {
			c, _, err := sim.ParseConfig(data, base)
			err = change(data, &c, err)
			return c, nil, err
		})
	}
	for want, target := range map[string]Target{
		"the readers disagree": Log(func(data []byte) (*replay.Log, error) {
			if log, err := replay.Parse(repairChecksum(nil, slices.Clone(data))); err == nil {
				return log, nil // whatever the checksum was
			}
			return replay.Parse(data)
		}),
		"does not encode back": Log(func(data []byte) (*replay.Log, error) {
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
		"not JSON": config(func(data []byte, _ *sim.Config, err error) error {
			if bytes.Contains(data, []byte("//")) {
				return nil
			}
			return err
		}),
		"needs one of": config(func(_ []byte, _ *sim.Config, err error) error {
			if errors.Is(err, sim.ErrInvalidArgument) {
				return sim.ErrIO
			}
			return err
		}),
		"out of range":     config(func(_ []byte, c *sim.Config, err error) error { c.TickRate *= 2; return err }),
		"does not survive": config(func(_ []byte, c *sim.Config, err error) error { c.Seed++; return err }),
	} {
		if got := sweep(target, 1); got.Fault == nil || !strings.Contains(got.Fault.Error(), want) {
			t.Errorf("got %v, want %q", got.Fault, want)
		}
	}
}

func fuzz(f *testing.F, target Target) {
	for _, document := range target.Corpus {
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
