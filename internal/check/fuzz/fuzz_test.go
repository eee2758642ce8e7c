package fuzz_test

import (
	"errors"
	"log"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/laige-go/laige/internal/base/mutate"
	"github.com/laige-go/laige/internal/check/fuzz"
	"github.com/laige-go/laige/sim"
)

// gameVariable tells a worker which fault its game has.
const gameVariable = "FUZZ_TEST_FAULT"

// TestMain makes this program a worker too.
func TestMain(m *testing.M) {
	if !fuzz.IsWorker() {
		os.Exit(m.Run())
	}
	if err := fuzz.Work(gameWith(fuzz.Kind(os.Getenv(gameVariable))), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

var config = sim.Config{TickRate: 60, Capacity: 1, ChurnBudget: 1}

// gameWith returns a game whose fault shows when an input starts with a byte that has its top bit set.
func gameWith(fault fuzz.Kind) sim.Game {
	return sim.Game{Name: "buttons", Config: config, Setup: func(w *sim.World) error {
		var presses, untracked int
		sim.Track(w, "presses", &presses)
		w.AddSystem(sim.System{Name: "press", Run: func(t *sim.Tick) error {
			if len(t.Input) == 0 || t.Input[0] < 0x80 {
				return nil
			}
			presses++
			switch fault {
			case fuzz.Panic:
				panic("pressed")
			case fuzz.Failed:
				return errors.New("pressed")
			case fuzz.Crash:
				os.Exit(3)
			case fuzz.Desync:
				untracked++
				presses += untracked
			}
			return nil
		}})
		return nil
	}}
}

func sweep(t *testing.T, fault fuzz.Kind) *fuzz.Finding {
	t.Setenv(gameVariable, string(fault))
	f := fuzz.Fuzzer{
		Worker: []string{os.Args[0]}, Config: config, Sweep: mutate.Sweep{Seed: 1, Runs: 8, Shards: 1}, Ticks: 30, Jobs: 2, Timeout: time.Minute,
		Progress: func(_, _ uint64) {}, Shrinking: func() {},
	}
	finding, err := f.Fuzz(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return finding
}

func TestASoundGamePasses(t *testing.T) {
	if finding := sweep(t, ""); finding != nil {
		t.Errorf("got %+v", finding.Found.Failure)
	}
}

func TestEachKindOfFaultIsFoundAndShrunk(t *testing.T) {
	for _, fault := range []fuzz.Kind{fuzz.Panic, fuzz.Failed, fuzz.Crash, fuzz.Desync} {
		finding := sweep(t, fault)
		if finding == nil || finding.Shrunk.Failure.Kind != fault || !finding.Repeats || finding.Flaky {
			t.Fatalf("%s gives %+v", fault, finding)
		}
		// A desync may need a second press, after which the first rollback comes.
		if got := slices.Concat(finding.Shrunk.Inputs...); !slices.Contains([]string{"\x80", "\x80\x80"}, string(got)) {
			t.Errorf("%s shrinks to %x", fault, finding.Shrunk.Inputs)
		}
	}
}
