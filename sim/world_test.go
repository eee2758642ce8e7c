package sim_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/laige-go/laige/sim"
)

func setupError(capacity int, setup func(w *sim.World)) error {
	_, err := sim.NewEngine(game(capacity, setup))
	return err
}

func registering[T any]() error { return setupError(1, func(w *sim.World) { sim.Register[T](w) }) }

func TestRegistrationNamesTheFieldAndTheFix(t *testing.T) {
	type inner struct{ Count int }
	for text, err := range map[string]error{
		".In[i].Count has type int, whose size depends on the platform; use int32": registering[struct{ In [2]inner }](),
		".N has type uint,":      registering[struct{ N uint }](),
		".P has type *int32,":    registering[struct{ P *int32 }](),
		".S has type []uint8,":   registering[struct{ S []byte }](),
		".M has type map[":       registering[struct{ M map[int8]int8 }](),
		".s has type string,":    registering[struct{ s string }](),
		".I has type error,":     registering[struct{ I error }](),
		".F has type func(),":    registering[struct{ F func() }](),
		"split it":               registering[[17 << 20]byte](),
		"is registered twice":    setupError(1, func(w *sim.World) { sim.Register[A](w); sim.Register[A](w) }),
		"without spaces":         setupError(1, func(w *sim.World) { system(w, "a b", nil) }),
		"two systems are named":  setupError(1, func(w *sim.World) { system(w, "a", nil); system(w, "a", nil) }),
		"has no Run":             setupError(1, func(w *sim.World) { w.AddSystem(sim.System{Name: "a"}) }),
		"it must be in 0..65536": setupError(65537, nil),
	} {
		wantError(t, err, sim.ErrInvalidArgument, text)
	}
}

// Nested type arguments give as many types as the limits need.
type (
	left[T any]  uint8
	right[T any] uint8
	setters      = []func(sim.Entity) error
)

func one[T any](w *sim.World) setters {
	c := sim.Register[left[T]](w)
	return setters{func(e sim.Entity) error { return c.Set(e, 0) }}
}

func four[T any](w *sim.World) setters {
	return slices.Concat(one[[1]T](w), one[[2]T](w), one[[3]T](w), one[[4]T](w))
}

func sixteen[T any](w *sim.World) setters {
	return slices.Concat(four[[1]T](w), four[[2]T](w), four[[3]T](w), four[[4]T](w))
}

func sixtyFour[T any](w *sim.World) setters {
	return slices.Concat(sixteen[[1]T](w), sixteen[[2]T](w), sixteen[[3]T](w), sixteen[[4]T](w))
}

func TestLimits(t *testing.T) {
	all := func(w *sim.World) setters {
		return slices.Concat(sixtyFour[A](w), sixtyFour[B](w), sixtyFour[C](w), sixtyFour[D](w))
	}
	wantError(t, setupError(1, func(w *sim.World) { all(w); sim.Register[right[A]](w) }), sim.ErrBudgetExhausted, "256 component types")
	check(setupError(1, func(w *sim.World) {
		set, e := all(w), must(w.Create())
		for _, s := range set[224:] {
			check(s(e))
		}
		wantError(t, set[0](e), sim.ErrBudgetExhausted, "at most 32 components")
	}))
	check(setupError(256, func(w *sim.World) {
		var e sim.Entity
		set := all(w)
		for _, s := range set {
			e = must(w.Create())
			check(s(e))
		}
		before := w.DeepHash()
		wantError(t, set[0](e), sim.ErrBudgetExhausted, "at most 256 combinations")
		if w.DeepHash() != before {
			t.Error("a refused change changed the world")
		}
	}))
	wantError(t, setupError(0, func(w *sim.World) {
		for i := range 257 {
			system(w, string(rune('一'+i)), nil)
		}
	}), sim.ErrBudgetExhausted, "at most 256")
	wantError(t, setupError(0, func(w *sim.World) { sim.Singleton[A](w) }), sim.ErrBudgetExhausted, "the world is full")
}

