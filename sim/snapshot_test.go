package sim_test

import (
	"slices"
	"testing"

	"github.com/laige-go/laige/sim"
)

// One restore drops a crowded archetype, and the next brings it back with a
// single member. The crowd's slots lie below the floor of both snapshots, so
// they show only when the world grows into them again.
func TestARestoredArchetypeForgetsItsOldMembers(t *testing.T) {
	e := must(sim.NewEngine(game(256, func(w *sim.World) { sim.Register[A](w) })))
	w := e.World()
	a := sim.Lookup[A](w)

	var empty, single sim.Snapshot
	e.Snapshot(&empty)
	must(w.Create(a.With(1)))
	e.Snapshot(&single)
	for range 200 {
		must(w.Create(a.With(2)))
	}
	check(e.Restore(&empty))
	check(e.Restore(&single))

	for range 200 {
		must(w.Create())
	}
	if got, want := slotsOf(a.All()), []int{255}; !slices.Equal(got, want) {
		t.Errorf("the loop visits slots %v, want %v", got, want)
	}
}

func TestAReusedSnapshotTakesTheNewConfig(t *testing.T) {
	otherSeed := game(8, shooter)
	otherSeed.Config.Seed++
	first := must(sim.NewEngine(game(8, shooter)))
	second := must(sim.NewEngine(otherSeed))

	var s sim.Snapshot
	first.Snapshot(&s)
	second.Snapshot(&s)
	if err := second.Restore(&s); err != nil {
		t.Errorf("the engine refuses its own snapshot: %v", err)
	}
	wantError(t, first.Restore(&s), sim.ErrInvalidArgument, "another game or config")
}

func TestASingletonDoesNotRestoreIntoAComponent(t *testing.T) {
	var s sim.Snapshot
	must(sim.NewEngine(game(1, func(w *sim.World) { sim.Singleton[A](w) }))).Snapshot(&s)
	e := must(sim.NewEngine(game(1, func(w *sim.World) { sim.Register[A](w) })))
	wantError(t, e.Restore(&s), sim.ErrInvalidArgument, "another game or config")
}
