package replay

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/laige-go/laige/sim"
)

func TestPlayReportsAMismatchBeforeAFailure(t *testing.T) {
	// Input changes the state, and two bytes of it fail the tick.
	game := gameOf(func(w *sim.World) {
		sum := sim.Singleton[total](w)
		addSystem(w, "add", func(t *sim.Tick) {
			sum.N += uint64(len(t.Input))
			if len(t.Input) == 2 {
				panic("too much input")
			}
		})
	})
	var stream bytes.Buffer
	ok(Play(game, logOf(game, 1, idle(5)...), PlayOptions{Hashes: &stream}))
	path := tempPath(t)
	ok(os.WriteFile(path, stream.Bytes(), 0o666))
	baseline := must(OpenBaseline(path, 0))
	defer baseline.Close()

	err := Play(game, logOf(game, 1, nil, []byte("a"), nil, []byte("ab")), PlayOptions{Baseline: baseline})
	mismatch, _ := errors.AsType[*MismatchError](err)
	failure, _ := errors.AsType[*sim.TickError](err)
	if mismatch == nil || mismatch.Tick != 2 || mismatch.GotLines != 4 || failure == nil || failure.System != "add" {
		t.Errorf("got %v, want a mismatch at tick 2 and the failure", err)
	}

	// A run that only stops early has not gone wrong before it failed.
	err = Play(game, logOf(game, 1, nil, nil, nil, []byte("ab")), PlayOptions{Baseline: baseline})
	mismatch, _ = errors.AsType[*MismatchError](err)
	failure, _ = errors.AsType[*sim.TickError](err)
	if mismatch != nil || failure == nil {
		t.Errorf("got %v, want the failure alone", err)
	}
}

func TestAFinishedHashStreamStopsWatching(t *testing.T) {
	e := must(sim.NewEngine(tick37))
	var out strings.Builder
	hashes := must(WatchHashes(e, &out, nil))
	ok(e.Step(nil))
	ok(hashes.Finish())
	ok(e.Step(nil))
	if lines := strings.Count(out.String(), "\n"); lines != 2 {
		t.Errorf("got %d lines, want those of ticks 0 and 1:\n%s", lines, &out)
	}
}
