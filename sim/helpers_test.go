package sim_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/laige-go/laige/sim"
)

type (
	A uint32
	B uint32
	C uint32
)

func game(capacity int, setup func(w *sim.World)) sim.Game {
	return sim.Game{
		Edition: sim.EditionCPP,
		Config:  sim.Config{TickRate: 60, Capacity: capacity, Seed: 7},
		Setup:   func(w *sim.World) error { setup(w); return nil },
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func system(w *sim.World, name string, run func(t *sim.Tick)) {
	w.AddSystem(sim.System{Name: name, Run: func(t *sim.Tick) error { run(t); return nil }})
}

// wantError checks an error's code, if one is given, and a part of its text.
func wantError(t *testing.T, err, code error, text string) {
	t.Helper()
	if err == nil || (code != nil && !errors.Is(err, code)) || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want code %v and %q", err, code, text)
	}
}

func wantPanic(t *testing.T, text string, f func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if got := fmt.Sprint(recover()); !strings.Contains(got, text) {
			t.Errorf("got panic %s, want %q", got, text)
		}
	}()
	f()
}
