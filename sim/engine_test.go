package sim_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

func TestSystemOrderAndGenerators(t *testing.T) {
	var ran []string
	add := func(w *sim.World, id uint64, name string, after ...string) {
		w.AddSystem(sim.System{Name: name, After: after, Run: func(tick *sim.Tick) error {
			if ran = append(ran, name); *tick.Rand != prng.Substream(7, id) {
				t.Errorf("%s does not have substream %d", name, id)
			}
			return nil
		}})
	}
	check(must(sim.NewEngine(game(0, func(w *sim.World) {
		add(w, 1, "a", "c")
		add(w, 2, "b")
		add(w, 3, "c", "b")
		add(w, 4, "d")
	}))).Step(nil))
	if want := []string{"b", "c", "a", "d"}; !slices.Equal(ran, want) {
		t.Errorf("ran %v, want %v", ran, want)
	}
	wantError(t, setupError(0, func(w *sim.World) { add(w, 1, "a", "z") }), sim.ErrInvalidArgument, `after "z", which does not exist`)
	wantError(t, setupError(0, func(w *sim.World) { add(w, 1, "a", "b"); add(w, 2, "b", "a"); add(w, 3, "c") }), sim.ErrInvalidArgument, "cannot run: a, b")
}

func TestAFailedTickSticksUntilARestore(t *testing.T) {
	restores := 0
	e := must(sim.NewEngine(game(1, func(w *sim.World) {
		a := sim.Register[A](w)
		must(w.Create(a.With(0)))
		system(w, "divide", func(t *sim.Tick) {
			for _, value := range a.All() {
				*value = A(10 / len(t.Input))
			}
		})
		w.SetHooks(sim.Hooks{AfterRestore: func() { restores++ }})
	})))
	var before sim.Snapshot
	e.Snapshot(&before)
	err := e.Step(nil)
	failure, ok := errors.AsType[*sim.TickError](err)
	if !ok || failure.Tick != 1 || failure.System != "divide" || !strings.Contains(failure.Stack, "engine_test.go") {
		t.Fatalf("got %#v", err)
	}
	if again := e.Step([]byte{1}); again != err {
		t.Errorf("the next step returned %v", again)
	}
	check(e.Restore(&before))
	check(e.Step([]byte{1}))
	e.World().Clear() // the loop that the panic left has gone
	if restores != 1 {
		t.Errorf("the hook ran %d times", restores)
	}
}

func TestHooksCannotChangeTheWorld(t *testing.T) {
	e := must(sim.NewEngine(game(1, func(w *sim.World) {
		w.SetHooks(sim.Hooks{Bot: func(*sim.Tick) []byte { w.Create(); return nil }})
	})))
	_, err := e.BotInput()
	wantError(t, err, nil, "bot: panic: sim: a hook may not change the world")
}

// shooter spawns and destroys on every tick, from its own generator and a bot.
func shooter(w *sim.World) {
	type Trail struct{ Last [4]sim.Entity }
	a, trail := sim.Register[A](w), sim.Singleton[Trail](w)
	system(w, "shoot", func(t *sim.Tick) {
		i := (int(t.Input[0]) + t.Rand.Index(4)) % 4
		if w.Alive(trail.Last[i]) {
			w.DestroyLater(trail.Last[i])
		}
		trail.Last[i] = must(w.Create(a.With(A(t.Number))))
	})
	w.SetHooks(sim.Hooks{Bot: func(t *sim.Tick) []byte { return append(t.Input, byte(t.Rand.Uint64())) }})
}

// A snapshot shares nothing with the live world, entities made again after a
// rollback get the same ids, and looking at a world does not change it.
func TestRollbackRepeatsTheFuture(t *testing.T) {
	play := func(e *sim.Engine, look func()) map[string]string {
		for range 30 {
			must(e.Run(t.Context(), sim.RunOptions{Ticks: 1}))
			look()
		}
		return maps.Collect(e.World().Fields())
	}
	e := must(sim.NewEngine(game(8, shooter)))
	then := play(e, func() {})
	var s sim.Snapshot
	e.Snapshot(&s)
	future := play(e, func() {})
	if !maps.Equal(maps.Collect(s.Fields()), then) || maps.Equal(future, then) || s.Tick() != 30 {
		t.Fatal("the snapshot changed with the world")
	}
	for _, e := range []*sim.Engine{e, must(sim.NewEngine(game(8, shooter)))} {
		check(e.Restore(&s))
		w := e.World()
		got := play(e, func() {
			w.Hash()
			w.DeepHash()
			sim.Diff(w, w, 1)
			e.Snapshot(new(sim.Snapshot))
			for range w.Fields() {
			}
		})
		if !maps.Equal(got, future) {
			t.Errorf("after a restore:\n%v\nwant\n%v", got, future)
		}
	}

	otherSeed := game(8, shooter)
	otherSeed.Config.Seed++
	for _, g := range []sim.Game{otherSeed, game(9, shooter), game(8, func(*sim.World) {})} {
		wantError(t, must(sim.NewEngine(g)).Restore(&s), sim.ErrInvalidArgument, "another game or config")
	}
	wantError(t, e.Restore(new(sim.Snapshot)), sim.ErrInvalidArgument, "empty")
}

