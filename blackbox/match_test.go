package blackbox_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

// A swarm has births and deaths in the middle of its list, and reads its input.
type swarm struct {
	Bees  []*bee
	Honey int
}

type bee struct {
	Name   string
	Age    int
	Follow *bee
}

func newSwarm() *swarm { return &swarm{Bees: []*bee{{Name: "queen"}}} }

func (s *swarm) live(t *sim.Tick) {
	at := t.Rand.Index(len(s.Bees))
	s.Honey += len(t.Input) + s.Bees[at].Age%3
	s.Bees[at].Age++
	if len(s.Bees) < 20 || t.Rand.Index(2) == 0 {
		s.Bees = slices.Insert(s.Bees, at, &bee{Name: fmt.Sprint("bee", t.Number), Follow: s.Bees[0]})
	} else {
		s.Bees[at].Follow = nil
		s.Bees = slices.Delete(s.Bees, at, at+1)
	}
}

var healthySwarm = tracking(newSwarm, (*swarm).live)

// playSwarm returns a running game, with its state to tamper with.
func playSwarm(opts blackbox.Options) (*sim.Engine, *blackbox.Box, *swarm) {
	s := newSwarm()
	e, box := start(tracking(func() *swarm { return s }, (*swarm).live), opts)
	return e, box, s
}

func explainSwarm(t *testing.T, box *blackbox.Box) boxcheck.Result {
	return must(againstReplay(reopen(t, box), healthySwarm, options))
}

func wantRemark(t *testing.T, r boxcheck.Result, want string) {
	t.Helper()
	if all := strings.Join(r.Remarks, "\n"); !strings.Contains(all, want) {
		t.Errorf("got the remarks\n%s\nwant %q", all, want)
	}
}

func TestAWriteIsNamedLongAfterItLeftTheWindow(t *testing.T) {
	skipIfSlow(t)
	e, box := start(counting(false, func() {}), blackbox.Options{})
	input := make([]byte, 32)
	for tick := range 216_000 {
		if tick == 100 {
			sim.Singleton[counter](e.World()).N += 5
		}
		input[tick%32]++
		check(e.Step(input))
	}
	saved := reopen(t, box)
	r := must(againstReplay(saved, counting(false, func() {}), options)).Report
	if saved.Match.Gaps != 0 || r == nil || r.Tick != 100 || r.Step != explain.StepBetweenTicks || !strings.HasSuffix(r.Fields[0].Name, ".N") {
		t.Errorf("got the gaps %b and %v", saved.Match.Gaps, r)
	}
}

func TestASystemThatWentWrongLongAgoGetsItsTick(t *testing.T) {
	e, box := start(tracking(newSwarm, func(s *swarm, t *sim.Tick) {
		if s.live(t); t.Number == 7 {
			s.Honey++
		}
	}), blackbox.Options{Ticks: 8})
	run(t, e, 50)
	r := explainSwarm(t, box)
	if r.Report == nil || r.Report.Tick != 7 || r.Report.Step != explain.StepWholeTick || len(r.Later) != 1 || r.Later[0].Name != "game.Honey" {
		t.Errorf("got %v and %v", r.Report, r.Later)
	}
}

func TestAJoinersStoryIsTold(t *testing.T) {
	host, hostBox, _ := playSwarm(blackbox.Options{Ticks: 32})
	run(t, host, 20)
	var save sim.Snapshot
	host.Snapshot(&save)
	guest, guestBox, _ := playSwarm(blackbox.Options{Ticks: 8})
	check(guest.Restore(&save))
	run(t, guest, 30)
	r := explainSwarm(t, guestBox)
	wantRemark(t, r, "joined at tick 20, by loading a save")
	wantRemark(t, r, "own state at tick 20 on trust")

	// This one gets a save that is not the host's state.
	other, _, s := playSwarm(blackbox.Options{})
	run(t, other, 20)
	s.Honey++
	other.Snapshot(&save)
	late, lateBox, _ := playSwarm(blackbox.Options{})
	check(late.Restore(&save))
	run(t, late, 5)
	run(t, host, 5)
	report := must(boxcheck.AgainstBox(reopen(t, hostBox), reopen(t, lateBox), options)).Report
	if report == nil || report.Tick != 20 || report.Step != explain.StepLoad || report.Fields[0].Name != "game.Honey" || !strings.Contains(report.Advice, "check the load") {
		t.Errorf("got %+v", report)
	}
}

func TestAMatchThatOutgrowsItsShareSaysSo(t *testing.T) {
	e, box, _ := playSwarm(blackbox.Options{Ticks: 8, MaxBytes: 30 << 10})
	run(t, e, 2000)
	r := explainSwarm(t, box)
	if r.Report != nil {
		t.Errorf("got %v", r.Report)
	}
	wantRemark(t, r, "had no room for the match after tick 11")
	wantRemark(t, r, "own state at tick 1992 on trust")
}

