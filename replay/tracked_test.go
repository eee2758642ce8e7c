package replay

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/sim"
)

type bank struct {
	Accounts []*account
	Total    int
}

type account struct{ Balance int }

func newBank() bank { return bank{Accounts: []*account{{1}, {2}}} }

func (b *bank) pay(t *sim.Tick) {
	b.Accounts[t.Number%2].Balance += 1 + 100*len(t.Input)
	b.Total++
}

func trackedGame(setup func(w *sim.World)) sim.Game {
	game := gameOf(setup)
	game.Name, game.Edition = "bank", 2
	return game
}

// theBank and bankPointer stand for a game's package variables.
var (
	theBank     bank
	bankPointer *bank
)

// banks are one game, with its state in different places.
var banks = map[string]func(w *sim.World){
	"in a closure": func(w *sim.World) {
		b := newBank()
		sim.Track(w, "bank", &b)
		addSystem(w, "pay", b.pay)
	},
	"in a package variable": func(w *sim.World) {
		theBank = newBank()
		sim.Track(w, "bank", &theBank)
		addSystem(w, "pay", theBank.pay)
	},
	"behind a package variable": func(w *sim.World) {
		bankPointer = new(newBank())
		sim.Track(w, "bank", &bankPointer)
		addSystem(w, "pay", func(t *sim.Tick) { bankPointer.pay(t) })
	},
	"in a package variable that Setup leaves alone": func(w *sim.World) {
		sim.Track(w, "bank", &theBank)
		addSystem(w, "pay", theBank.pay)
	},
	"partly in memory that all worlds share": func(w *sim.World) {
		b := &bank{Accounts: theBank.Accounts}
		b.Accounts[0].Balance, b.Accounts[1].Balance = 1, 2
		sim.Track(w, "bank", b)
		addSystem(w, "pay", b.pay)
	},
	"in methods that are bound to its parts": func(w *sim.World) {
		b := new(newBank())
		sim.Track(w, "bank", &b)
		addSystem(w, "pay", b.pay)
	},
	"behind an exporter": func(w *sim.World) {
		theBank = newBank()
		sim.TrackVia(w, "bank", bankLibrary{})
		addSystem(w, "pay", theBank.pay)
	},
}

type bankLibrary struct{}

func (bankLibrary) Export() bank { return theBank.clone() }

func (bankLibrary) Import(b bank) error {
	theBank = b.clone()
	return nil
}

func (b bank) clone() bank {
	b.Accounts = []*account{new(*b.Accounts[0]), new(*b.Accounts[1])}
	return b
}

func TestDiffWhereverTheStateIs(t *testing.T) {
	for name, setup := range banks {
		theBank = newBank()
		game, other := trackedGame(setup), idle(9)
		other[4] = []byte{1}
		a, b := logOf(game, 1, idle(9)...), logOf(game, 1, other...)
		followed := 0
		got := must(Diff(game, a, b, DiffOptions{Follow: func(a, b *sim.World) { followed += sim.Diff(a, b, 0).Tracked }}))
		const want = "explain tick=5 step=pay cause=input differing_fields=1 reported_fields=1\nfield bank.Accounts[1].Balance a=5 b=105\n"
		if got.Verdict != Divergent || got.Explanation.String() != want || got.State.Count != 1 || followed != 5 {
			t.Errorf("%s: got %+v, and followed %d", name, got, followed)
		}
		if got := must(Diff(game, a, a, DiffOptions{})); got.Verdict != Identical {
			t.Errorf("%s: a log differs from itself: %+v", name, got)
		}
	}
}

func TestSyncTestWhereverTheStateIs(t *testing.T) {
	for name, setup := range banks {
		theBank = newBank()
		var warnings bytes.Buffer
		game := trackedGame(setup)
		game.Logger = slog.New(slog.NewTextHandler(&warnings, nil))
		log := logOf(game, 1, numbered(9)...)
		if got := must(SyncTest(game, log, SyncOptions{})); got != nil {
			t.Errorf("%s: got %v", name, got)
		}
		if strings.Contains(warnings.String(), "second match") != strings.Contains(name, "leaves alone") {
			t.Errorf("%s: got the warnings %q", name, &warnings)
		}
		leaky := trackedGame(func(w *sim.World) {
			setup(w)
			interest, calls := new(int), 0
			sim.Track(w, "interest", interest)
			addSystem(w, "leak", func(*sim.Tick) {
				calls++
				*interest = calls
			})
		})
		if strings.Contains(name, "leaves alone") {
			continue
		}
		if got := must(SyncTest(leaky, log, SyncOptions{})); got == nil || got.Tick != 2 || got.Step != "leak" || got.Fields[0].Name != "interest" {
			t.Errorf("%s: a leak gave %v", name, got)
		}
	}
}