func TestGenerations(t *testing.T) {
	check(setupError(1, func(w *sim.World) {
		a, first := sim.Register[A](w), must(w.Create())
		e := first
		for want := 2; want <= 65536; want++ {
			check(w.Destroy(e))
			if e = must(w.Create()); e.Generation() != max(want%65536, 1) {
				t.Fatalf("generation %d, want %d", e.Generation(), want)
			}
		}
		check(w.Destroy(e))
		must(w.Create(a.With(1)))
		for _, dead := range []sim.Entity{first, {}} {
			wantError(t, w.Destroy(dead), sim.ErrInvalidArgument, "not alive")
			wantError(t, a.Set(dead, 1), sim.ErrInvalidArgument, "not alive")
			wantError(t, a.Remove(dead), sim.ErrInvalidArgument, "not alive")
			if w.Alive(dead) || a.Has(dead) || a.Get(dead) != nil {
				t.Errorf("%v seems alive", dead)
			}
		}
	}))
}

func TestSingletonIsAnOrdinaryEntity(t *testing.T) {
	single := must(sim.NewEngine(game(8, func(w *sim.World) { *sim.Singleton[A](w) = 5 }))).World()
	plain := must(sim.NewEngine(game(8, func(w *sim.World) { must(w.Create(sim.Register[A](w).With(5))) }))).World()
	if single.Hash() != plain.Hash() {
		t.Error("the hashes differ")
	}
	wantError(t, single.Destroy(slices.Collect(single.All())[0]), sim.ErrInvalidArgument, "singleton")
	if single.Clear(); *sim.Singleton[A](single) != 5 || single.Len() != 1 {
		t.Error("Clear took the singleton")
	}
	wantPanic(t, "Lookup[sim_test.A] needs", func() { sim.Lookup[A](single) })
	wantPanic(t, "belongs in the game's Setup", func() { sim.Singleton[B](single) })
	wantPanic(t, "different worlds", func() { sim.Join2(sim.Lookup[A](plain), sim.Lookup[A](newTwin(1).World())) })
}

func TestOnlyChangesThatDisturbALoopPanic(t *testing.T) {
	check(setupError(8, func(w *sim.World) {
		a, b := sim.Register[A](w), sim.Register[B](w)
		inside, outside := must(w.Create(a.With(1))), must(w.Create(b.With(1)))
		for range a.All() {
			for range b.All() {
				wantPanic(t, "DestroyLater", func() { w.Destroy(outside) })
				break
			}
			wantPanic(t, "DestroyLater", func() { w.Destroy(inside) })
			wantPanic(t, "SetLater", func() { b.Set(inside, 1) })
			wantPanic(t, "SetLater", func() { a.Set(outside, 1) })
			wantPanic(t, "RemoveLater", func() { a.Remove(inside) })
			check(a.Set(inside, 2))
			check(w.Destroy(must(w.Create(b.With(1)))))
		}
		for e := range w.All() {
			wantPanic(t, "CreateLater", func() { w.Create() })
			check(b.Remove(e))
		}
		check(w.Destroy(inside))
	}))
}