// With any options and any rollbacks, each state in the file is the true one, and a healthy player is cleared.
func TestABoxOfTrackedValuesHoldsTheTrueRun(t *testing.T) {
	for seed := range uint64(16) {
		r := prng.New(seed)
		opts := blackbox.Options{Ticks: 1 + r.Index(60), WholeTicks: seed&1 != 0, WindowOnly: seed&2 != 0, Budget: time.Duration(seed >> 2 & 1)}
		e, box, _ := playSwarm(opts)
		truth := []uint64{e.World().Checksum()}
		var confirmed sim.Snapshot
		for range 100 + seed {
			if guesses := r.Index(12) - 6; guesses > 0 {
				e.Snapshot(&confirmed)
				for range guesses {
					check(e.Step([]byte("guess")))
				}
				check(e.Restore(&confirmed))
			}
			check(e.Step(make([]byte, r.Index(2))))
			truth = append(truth, e.World().Checksum())
			if got := box.Checksum(e.World().Tick()); got != e.World().Checksum() && (got != 0 || opts.Budget == 0 || e.World().Tick()%8 == 0) {
				t.Fatalf("seed %d, tick %d: the box has the checksum %x", seed, e.World().Tick(), got)
			}
		}
		saved := reopen(t, box)
		for tick := saved.First; tick <= saved.Last; tick++ {
			if state, err := source.StateAt(saved, tick); (err != nil) != saved.Unseen[tick] || (err == nil && state.Checksum() != truth[tick]) {
				t.Fatalf("seed %d: tick %d is not the true one: %v", seed, tick, err)
			}
		}
		if result := explainSwarm(t, box); result.Report != nil || box.Err() != nil {
			t.Errorf("seed %d: got %v and %v", seed, result.Report, box.Err())
		}
	}
}

func TestInputThatWasOnlyGuessedIsNoDesync(t *testing.T) {
	// play confirms some ticks, has other input from tick 20 on, and may write before that tick.
	play := func(opts blackbox.Options, rollsBack bool, confirmed uint64, input string, honey int) *boxfile.File {
		e, box, s := playSwarm(opts)
		var first sim.Snapshot
		e.Snapshot(&first)
		if rollsBack {
			run(t, e, 2)
			check(e.Restore(&first))
		}
		run(t, e, 19)
		s.Honey += honey
		for e.World().Tick() < 25 {
			check(e.Step([]byte(input)))
		}
		box.Checksum(confirmed)
		return reopen(t, box)
	}
	long, short := blackbox.Options{}, blackbox.Options{Ticks: 2}
	ahead := play(long, true, 25, "true", 0)
	for name, c := range map[string]struct {
		behind *boxfile.File
		want   string
	}{
		"a guess":                     {play(long, true, 19, "guess", 0), "<nil>"},
		"a guess before the window":   {play(short, true, 19, "guess", 0), "<nil>"},
		"a write before a guess":      {play(long, true, 19, "guess", 1), "explain tick=19 step=between-ticks"},
		"confirmed input":             {play(long, true, 20, "wrong", 0), "explain tick=20 step=start cause=input"},
		"a guess before any rollback": {play(long, false, 19, "guess", 0), "<nil>"},
	} {
		for _, r := range []boxcheck.Result{must(boxcheck.AgainstBox(ahead, c.behind, options)), must(boxcheck.AgainstBox(c.behind, ahead, options))} {
			if got := fmt.Sprint(r.Report); !strings.HasPrefix(got, c.want) || (r.Report == nil && r.Last != 19) {
				t.Errorf("%s gives %s up to tick %d, want %s", name, got, r.Last, c.want)
			}
			if r.Report == nil {
				wantRemark(t, r, "nothing was compared from tick 20 on")
			}
		}
	}
}

// The test runs on a fake clock, because a real one may be too coarse to time so small a game.
func TestABoxOverItsBudgetStillNamesTheFieldAndItsWriter(t *testing.T) {
	slowToScan := func(create func() *swarm) sim.Game {
		game := tracking(create, (*swarm).live)
		setup := game.Setup
		game.Setup = func(w *sim.World) error {
			sim.TrackVia(w, "slow", exporter(func() int {
				time.Sleep(time.Millisecond)
				return 0
			}))
			return setup(w)
		}
		return game
	}
	synctest.Test(t, func(t *testing.T) {
		s := newSwarm()
		e, box := start(slowToScan(func() *swarm { return s }), blackbox.Options{Budget: time.Microsecond})
		run(t, e, 60)
		s.Honey += 1000
		run(t, e, 20)
		r := must(againstReplay(reopen(t, box), slowToScan(newSwarm), options))
		if r.Report == nil || r.Report.Tick != 64 || r.Report.Step != explain.StepWholeTick || r.Report.Fields[0].Name != "game.Honey" {
			t.Fatalf("got %v", r.Report)
		}
		wantRemark(t, r, "looked at only some ticks")
		wantRemark(t, r, "these systems write the differing fields: ")
	})
}

