package replay

import (
	"bytes"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/sim"
)

type timer struct {
	Due  uint64
	Fire func()
}

// siege lights a fuse at tick 3, which the function fire sets off at tick 6.
func siege(fire func(t *timer, wall *int)) sim.Game {
	return trackedGame(func(w *sim.World) {
		var game struct {
			Wall   int
			Timers []*timer
		}
		sim.Track(w, "game", &game)
		addSystem(w, "timers", func(t *sim.Tick) {
			switch t.Number {
			case 3:
				game.Timers = append(game.Timers, &timer{Due: 6, Fire: func() { game.Wall-- }})
			case 6:
				fire(game.Timers[0], &game.Wall)
			}
		})
	})
}

func syncTestOf(game sim.Game) (*explain.Report, error) {
	return SyncTest(game, logOf(game, 1, idle(9)...), SyncOptions{})
}

func TestTheSyncTestNamesALostFunction(t *testing.T) {
	const named = "game.Timers[0].Fire is a function, which no save brings back"
	for name, fire := range map[string]func(*timer, *int){
		"called": func(t *timer, _ *int) { t.Fire() },
		"checked": func(t *timer, _ *int) {
			if t.Fire != nil {
				t.Fire()
			}
		},
	} {
		if got := must(syncTestOf(siege(fire))); got == nil || got.Tick != 6 || !strings.Contains(got.Advice, named) {
			t.Errorf("%s: got %+v", name, got)
		}
	}

	var warnings bytes.Buffer
	repaired := siege(func(_ *timer, wall *int) { *wall-- })
	repaired.Logger = slog.New(slog.NewTextHandler(&warnings, nil))
	if got := must(syncTestOf(repaired)); got != nil || !strings.Contains(warnings.String(), named) {
		t.Errorf("the repaired game gives %+v, and the warnings %q", got, &warnings)
	}
}

// A load brings back any function that Setup stored, but a rollback leaves it alone.
func TestTheSyncTestNamesAFunctionThatARollbackKeeps(t *testing.T) {
	got := must(syncTestOf(trackedGame(func(w *sim.World) {
		var guard struct {
			Steps  int
			Moods  [2]func()
			Behave func()
		}
		guard.Moods = [2]func(){func() { guard.Steps++ }, func() { guard.Steps += 10 }}
		guard.Behave = guard.Moods[0]
		sim.Track(w, "guard", &guard)
		addSystem(w, "patrol", func(t *sim.Tick) {
			guard.Behave()
			guard.Behave = guard.Moods[min(t.Number/4, 1)]
		})
	})))
	if got == nil || got.Cause != explain.Rollback || !strings.HasPrefix(got.Advice, "guard.Behave is a function, which no rollback brings back") {
		t.Errorf("got %+v", got)
	}
}

type pad struct{ Reads, Latch int }

type padLibrary struct {
	pad     *pad
	forgets bool
}

func (l padLibrary) Export() pad { return *l.pad }

func (l padLibrary) Import(p pad) error {
	if l.forgets {
		p.Latch = l.pad.Latch
	}
	*l.pad = p
	return nil
}

func TestAnImportThatForgetsAFieldIsBlamed(t *testing.T) {
	for _, forgets := range []bool{true, false} {
		got := must(syncTestOf(trackedGame(func(w *sim.World) {
			p := new(pad)
			sim.TrackVia(w, "pad", padLibrary{p, forgets})
			addSystem(w, "poll", func(*sim.Tick) { *p = pad{p.Reads + 1, p.Latch + 1} })
		})))
		if (got != nil) != forgets || (forgets && !strings.HasPrefix(got.Advice, "Import did not bring back pad.Latch")) {
			t.Errorf("if it forgets is %v, the report is %+v", forgets, got)
		}
	}
}

func TestASetupThatCannotRunAgainIsNoDivergence(t *testing.T) {
	for name, fail := range map[string]func() error{
		"error": func() error { return errors.New("the audio is open") },
		"panic": func() error { panic("the audio is open") },
	} {
		for _, runs := range []int{1, 3} {
			game := trackedGame(banks["in a closure"])
			log, setup, left := logOf(game, 1, idle(9)...), game.Setup, runs
			game.Setup = func(w *sim.World) error {
				if left--; left < 0 {
					return fail()
				}
				return setup(w)
			}
			report, err := SyncTest(game, log, SyncOptions{})
			if _, isTick := errors.AsType[*sim.TickError](err); report != nil || isTick {
				t.Errorf("%s: got %v and %v", name, report, err)
			}
			wantError(t, err, sim.ErrInvalidArgument, "the audio is open")
		}
	}
}

func TestFloatsInTheKeysOfAMapDoNotUpsetADiff(t *testing.T) {
	game := trackedGame(func(w *sim.World) {
		tiles := map[any]int{[2]float32{1, 2}: 3, "ticks": 0}
		sim.Track(w, "tiles", &tiles)
		addSystem(w, "count", func(*sim.Tick) { tiles["ticks"]++ })
	})
	log := logOf(game, 1, idle(9)...)
	if got := must(Diff(game, log, log, DiffOptions{})); got.Verdict != Identical {
		t.Errorf("got %+v", got)
	}
}