func TestChurnBudgetOnlyWarns(t *testing.T) {
	for budget, want := range map[uint32]int{0: 0, 2: 0, 1: 1} {
		var events bytes.Buffer
		g := game(1, func(w *sim.World) {
			a, e := sim.Register[A](w), must(w.Create())
			system(w, "toggle", func(*sim.Tick) { a.SetLater(e, 1); a.SetLater(e, 2); a.RemoveLater(e) })
		})
		g.Config.ChurnBudget, g.Logger = budget, slog.New(slog.NewTextHandler(&events, nil))
		must(must(sim.NewEngine(g)).Run(t.Context(), sim.RunOptions{Ticks: 3}))
		if got := strings.Count(events.String(), "churn_budget_exceeded"); got != want {
			t.Errorf("budget %d: %d warnings, want %d", budget, got, want)
		}
	}
}

func TestPacing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := must(sim.NewEngine(game(0, func(w *sim.World) {
			system(w, "stall", func(t *sim.Tick) {
				if t.Number == 6 {
					time.Sleep(200 * time.Millisecond)
				}
			})
		})))
		start := time.Now()
		// After the stall 12 ticks are due: frames leave 7, then 2.
		stats := must(e.Run(t.Context(), sim.RunOptions{Ticks: 60, Paced: true}))
		if want := (sim.RunStats{Ticks: 60, DroppedTicks: 9, DroppedFrames: 2}); stats != want || time.Since(start) != time.Second {
			t.Errorf("%+v after %v, want %+v after 1s", stats, time.Since(start), want)
		}

		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second+time.Millisecond)
		defer cancel()
		if stats, err := e.Run(ctx, sim.RunOptions{Paced: true}); stats.Ticks != 600 || err != context.DeadlineExceeded {
			t.Errorf("an endless run gave %+v and %v", stats, err)
		}
	})
}

func TestAStaleCopyOfASnapshotIsRefused(t *testing.T) {
	e := must(sim.NewEngine(game(8, shooter)))
	first := make([]sim.Snapshot, 1)
	e.Snapshot(&first[0])
	moved := slices.Clone(first) // as a growing slice does
	check(e.Restore(&moved[0]))
	check(e.Step([]byte{1}))
	e.Snapshot(&first[0])
	wantError(t, e.Restore(&moved[0]), sim.ErrInvalidArgument, "filled again")
}

func TestSetHooksAddsUp(t *testing.T) {
	failing := sim.Hooks{Check: func() error { return errors.New("checked") }}
	wantError(t, setupError(0, func(w *sim.World) {
		w.SetHooks(failing)
		w.SetHooks(sim.Hooks{AfterRestore: func() {}})
	}), nil, "invariant: checked")
	wantError(t, setupError(0, func(w *sim.World) { w.SetHooks(failing); w.SetHooks(failing) }), sim.ErrInvalidArgument, "twice")
}

func TestAppendingToTheInputMakesACopy(t *testing.T) {
	check(must(sim.NewEngine(game(0, func(w *sim.World) {
		system(w, "append", func(tick *sim.Tick) {
			first := append(tick.Input, 'x')
			second := append(tick.Input, 'y')
			if string(first) != "ax" || string(second) != "ay" {
				t.Errorf("got %q and %q, want ax and ay", first, second)
			}
		})
	}))).Step([]byte("a")))
}

func TestABotFailsAtTheComingTick(t *testing.T) {
	e := must(sim.NewEngine(game(0, func(w *sim.World) {
		w.SetHooks(sim.Hooks{Bot: func(*sim.Tick) []byte { panic("lost") }})
	})))
	check(e.Step(nil))
	_, err := e.BotInput()
	wantError(t, err, nil, "tick 2: bot: panic: lost")
}