func TestABirthDoesNotShiftTheOtherObjects(t *testing.T) {
	type hive struct {
		Bees []*bee
		Comb *[]uint64
	}
	r := prng.New(1)
	comb := make([]uint64, 32<<10)
	for i := range comb {
		comb[i] = r.Uint64()
	}
	e, box := start(tracking(func() *hive { return &hive{Comb: &comb} }, func(h *hive, _ *sim.Tick) {
		h.Bees = slices.Insert(h.Bees, 0, &bee{Name: "new"})
	}), blackbox.Options{Ticks: 64, MaxBytes: 256 << 10})
	run(t, e, 64)
	if saved := reopen(t, box); saved.First != 0 {
		t.Errorf("the window starts at tick %d", saved.First)
	}
}

func TestACaptureIsSavedWhilePlayGoesOn(t *testing.T) {
	e, box, _ := playSwarm(blackbox.Options{Ticks: 16})
	run(t, e, 40)
	var want, got bytes.Buffer
	must(box.WriteTo(&want))
	capture := box.Capture()
	var saving sync.WaitGroup
	saving.Go(func() { must(capture.WriteTo(&got)) })
	run(t, e, 40)
	saving.Wait()
	if !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Error("the file is not that of the moment of the capture")
	}
	if (*blackbox.Box)(nil).Capture().Save("never") == nil || new(blackbox.Capture).Save("never") == nil {
		t.Error("an empty capture was saved")
	}
}

func TestStanding(t *testing.T) {
	// Each character is a peer's checksum: the game's own, another, or none yet.
	for sums, want := range map[string]blackbox.Standing{
		"==": blackbox.InSync, "=a": blackbox.Majority, "aa": blackbox.Odd, "ab": blackbox.Tie, "a": blackbox.Tie, "=aa": blackbox.Tie,
		"a?": blackbox.Undecided, "aaa?": blackbox.Odd, "=ab": blackbox.Majority,
	} {
		e, box, _ := playSwarm(blackbox.Options{})
		run(t, e, 2)
		for peer, c := range sums {
			box.Disagrees(peer, 1, box.Checksum(1))
			switch c {
			case '=':
				box.Disagrees(peer, 2, box.Checksum(2))
			case 'a', 'b':
				box.Disagrees(peer, 2, box.Checksum(2)+uint64(c))
			}
		}
		if got := box.Standing(len(sums) + 1); got != want {
			t.Errorf("%s: got %d, want %d", sums, got, want)
		}
	}
}

// The file is frozen. It has a write before its window, splices, and ticks that were not seen.
func TestGoldenBoxWithAWholeMatch(t *testing.T) {
	const path = "testdata/v2-match.lgbox"
	if _, err := os.Stat(path); err != nil && *addGolden {
		e, box, s := playSwarm(blackbox.Options{Ticks: 24, Budget: time.Nanosecond})
		run(t, e, 3)
		s.Honey += 1000
		run(t, e, 45)
		check(box.Save(path))
	}
	golden := must(boxfile.Open(path, 0))
	defer golden.Close()
	r := must(againstReplay(golden, healthySwarm, options)).Report
	if golden.First != 24 || golden.Last != 48 || !golden.Unseen[47] || r == nil || r.Tick != 3 || r.Fields[0].Name != "game.Honey" {
		t.Errorf("the ticks %d to %d give %v", golden.First, golden.Last, r)
	}
}

type fort struct {
	Gold, Walls, Fame int
	Map               [3 << 20]byte
}

// fortGame is too large for a box to look after each step. Only its last two systems write Fame.
func fortGame(fault string) sim.Game {
	return sim.Game{Name: "fort", Config: sim.Config{TickRate: 60}, Setup: func(w *sim.World) error {
		f := new(fort)
		sim.Track(w, "fort", f)
		for i, fields := range [][]*int{{&f.Gold}, {&f.Walls, &f.Fame}, {&f.Fame}} {
			name := []string{"tax", "build", "boast"}[i]
			addSystem(w, name, func(t *sim.Tick) {
				for _, field := range fields {
					*field++
				}
				switch {
				case t.Number != 5:
				case fault == name:
					*fields[0]++
				case fault == name+" draws":
					t.Rand.Index(2)
				}
			})
		}
		return nil
	}}
}

func TestALargeStateIsKeptInWholeTicksAndItsStepIsRecovered(t *testing.T) {
	for fault, step := range map[string]string{"tax": "tax", "build": "build", "boast": "whole-tick", "build draws": "build"} {
		e, box := start(fortGame(fault), blackbox.Options{})
		run(t, e, 8)
		r := must(againstReplay(reopen(t, box), fortGame(""), options))
		if r.Report == nil || r.Report.Tick != 5 || r.Report.Step != step || r.IsStepInferred != (step != "whole-tick") {
			t.Errorf("%s: got %+v", fault, r)
		}
	}
}
