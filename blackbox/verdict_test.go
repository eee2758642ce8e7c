package blackbox_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/sim"
)

// wantVerdict takes the start of a report, or a part of an error.
func wantVerdict(t *testing.T, want string) func(boxcheck.Result, error) boxcheck.Result {
	return func(r boxcheck.Result, err error) boxcheck.Result {
		t.Helper()
		if (err == nil && !strings.HasPrefix(fmt.Sprint(r.Report), want)) || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("got %v and %v, want %s", r.Report, err, want)
		}
		return r
	}
}

func TestAWriteThatThePeersMadeTooIsRepeated(t *testing.T) {
	for _, window := range []int{4, 256} {
		host, guest := newSeat(blackbox.Options{Ticks: window}), newSeat(blackbox.Options{Ticks: window})
		guest.slipsAt = 50
		playTogether(host, guest, 10, "")
		host.Level, guest.Level = 2, 2
		playTogether(host, guest, 42, "")
		// No peer can agree with this one any more.
		host.Gold, guest.Gold = 5, 5
		playTogether(host, guest, 1, "")

		wantRemark(t, wantVerdict(t, "<nil>")(againstReplay(reopen(t, host.Box), healthyLedger, options)), "repeated 1 write between ticks, which the game makes on purpose")
		wantVerdict(t, "explain tick=50 step=play cause=live differing_fields=1")(againstReplay(reopen(t, guest.Box), healthyLedger, options))
		wantVerdict(t, "explain tick=50 step=play")(boxcheck.AgainstBox(reopen(t, host.Box), reopen(t, guest.Box), options))
	}
}

func TestAStrayWriteIsToldFromOneOnPurposeToTheSameField(t *testing.T) {
	for levels, want := range map[int]string{1: "explain tick=100 step=between-ticks cause=live", 50: "by chance"} {
		host, guest := newSeat(blackbox.Options{}), newSeat(blackbox.Options{})
		for range levels {
			host.Level++
			guest.Level++
			playTogether(host, guest, 100/levels, "")
		}
		guest.Level++
		playTogether(host, guest, 3, "")
		wantVerdict(t, want)(againstReplay(reopen(t, guest.Box), healthyLedger, options))
	}
}

func TestTheFindingsAfterAWriteAreListed(t *testing.T) {
	s := newSeat(blackbox.Options{})
	s.slipsAt = 30
	run(t, s.Engine, 10)
	s.Level = 2
	run(t, s.Engine, 10)
	s.Gold = 1
	run(t, s.Engine, 20)
	r := wantVerdict(t, "explain tick=10 step=between-ticks")(againstReplay(reopen(t, s.Box), healthyLedger, options))
	wantRemark(t, r, "also differ at tick 20 (step between-ticks, game.Gold a=0 b=1)\nlater, the sides also differ at tick 30 (step play, game.Sum ")
}

// playDesyncAndReload returns the boxes of a match with a level, a rollback, a desync at tick 21 and a reload.
func playDesyncAndReload() (host, guest *seat) {
	host, guest = newSeat(blackbox.Options{Ticks: 8}), newSeat(blackbox.Options{Ticks: 8})
	guest.slipsAt = 21
	playTogether(host, guest, 5, "")
	var confirmed sim.Snapshot
	guest.Snapshot(&confirmed)
	check(guest.Step([]byte("guess")))
	check(guest.Restore(&confirmed))
	host.Level, guest.Level = 2, 2
	playTogether(host, guest, 25, "")
	load(guest.Engine, host.Engine)
	playTogether(host, guest, 20, "")
	return host, guest
}

func TestAReloadHidesNoDesync(t *testing.T) {
	host, guest := playDesyncAndReload()
	r := wantVerdict(t, "explain tick=21 step=whole-tick cause=live")(boxcheck.AgainstBox(reopen(t, host.Box), reopen(t, guest.Box), options))
	wantRemark(t, r, "rolled back 1 time in this match, beginning before the fault")
	wantVerdict(t, "<nil>")(againstReplay(reopen(t, host.Box), healthyLedger, options))
}

// The file is frozen, and its table of stretches must always be understood.
func TestGoldenBoxWithStretches(t *testing.T) {
	const path = "testdata/v2-stretches.lgbox"
	if _, err := os.Stat(path); err != nil && *addGolden {
		_, guest := playDesyncAndReload()
		check(guest.Save(path))
	}
	golden := must(boxfile.Open(path, 0))
	defer golden.Close()
	want := []boxfile.Stretch{
		{Confirmed: 30, Agreed: 20, Disputed: 21, IsDisputed: true, Rollbacks: 1, FirstRollback: 5},
		{Start: 30, IsLoaded: true, Confirmed: 50, Agreed: 50},
	}
	if !golden.Confirms || !slices.Equal(golden.Stretches, want) {
		t.Errorf("got %+v", golden.Stretches)
	}
	wantVerdict(t, "explain tick=21 step=whole-tick cause=live")(againstReplay(golden, healthyLedger, options))
}

func TestAFaultAfterBothHaveGoneBackIsReplayedFromSetup(t *testing.T) {
	host, guest, checkpoint := newSeat(blackbox.Options{}), newSeat(blackbox.Options{}), newSeat(blackbox.Options{})
	run(t, checkpoint.Engine, 10)
	playTogether(host, guest, 40, "")
	before := reopen(t, host.Box)
	load(host.Engine, checkpoint.Engine)
	load(guest.Engine, checkpoint.Engine)
	playTogether(host, guest, 5, "other")
	wantVerdict(t, "<nil>")(boxcheck.AgainstBox(before, reopen(t, guest.Box), options))
	guest.slipsAt = 20
	playTogether(host, guest, 10, "other")
	wantRemark(t, wantVerdict(t, "explain tick=20 step=play cause=live")(againstReplay(reopen(t, guest.Box), healthyLedger, options)), "loaded 1 save")
}

