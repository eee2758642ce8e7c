//go:build !js

package detcheck

import (
	"bufio"
	"context"
	"errors"
	"os"
	"runtime"
	"strconv"
	"testing"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/history/hashstream"
)

// The scripts in testdata/script cover the contract through the command line.

func TestMain(m *testing.M) {
	if ticks, err := strconv.ParseUint(os.Getenv("PRINT_TICKS"), 10, 64); err == nil {
		out := bufio.NewWriter(os.Stdout)
		for tick := range ticks {
			out.Write(hashstream.AppendLine(nil, tick, tick*tick))
		}
		out.Flush()
		return
	}
	m.Run()
}

func printing(t *testing.T, ticks int) Scenario {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return Scenario{Path: self, Env: append(os.Environ(), "PRINT_TICKS="+strconv.Itoa(ticks))}
}

func TestAMillionTicksTakeLittleMemory(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got, err := Run(t.Context(), printing(t, 1_000_000), printing(t, 999_999), Options{MaxTicks: 1_000_000})
	runtime.ReadMemStats(&after)
	if err != nil || !got.LengthDiffers() || got.Tick != 999_999 {
		t.Errorf("got %+v and %v", got, err)
	}
	// Keeping the hashes in memory would take 16 MB.
	if total := after.TotalAlloc - before.TotalAlloc; total > 12<<20 && !testing.Short() {
		t.Errorf("allocated %d bytes in all", total)
	}
}

func TestErrors(t *testing.T) {
	_, err := Run(t.Context(), printing(t, 1), printing(t, 0), Options{})
	if broken, ok := errors.AsType[*ScenarioError](err); !ok || broken.Side != "run-b" {
		t.Errorf("got %v, want a fault of run-b", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	_, err = Run(ctx, printing(t, 1<<30), printing(t, 1<<30), Options{MaxTicks: 1 << 30, Progress: func(uint64) { cancel() }})
	if err != context.Canceled {
		t.Errorf("got %v, want the context's error", err)
	}
}

// Two sides that differ only in their environment are two commands, so neither
// is unstable for disagreeing with the other.
func TestTheEnvironmentTellsSidesApart(t *testing.T) {
	for _, c := range []struct {
		a, b Scenario
		want explain.Cause
	}{
		{printing(t, 1), printing(t, 2), explain.SidesDiffer},
		{printing(t, 1), printing(t, 1), explain.Unstable},
	} {
		p := pair{sides: [2]Scenario{c.a, c.b}, opts: Options{MaxTicks: DefaultMaxTicks, Timeout: DefaultTimeout}}
		for side := range p.plain {
			defer p.plain[side].close()
		}
		if err := p.both(t.Context(), func(ctx context.Context, side int) error { return p.record(ctx, side, &p.plain[side]) }); err != nil {
			t.Fatal(err)
		}
		if got, err := p.cause(t.Context(), 0); got != c.want || err != nil {
			t.Errorf("got cause %s and %v, want %s", got, err, c.want)
		}
	}
}
