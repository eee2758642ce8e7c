package replay

import (
	"strings"
	"testing"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/sim"
)

type total struct{ N uint64 }

func TestSyncTestChecksEveryTick(t *testing.T) {
	for bad := range uint64(11) {
		calls := uint64(0)
		game := gameOf(func(w *sim.World) {
			sum := sim.Singleton[total](w)
			leak := func() {
				if w.Tick() == bad {
					calls++
					sum.N = calls
				}
			}
			leak()
			addSystem(w, "leak", func(*sim.Tick) { leak() })
		})
		got := must(SyncTest(game, logOf(game, 1, idle(10)...), SyncOptions{}))
		if want := map[bool]string{true: "setup", false: "leak"}[bad == 0]; got == nil || got.Tick != bad || got.Step != want || got.Cause != explain.FreshWorld {
			t.Errorf("a leak at tick %d gave %+v", bad, got)
		}
	}
	if got := must(SyncTest(tick37, logOf(tick37, 1, idle(50)...), SyncOptions{})); got != nil {
		t.Errorf("a sound game gave %+v", got)
	}
}

func TestSyncTestRollsBackToItsDepth(t *testing.T) {
	// Only a rollback of three ticks or more meets what this closure remembers.
	game := gameOf(func(w *sim.World) {
		sum, furthest := sim.Singleton[total](w), uint64(0)
		addSystem(w, "remember", func(t *sim.Tick) {
			if furthest = max(furthest, t.Number); furthest >= t.Number+2 {
				sum.N = furthest
			}
		})
	})
	log := logOf(game, 1, idle(10)...)
	if got := must(SyncTest(game, log, SyncOptions{Depth: 2})); got != nil {
		t.Errorf("depth 2 gave %+v", got)
	}
	want := "explain tick=1 step=remember cause=rollback differing_fields=1 reported_fields=1\nfield entity[63].total.N a=0 b=3\n"
	if got := must(SyncTest(game, log, SyncOptions{Depth: 3})); got == nil || got.String() != want {
		t.Errorf("depth 3 gave %v", got)
	}
	_, err := SyncTest(game, log, SyncOptions{Depth: -1})
	wantError(t, err, sim.ErrInvalidArgument, "depth")
}

func TestAFailureAfterARestoreIsADivergence(t *testing.T) {
	game := gameOf(func(w *sim.World) {
		var table []int
		addSystem(w, "lookup", func(t *sim.Tick) {
			table = append(table, 0)
			table[t.Number-1]++
		})
	})
	got := must(SyncTest(game, logOf(game, 1, idle(5)...), SyncOptions{}))
	if got == nil || got.Tick != 2 || got.Unavailable != explain.Failed || !strings.Contains(got.Advice, "system lookup: panic") {
		t.Errorf("got %+v", got)
	}
}

// A flaky system is named even when a second plain run goes astray earlier.
func TestSyncTestNamesAFlakySystem(t *testing.T) {
	worlds := 0
	game := gameOf(func(w *sim.World) {
		sum := sim.Singleton[total](w)
		worlds++
		born := worlds
		addSystem(w, "innocent", func(*sim.Tick) {})
		addSystem(w, "flaky", func(t *sim.Tick) {
			if born > 7 && (t.Number == 2 || t.Number == 5) {
				sum.N += uint64(born)
			}
		})
	})
	got := must(SyncTest(game, logOf(game, 1, idle(9)...), SyncOptions{}))
	if got == nil || got.Tick != 5 || got.Step != "flaky" || !strings.Contains(got.Advice, "a loop over a map") {
		t.Errorf("got %+v", got)
	}
}

func TestSyncTestReportsEveryTickItRuns(t *testing.T) {
	var calls, silent, longest uint64
	game := gameOf(func(w *sim.World) {
		sum := sim.Singleton[total](w)
		addSystem(w, "leak", func(t *sim.Tick) {
			calls, silent = calls+1, silent+1
			if longest = max(longest, silent); t.Number == 20 {
				sum.N = calls
			}
		})
	})
	got := must(SyncTest(game, logOf(game, 1, idle(20)...), SyncOptions{Progress: func(_, _ uint64) { silent = 0 }}))
	if got == nil || longest > 1 {
		t.Errorf("%d ticks ran without a report, giving %v", longest, got)
	}
}

// A restored run may differ only in an order that the state hash does not
// cover. Nothing here ever brings that to light, so only the deep hash sees it.
func TestSyncTestSeesOrderThatTheHashMisses(t *testing.T) {
	type Red uint8
	type Blue uint8
	// Each case sets up two changes, which give one state hash in either order.
	for _, c := range []struct {
		field   string
		changes func(w *sim.World) [2]func() error
	}{
		{"free[0]", func(w *sim.World) [2]func() error {
			x, y := must(w.Create()), must(w.Create())
			return [2]func() error{
				func() error { return w.Destroy(x) },
				func() error { return w.Destroy(y) },
			}
		}},
		{"archetype[", func(w *sim.World) [2]func() error {
			red, blue := sim.Register[Red](w), sim.Register[Blue](w)
			x, y := must(w.Create()), must(w.Create())
			return [2]func() error{
				func() error { return red.Set(x, 1) },
				func() error { return blue.Set(y, 1) },
			}
		}},
	} {
		game := gameOf(func(w *sim.World) {
			changes := c.changes(w)
			warm := false // A fresh world forgets that it has run a tick.
			addSystem(w, "reorder", func(t *sim.Tick) {
				if t.Number == 4 {
					first, second := changes[0], changes[1]
					if !warm {
						first, second = second, first
					}
					ok(first())
					ok(second())
				}
				warm = true
			})
		})
		log := logOf(game, 1, idle(8)...)

		plain := must(NewPlayer(game, log))
		ok(plain.RunTo(3))
		var before sim.Snapshot
		plain.Engine().Snapshot(&before)
		restored := must(NewPlayer(game, log)).Engine()
		ok(restored.Restore(&before))
		ok(plain.Step())
		ok(restored.Step(nil))
		if plain.Engine().World().Hash() != restored.World().Hash() {
			t.Fatalf("%s: the state hash sees the order, so the game proves nothing", c.field)
		}

		got := must(SyncTest(game, log, SyncOptions{}))
		if got == nil || got.Tick != 4 || got.Step != "reorder" || got.Cause != explain.FreshWorld ||
			len(got.Fields) != 2 || !strings.HasPrefix(got.Fields[0].Name, c.field) {
			t.Errorf("%s: got %+v", c.field, got)
		}
	}
}
