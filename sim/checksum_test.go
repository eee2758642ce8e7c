package sim_test

import (
	"cmp"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/laige-go/laige/internal/games"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

type (
	Tag   struct{}
	Float struct {
		On bool
		X  float64
	}
	Score struct{ Points [3]int16 }
)

// edition takes the number that files have, where 0 stands for the rules of the C++ engine.
func edition(n int, g sim.Game) sim.Game {
	g.Name, g.Edition = "test", cmp.Or(n, sim.EditionCPP)
	return g
}

// sandbox is a game that does nothing by itself. Input makes its system draw.
func sandbox(w *sim.World) {
	sim.Register[A](w)
	sim.Register[Tag](w)
	sim.Register[Float](w)
	sim.Singleton[Score](w)
	system(w, "draw", func(t *sim.Tick) {
		for range t.Input {
			t.Rand.Uint64()
		}
	})
}

// edit makes one random change. Many kinds come to nothing, or leave behind only
// what is no field, such as the value of a component that has been removed.
func edit(e *sim.Engine, r *prng.Rand) {
	w := e.World()
	a, tag, float := sim.Lookup[A](w), sim.Lookup[Tag](w), sim.Lookup[Float](w)
	live := slices.Collect(w.All())
	x, y := live[r.Index(len(live))], live[r.Index(len(live))]
	switch r.Index(12) {
	case 0, 1:
		w.Create(a.With(A(r.Index(2))))
	case 2:
		w.Destroy(x)
	case 3:
		a.Set(x, A(r.Index(2)))
	case 4:
		a.Remove(x)
	case 5:
		tag.Set(x, Tag{})
	case 6:
		// The C++ hash cannot see this one.
		if tag.Has(x) {
			tag.Remove(x)
			tag.Set(y, Tag{})
		}
	case 7:
		values := []float64{0, math.Copysign(0, -1), math.NaN(), math.Float64frombits(0x7ff8000000000002)}
		float.Set(x, Float{X: values[r.Index(len(values))]})
	case 8:
		if !float.Has(x) {
			float.Set(x, Float{On: true, X: 5})
			float.Remove(x)
		}
	case 9:
		sim.Singleton[Score](w).Points[r.Index(3)] = int16(r.Index(2))
	case 10:
		check(e.Step(make([]byte, r.Index(2))))
	case 11:
		if e, err := w.Create(); err == nil {
			w.Destroy(e)
		}
	}
}

func TestChecksumDiffersExactlyWhenFieldsDo(t *testing.T) {
	var equal, unseenByHash int
	for seed := range uint64(3000) {
		r := prng.New(seed)
		g := edition(2*int(seed%2), game([]int{3, 9, 70}[seed%3], sandbox))
		a, b := must(sim.NewEngine(g)), must(sim.NewEngine(g))
		for range r.Index(120) {
			twin := r
			edit(a, &r)
			edit(b, &twin)
		}
		edit(a, &r)
		if r.Index(2) == 0 {
			edit(b, &r)
		}
		wa, wb := a.World(), b.World()
		sameFields := maps.Equal(maps.Collect(wa.Fields()), maps.Collect(wb.Fields()))
		if sameFields != (wa.Checksum() == wb.Checksum()) {
			t.Fatalf("seed %d: equal fields is %t, but the checksums are %x and %x", seed, sameFields, wa.Checksum(), wb.Checksum())
		}
		if sameFields {
			equal++
		} else if wa.DeepHash() == wb.DeepHash() {
			unseenByHash++
		}
	}
	if equal < 300 || equal > 2700 || unseenByHash == 0 {
		t.Errorf("%d pairs were equal and %d unseen by the hash, which proves too little", equal, unseenByHash)
	}
}

// Peers exchange these numbers and baselines hold them, so they never change.
func TestGoldenChecksums(t *testing.T) {
	withPadding := game(2, func(w *sim.World) { must(w.Create(sim.Register[Padded](w).With(padded))) })
	for name, c := range map[string]struct {
		game           sim.Game
		checksum, deep uint64
	}{
		"arena":              {games.Arena(), 0x75c31e4833734a3d, 0xc78e48cd98d9874b},
		"arena in edition 2": {edition(2, games.Arena()), 0xb0bd20c7f22f0937, 0xb0bd20c7f22f0937},
		"sim-tick":           {games.SimTick(), 0xee49f4150b1366b7, 0xe0114525dc1193dd},
		"padded":             {withPadding, 0xf39f5e0b8883a714, 0xb62da8db25f2bb03},
	} {
		e := must(sim.NewEngine(c.game))
		must(e.Run(t.Context(), sim.RunOptions{Ticks: 300}))
		if w := e.World(); w.Checksum() != c.checksum || w.DeepHash() != c.deep {
			t.Errorf("%s: checksum and deep hash are %#016x, %#016x", name, w.Checksum(), w.DeepHash())
		}
	}
}

func TestEdition2IgnoresWhatIsUnused(t *testing.T) {
	type Unused struct{ N int64 }
	grown := func(w *sim.World) {
		sim.Register[Unused](w)
		system(w, "idle", func(*sim.Tick) {})
		shooter(w)
	}
	for n, wantSame := range map[int]bool{0: false, 2: true} {
		a, b := must(sim.NewEngine(edition(n, game(8, shooter)))), must(sim.NewEngine(edition(n, game(8, grown))))
		must(a.Run(t.Context(), sim.RunOptions{Ticks: 50}))
		must(b.Run(t.Context(), sim.RunOptions{Ticks: 50}))
		wa, wb := a.World(), b.World()
		if (wa.Hash() == wb.Hash()) != wantSame || maps.Equal(maps.Collect(wa.Fields()), maps.Collect(wb.Fields())) != wantSame {
			t.Errorf("edition %d: hashes %x and %x", n, wa.Hash(), wb.Hash())
		}
		if (wa.Hash() == wa.Checksum()) != (n == 2) {
			t.Errorf("edition %d: the hash is %x and the checksum %x", n, wa.Hash(), wa.Checksum())
		}
	}
}

type flag0[T any] struct{}

func tagger[T any](w *sim.World) func(sim.Entity) error {
	c := sim.Register[flag0[T]](w)
	return func(e sim.Entity) error { return c.Set(e, flag0[T]{}) }
}

func TestEdition2HasRoomForTwelveOptionalTags(t *testing.T) {
	tagged := game(4096, func(w *sim.World) {
		tags := []func(sim.Entity) error{
			tagger[int8](w), tagger[int16](w), tagger[int32](w), tagger[int64](w), tagger[uint8](w), tagger[uint16](w),
			tagger[uint32](w), tagger[uint64](w), tagger[A](w), tagger[B](w), tagger[C](w), tagger[bool](w),
		}
		w.AddSystem(sim.System{Name: "tag", Run: func(*sim.Tick) error {
			for set := range 4096 {
				e := must(w.Create())
				for bit, tag := range tags {
					if set>>bit&1 == 0 {
						continue
					}
					if err := tag(e); err != nil {
						return err
					}
				}
			}
			return nil
		}})
	})
	wantError(t, must(sim.NewEngine(tagged)).Step(nil), sim.ErrBudgetExhausted, "do without sim.EditionCPP")
	e, fresh := must(sim.NewEngine(edition(2, tagged))), must(sim.NewEngine(edition(2, tagged)))
	check(e.Step(nil))
	var s sim.Snapshot
	e.Snapshot(&s)
	check(fresh.Restore(&s))
	if got := len(slotsOf(sim.Lookup[flag0[A]](fresh.World()).All())); got != 2048 || fresh.World().Hash() != e.World().Hash() {
		t.Errorf("after a restore, %d entities have the tag", got)
	}
	if name := e.World().Components()[8].Name; name != "flag0[A]" {
		t.Errorf("a generic type is named %s", name)
	}
}

func TestEditionsAreChecked(t *testing.T) {
	slow := game(0, func(*sim.World) {})
	slow.Config.TickRate = 1
	must(sim.NewEngine(edition(2, slow)))
	for text, g := range map[string]sim.Game{"20..120": slow, "sim.EditionCPP": edition(3, slow)} {
		_, err := sim.NewEngine(g)
		wantError(t, err, sim.ErrInvalidArgument, text)
	}

	path := filepath.Join(t.TempDir(), "c.json")
	check(os.WriteFile(path, []byte(`{"tick_rate_hz": 1000}`), 0o666))
	if config, _, err := edition(2, slow).LoadConfig(path); err != nil || config.TickRate != 1000 {
		t.Errorf("got %+v and %v", config, err)
	}
	_, _, err := slow.LoadConfig(path)
	wantError(t, err, sim.ErrInvalidArgument, "20..120")
}

func TestAWorldThatCannotFitIsRefused(t *testing.T) {
	type Huge [16 << 20]byte
	wantError(t, setupError(65536, func(w *sim.World) { sim.Register[Huge](w) }), sim.ErrBudgetExhausted, "use sim.Singleton")
	check(setupError(65536, func(w *sim.World) { sim.Singleton[Huge](w) }))
}