func TestDeferredChanges(t *testing.T) {
	run := func(changes func(w *sim.World, a *sim.Component[A], e sim.Entity)) (*sim.World, error) {
		e := must(sim.NewEngine(game(1, func(w *sim.World) {
			a := sim.Register[A](w)
			must(w.Create(a.With(1)))
			system(w, "change", func(*sim.Tick) {
				for e := range a.All() {
					changes(w, a, e)
				}
			})
		})))
		return e.World(), e.Step(nil)
	}

	w, err := run(func(w *sim.World, a *sim.Component[A], e sim.Entity) {
		a.RemoveLater(e)
		a.SetLater(e, 2)
		w.DestroyLater(e)
		w.DestroyLater(e)
		w.CreateLater(a.With(3)) // fits only after the destroy
		a.SetLater(e, 4)
	})
	if got := maps.Collect(w.Fields()); err != nil || got["entity[0].A"] != "3" || got["entity[0].generation"] != "2" {
		t.Errorf("got %v and %v", got, err)
	}
	wantPanic(t, "only a system or Setup", func() { w.CreateLater() })

	_, err = run(func(w *sim.World, _ *sim.Component[A], _ sim.Entity) { w.CreateLater() })
	wantError(t, err, sim.ErrBudgetExhausted, "tick 1: system change: budget_exhausted: deferred change: the world is full")
	_, err = run(func(w *sim.World, a *sim.Component[A], _ sim.Entity) { a.SetLater(sim.Entity{}, 1) })
	wantError(t, err, sim.ErrInvalidArgument, "not alive")
	_, err = run(func(w *sim.World, _ *sim.Component[A], _ sim.Entity) { w.DestroyLater(sim.Entity{}) })
	wantError(t, err, sim.ErrInvalidArgument, "not alive")

	e := must(sim.NewEngine(game(1, func(w *sim.World) {
		prefab := sim.Register[A](w).With(1)
		system(w, "spawn", func(*sim.Tick) { w.CreateLater(prefab) })
	})))
	wantError(t, e.Step(nil), nil, "call With where you create the entity (world_test.go:")
}

func TestPlayerInput(t *testing.T) {
	long := make([]byte, 300)
	frame := sim.PackInputs(nil, []byte("ab"), nil, long)
	for player, want := range map[int][]byte{-1: nil, 0: []byte("ab"), 1: nil, 2: long, 3: nil} {
		if got := sim.PlayerInput(frame, player); !slices.Equal(got, want) {
			t.Errorf("player %d has %q, want %q", player, got, want)
		}
	}
	for n := range len(frame) {
		if got := sim.PlayerInput(frame[:n], 2); got != nil {
			t.Errorf("%d bytes of a frame gave %q", n, got)
		}
	}
}

func TestAppendingToAPlayerInputSparesTheNext(t *testing.T) {
	frame := sim.PackInputs(nil, []byte("a"), []byte("b"))
	longer := append(sim.PlayerInput(frame, 0), 'x')
	if next := sim.PlayerInput(frame, 1); string(longer) != "ax" || string(next) != "b" {
		t.Errorf("got %q and %q, want ax and b", longer, next)
	}
}

func TestAFailedCreateLeavesNoEntity(t *testing.T) {
	check(setupError(9, func(w *sim.World) {
		// Chains of 32 components use up the 256 archetypes.
		set := slices.Concat(sixtyFour[A](w), sixtyFour[B](w))
		for first := range 8 {
			e := must(w.Create())
			for _, s := range set[first:][:32] {
				check(s(e))
			}
		}
		_, err := w.Create(sim.Register[A](w).With(1))
		wantError(t, err, sim.ErrBudgetExhausted, "at most 256 combinations")
		if w.Len() != 8 {
			t.Errorf("%d entities are alive, want 8", w.Len())
		}
	}))
}

// Both worlds are in Setup, so the value is stale only by its world.
func TestAValueOfAnotherWorldIsRefused(t *testing.T) {
	check(setupError(1, func(outer *sim.World) {
		value := sim.Register[A](outer).With(1)
		err := setupError(1, func(inner *sim.World) { inner.Create(value) })
		wantError(t, err, nil, "or another world")
	}))
}

func TestComponentNamesAreDistinct(t *testing.T) {
	type generation uint8
	w := must(sim.NewEngine(game(0, func(w *sim.World) {
		sim.Register[left[A]](w)
		sim.Register[left[B]](w)
		sim.Register[generation](w)
		sim.Register[[2]A](w)
	}))).World()
	var got []string
	for _, c := range w.Components() {
		got = append(got, c.Name)
	}
	if want := []string{"left", "left#2", "generation#3", "#4"}; !slices.Equal(got, want) {
		t.Errorf("names = %v, want %v", got, want)
	}
}
