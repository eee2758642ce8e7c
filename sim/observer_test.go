package sim_test

import (
	"slices"
	"testing"

	"github.com/laige-go/laige/sim"
)

// afterTick is an observer that calls a function after each tick.
type afterTick func()

func (afterTick) BeforeTick(uint64, []byte) error { return nil }

func (f afterTick) AfterTick(*sim.World, error) error {
	f()
	return nil
}

func TestAnObserverMayDetachDuringAStep(t *testing.T) {
	e := must(sim.NewEngine(game(0, func(*sim.World) {})))
	var heard []string
	for _, name := range []string{"a", "b", "c"} {
		check(e.Attach(name, afterTick(func() {
			heard = append(heard, name)
			e.Detach("a")
		})))
	}
	check(e.Step(nil))
	check(e.Step(nil))
	if want := []string{"a", "b", "c", "b", "c"}; !slices.Equal(heard, want) {
		t.Errorf("the observers ran as %v, want %v", heard, want)
	}
}

func TestAnObservedWorldCannotChangeBetweenTicks(t *testing.T) {
	e := must(sim.NewEngine(game(2, func(w *sim.World) { sim.Register[A](w) })))
	w := e.World()
	a := sim.Lookup[A](w)
	entity := must(w.Create(a.With(1)))

	check(e.Attach("recorder", afterTick(func() {})))
	const refusal = "a recorded world may not change between ticks"
	wantPanic(t, refusal, func() { w.Create() })
	wantPanic(t, refusal, func() { a.Set(entity, 2) })
	wantPanic(t, refusal, func() { a.Remove(entity) })
	wantPanic(t, refusal, func() { w.Destroy(entity) })
	if got := a.Get(entity); got == nil || *got != 1 || w.Len() != 1 {
		t.Fatal("a refused change changed the world")
	}

	e.Detach("recorder")
	check(w.Destroy(entity))
}