func TestASetupThatForgetsOneFieldIsCaught(t *testing.T) {
	game := trackedGame(func(w *sim.World) {
		theBank.Accounts = newBank().Accounts
		sim.Track(w, "bank", &theBank)
		addSystem(w, "pay", theBank.pay)
	})
	got := must(SyncTest(game, logOf(game, 1, idle(5)...), SyncOptions{}))
	if got == nil || got.Step != explain.StepSetup || got.Fields[0].Name != "bank.Total" || !strings.Contains(got.Advice, "its first value") {
		t.Errorf("got %+v", got)
	}
}

func TestDiffRefusesWorldsThatWriteToEachOther(t *testing.T) {
	game := trackedGame(func(w *sim.World) {
		bankPointer = new(newBank())
		sim.Track(w, "bank", bankPointer)
		addSystem(w, "pay", func(t *sim.Tick) { bankPointer.pay(t) })
	})
	log := logOf(game, 1, idle(5)...)
	_, err := Diff(game, log, log, DiffOptions{})
	wantError(t, err, sim.ErrInvalidArgument, "track the address of that variable")
}

func TestFreshWorldsFollowTheOptionAndNotTheClock(t *testing.T) {
	setups := 0
	// Only a fresh world shows this cache, because a rollback keeps it as it was.
	gameWith := func(delay time.Duration, leak bool) sim.Game {
		return trackedGame(func(w *sim.World) {
			setups++
			time.Sleep(delay)
			price, cached := new(uint64), uint64(0)
			sim.Track(w, "price", price)
			addSystem(w, "trade", func(t *sim.Tick) {
				if t.Number == 300 || !leak {
					cached = 300
				}
				if t.Number >= 300 {
					*price += cached
				}
			})
		})
	}
	log := logOf(gameWith(0, false), 1, idle(600)...)
	setups = 0
	if got := must(SyncTest(gameWith(0, false), log, SyncOptions{FreshEvery: 100})); got != nil || setups != 4+6 {
		t.Errorf("got %v after %d setups", got, setups)
	}
	if got := must(SyncTest(gameWith(0, true), log, SyncOptions{FreshEvery: 70})); got == nil || got.Tick != 350 || got.Cause != explain.FreshWorld {
		t.Errorf("got %v", got)
	}
	// Without the option, a small world is made afresh for every tick, however long that takes.
	if got := must(SyncTest(gameWith(200*time.Microsecond, true), log, SyncOptions{})); got == nil || got.Tick != 301 || got.Cause != explain.FreshWorld {
		t.Errorf("got %v", got)
	}
}

func TestSharingThatHangsOnCapacitySurvivesALoad(t *testing.T) {
	var warnings bytes.Buffer
	game := trackedGame(func(w *sim.World) {
		var trail struct {
			Path, Checkpoint []uint64
			Latest           any
		}
		sim.Track(w, "trail", &trail)
		addSystem(w, "walk", func(t *sim.Tick) {
			trail.Path, trail.Latest = append(trail.Path, t.Number), account{}
			if t.Number == 10 {
				trail.Checkpoint = trail.Path
			}
		})
	})
	game.Logger = slog.New(slog.NewTextHandler(&warnings, nil))
	got := must(SyncTest(game, logOf(game, 1, idle(20)...), SyncOptions{}))
	if got != nil {
		t.Errorf("got %+v", got)
	}
	if !strings.Contains(warnings.String(), "sim.TypeNames lists them: replay.account") {
		t.Errorf("got the warnings %q", &warnings)
	}
}

func TestALastTickThatCannotBeTrackedFails(t *testing.T) {
	game := trackedGame(func(w *sim.World) {
		held := new(any)
		sim.Track(w, "held", held)
		addSystem(w, "hide", func(t *sim.Tick) {
			if t.Number == 3 {
				*held = uintptr(1)
			}
		})
	})
	wantError(t, Play(game, logOf(game, 1, idle(3)...), PlayOptions{Hashes: new(bytes.Buffer)}), sim.ErrInvalidArgument, "held.(uintptr)")
}

func TestAWorldThatGetsItsTurnHearsOfARestore(t *testing.T) {
	var cached int
	game := trackedGame(func(w *sim.World) {
		theBank, cached = newBank(), 0
		sim.Track(w, "bank", &theBank)
		addSystem(w, "count", func(*sim.Tick) {
			cached++
			theBank.Total = cached
		})
		w.SetHooks(sim.Hooks{AfterRestore: func() { cached = theBank.Total }})
	})
	log := logOf(game, 1, idle(5)...)
	if got := must(Diff(game, log, log, DiffOptions{})); got.Verdict != Identical {
		t.Errorf("got %+v", got)
	}
}
