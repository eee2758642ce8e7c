package replay

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/fpx"
)

// tick37 is the reference game whose seed first shows at tick 37.
var tick37 = gameOf(func(w *sim.World) {
	type Value fpx.Scalar
	type Count fpx.Scalar
	value, count := sim.Register[Value](w), sim.Register[Count](w)
	both := sim.Join2(value, count)
	for range 2 {
		must(w.Create(value.With(Value{}), count.With(Count{})))
	}
	addSystem(w, "roll", func(t *sim.Tick) {
		for _, row := range both.All() {
			v, c := row.Get()
			if *c = Count(fpx.Scalar(*c).Add(fpx.FromInt(1))); fpx.Scalar(*c).Round() >= 37 {
				*v = Value(fpx.FromInt(t.Rand.Range(0, 1000)))
			}
		}
	})
})

func idle(ticks int) [][]byte { return make([][]byte, ticks) }

func TestTick37(t *testing.T) {
	a, b := logOf(tick37, 0x11111111, idle(60)...), logOf(tick37, 0x22222222, idle(60)...)
	got := must(Diff(tick37, a, b, DiffOptions{}))
	var items string
	for _, item := range got.State.Items {
		items += fmt.Sprintf("%d %d %x %x; ", item.Slot, item.Component, item.A, item.B)
	}
	if got.Verdict != Divergent || got.Tick != 37 || !got.FullStateDivergent || items != "62 1 00008c02 0000f702; 63 1 00009401 0000b701; " {
		t.Errorf("got %+v", got)
	}
	want := []explain.Field{{Name: "entity[62].Value", A: "652", B: "759"}, {Name: "entity[63].Value", A: "404", B: "439"}}
	if why := got.Explanation; why.Step != "roll" || why.Cause != explain.Seed || !reflect.DeepEqual(why.Fields, want) {
		t.Errorf("explanation: %+v", why)
	}

	for _, c := range []struct {
		a, b    int
		verdict Verdict
		tick    uint64
	}{{36, 36, Identical, 0}, {36, 60, LengthDivergence, 37}, {37, 37, Divergent, 37}, {0, 1, LengthDivergence, 1}} {
		got := must(Diff(tick37, logOf(tick37, 0x11111111, idle(c.a)...), logOf(tick37, 0x22222222, idle(c.b)...), DiffOptions{}))
		if got.Verdict != c.verdict || got.Tick != c.tick || !got.FullStateDivergent {
			t.Errorf("%d and %d frames: %+v", c.a, c.b, got)
		}
	}
}

func TestDiffEntries(t *testing.T) {
	game := gameOf(func(w *sim.World) {
		type Seed uint64
		for seed := sim.Register[Seed](w); w.Len() < 100; {
			must(w.Create(seed.With(Seed(w.Config().Seed))))
		}
	})
	game.Config.Capacity = 100
	for option, want := range map[int]int{0: 16, -1: 0, 3: 3, 1000: 64} {
		got := must(Diff(game, logOf(game, 1), logOf(game, 2), DiffOptions{Entries: option}))
		if got.Verdict != Divergent || got.Tick != 0 || got.State.Count != 100 || len(got.State.Items) != want || len(got.Explanation.Fields) != want {
			t.Errorf("Entries %d: %d of %d items", option, len(got.State.Items), got.State.Count)
		}
	}
}

func TestGenerationsDivergeWithoutItems(t *testing.T) {
	game := gameOf(func(w *sim.World) {
		addSystem(w, "blink", func(t *sim.Tick) {
			for range len(t.Input) {
				ok(w.Destroy(must(w.Create())))
			}
			must(w.Create())
		})
	})
	got := must(Diff(game, logOf(game, 1, nil), logOf(game, 1, []byte{1}), DiffOptions{}))
	if got.Verdict != Divergent || got.State.Count != 0 || got.InputTick != 1 || got.Explanation.Fields[0].String() != "entity[63].generation a=1 b=2" {
		t.Errorf("got %+v", got)
	}
}

func TestDiffRejections(t *testing.T) {
	var events bytes.Buffer
	game := tick37
	game.Logger = slog.New(slog.NewTextHandler(&events, nil))
	foreign := must(Parse(encode(identity)))
	_, err := Diff(game, foreign, foreign, DiffOptions{})
	wantError(t, err, sim.ErrInvalidArgument, "(logA)")
	wantError(t, err, sim.ErrInvalidArgument, "(logB)")
	game.Config.Nondeterministic = true
	_, err = Diff(game, logOf(game, 1), logOf(game, 1), DiffOptions{})
	wantError(t, err, sim.ErrInvalidArgument, "determinism disabled")
	for _, event := range []string{"replay/diff_identity_mismatch", "replay/diff_determinism_disabled"} {
		if !strings.Contains(events.String(), event) {
			t.Errorf("no %s in %s", event, &events)
		}
	}
}

func TestBaselineCheckSkipsNoTick(t *testing.T) {
	log := logOf(tick37, 1, idle(12)...)
	var stream bytes.Buffer
	ok(Play(tick37, log, PlayOptions{Hashes: &stream}))
	lines := strings.SplitAfter(stream.String(), "\n")
	for tick := range 13 {
		path := tempPath(t)
		ok(os.WriteFile(path, []byte(strings.Replace(stream.String(), lines[tick], fmt.Sprintf("%d %016x\n", tick, 5), 1)), 0o666))
		baseline := must(OpenBaseline(path, 0))
		got, _ := errors.AsType[*MismatchError](Play(tick37, log, PlayOptions{Baseline: baseline}))
		if baseline.Close(); got == nil || got.Tick != uint64(tick) || got.Want != 5 || got.Length {
			t.Errorf("a wrong hash at tick %d gave %v", tick, got)
		}
	}
}

// The logs part in "guilty" at tick 3. Any later play of them parts sooner, in
// "fickle", which did nothing in the plays that were compared.
func TestDiffNamesNoInnocentSystem(t *testing.T) {
	for _, strayTick := range []uint64{2, 3} {
		plays := uint64(0)
		game := gameOf(func(w *sim.World) {
			sum := sim.Singleton[total](w)
			addSystem(w, "idle", func(*sim.Tick) {})
			addSystem(w, "fickle", func(t *sim.Tick) {
				if t.Number != strayTick {
					return
				}
				plays++
				if plays > 2 {
					sum.N += 100 * plays
				}
			})
			addSystem(w, "guilty", func(t *sim.Tick) { sum.N += uint64(len(t.Input)) })
		})
		a, b := logOf(game, 1, nil, nil, nil), logOf(game, 1, nil, nil, []byte{1})
		got := must(Diff(game, a, b, DiffOptions{}))
		want := []explain.Field{{Name: "entity[63].total.N", A: "0", B: "1"}}
		if got.Verdict != Divergent || got.Tick != 3 || !reflect.DeepEqual(got.Explanation.Fields, want) {
			t.Errorf("straying at tick %d: got %+v", strayTick, got)
		}
		if step := got.Explanation.Step; step != "" && step != "guilty" {
			t.Errorf("straying at tick %d: the diff names %q", strayTick, step)
		}
	}
}