func TestALateJoinersAlarmIsNoOK(t *testing.T) {
	host, guest := newSeat(blackbox.Options{}), newSeat(blackbox.Options{})
	run(t, host.Engine, 10)
	load(guest.Engine, host.Engine)
	host.Gold++
	playTogether(host, guest, 3, "")
	wantVerdict(t, "no verdict: a peer disagreed at tick 11")(againstReplay(reopen(t, guest.Box), healthyLedger, options))
}

func TestOnlyAGameThatRepeatsItselfBlamesThePlayer(t *testing.T) {
	s := newSeat(blackbox.Options{})
	s.slipsAt = 20
	run(t, s.Engine, 30)
	box := reopen(t, s.Box)
	errLocked := errors.New("the config is locked")
	for want, atTick20 := range map[string]func(replay, run int) (int, error){
		"explain tick=20 step=play cause=live ":    func(_, _ int) (int, error) { return 0, nil },
		"explain tick=20 step=play cause=live d":   func(_, run int) (int, error) { return run - 1, nil }, // No snapshot holds this count.
		"explain tick=20 step=play cause=unstable": func(replay, run int) (int, error) { return min(replay/3, run/77), nil },
		"a later replay failed": func(replay, _ int) (int, error) {
			if replay == 2 {
				return 0, errLocked
			}
			return 0, nil
		},
	} {
		replays := 0
		wantVerdict(t, want)(boxcheck.Check(box, func(use func(engine.Engine) error) error {
			replays++
			runs := 0
			return use(engine.Of(must(sim.NewEngine(tracking(func() *ledger { return new(ledger) }, func(l *ledger, t *sim.Tick) {
				l.add(t)
				if t.Number == 20 {
					runs++
					l.Sum += must(atTick20(replays, runs))
				}
			})))))
		}, options))
	}
}

func TestObjectsThatOnlyChangePlacesAreOneField(t *testing.T) {
	e, box, s := playSwarm(blackbox.Options{})
	run(t, e, 30)
	s.Bees[0], s.Bees[5] = s.Bees[5], s.Bees[0]
	run(t, e, 1)
	r := explainSwarm(t, box).Report
	if r.Count != 1 || r.Fields[0] != (explain.Field{Name: "game.Bees[0]", A: "position=0", B: "position=5"}) || !strings.Contains(r.Advice, "sort") {
		t.Errorf("got %v%s", r, r.Advice)
	}
}

func TestAnExtraConstantRenumbersNoOther(t *testing.T) {
	type font struct{ Size int }
	type page struct {
		Fonts  map[string]*font
		Chosen []*font
	}
	boxWith := func(second string, names ...string) *boxfile.File {
		_, box := start(sim.Game{Config: sim.Config{TickRate: 60}, Setup: func(w *sim.World) error {
			p := &page{Fonts: map[string]*font{}}
			for _, name := range names {
				p.Fonts[name] = &font{len(name)}
			}
			p.Chosen = []*font{p.Fonts["serif"], p.Fonts[second]}
			sim.Track(w, "page", p, sim.Const("page.Fonts"))
			return nil
		}}, blackbox.Options{})
		return reopen(t, box)
	}
	r := must(boxcheck.AgainstBox(boxWith("mono", "mono", "serif"), boxWith("bold", "bold", "mono", "serif"), options)).Report
	const want = `field page.Chosen[1] a=&const(page.Fonts["mono"]) b=&const(page.Fonts["bold"])`
	if r.Count != 2 || !strings.Contains(r.String(), want) || !strings.Contains(r.String(), "field page.Fonts.(const) ") {
		t.Errorf("got %v", r)
	}
}

func TestNotesThatDifferDoSoInTheFile(t *testing.T) {
	for name, note := range map[string]func(box *blackbox.Box, value string){
		"a long one":     func(box *blackbox.Box, value string) { box.Note("mods", strings.Repeat("é", 3000)+value) },
		"a long name":    func(box *blackbox.Box, value string) { box.Note(strings.Repeat("n", 5000)+value, "x") },
		"a digest":       func(box *blackbox.Box, value string) { box.Note("crc", string([]byte{0x80 | value[0]})) },
		"one that grows": func(box *blackbox.Box, value string) { box.Note("a", ""); box.Note("a", strings.Repeat(value, 5000)) },
		"one too many": func(box *blackbox.Box, value string) {
			for i := range 1100 {
				box.Note(fmt.Sprint(i), "")
			}
			box.Note("1099", value)
		},
	} {
		boxWith := func(value string) *boxfile.File {
			s := newSeat(blackbox.Options{})
			note(s.Box, value)
			return reopen(t, s.Box)
		}
		same, other := must(boxcheck.AgainstBox(boxWith("1"), boxWith("1"), options)), must(boxcheck.AgainstBox(boxWith("1"), boxWith("2"), options))
		if len(same.Notes) != 0 || len(other.Notes) == 0 {
			t.Errorf("%s gives %d and %d differences", name, len(same.Notes), len(other.Notes))
		}
	}
}
