package sim_test

import (
	"bytes"
	"errors"
	"flag"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/laige-go/laige/internal/base/packed"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

var addGolden = flag.Bool("add-golden", false, "write the golden files that do not exist yet")

func saveOf(e *sim.Engine) []byte {
	var s sim.Snapshot
	e.Snapshot(&s)
	return must(s.MarshalBinary())
}

func load(e *sim.Engine, save []byte) error {
	var s sim.Snapshot
	if err := s.UnmarshalBinary(save); err != nil {
		return err
	}
	return e.Restore(&s)
}

// The world that loads has a past of its own, none of which may show.
func TestALoadedWorldHasTheSameFuture(t *testing.T) {
	for seed := range uint64(200) {
		r := prng.New(seed)
		g := edition(2*int(seed%2), game([]int{3, 70, 300}[seed%3], sandbox))
		saver, loader := must(sim.NewEngine(g)), must(sim.NewEngine(g))
		for range r.Index(400) {
			edit([]*sim.Engine{saver, loader}[r.Index(2)], &r)
		}
		check(load(loader, saveOf(saver)))
		if !bytes.Equal(saveOf(loader), saveOf(saver)) {
			t.Fatalf("seed %d: equal worlds give different saves", seed)
		}
		for range 40 {
			twin := r
			edit(saver, &r)
			edit(loader, &twin)
		}
		a, b := saver.World(), loader.World()
		if a.DeepHash() != b.DeepHash() || a.Tick() != b.Tick() || !maps.Equal(maps.Collect(a.Fields()), maps.Collect(b.Fields())) ||
			!slices.Equal(slotsOf(sim.Lookup[A](a).All()), slotsOf(sim.Lookup[A](b).All())) {
			t.Fatalf("seed %d: the worlds have parted", seed)
		}
	}
}

func goldenGame() sim.Game {
	return edition(2, game(8, func(w *sim.World) {
		shooter(w)
		must(w.Create(sim.Register[Padded](w).With(padded), sim.Register[Tag](w).With(Tag{})))
	}))
}

// matchGolden holds an engine's save to a golden file, and returns that file.
func matchGolden(t *testing.T, path string, played *sim.Engine) []byte {
	t.Helper()
	if _, err := os.Stat(path); err != nil && *addGolden {
		check(os.WriteFile(path, saveOf(played), 0o666))
	}
	golden := must(os.ReadFile(path))
	if !bytes.Equal(saveOf(played), golden) {
		t.Error("the save has other bytes than the golden one")
	}
	return golden
}

// The file is frozen. It must always load, and every target must write its bytes.
func TestGoldenSave(t *testing.T) {
	const path = "testdata/v1.lgsave"
	played, resumed := must(sim.NewEngine(goldenGame())), must(sim.NewEngine(goldenGame()))
	must(played.Run(t.Context(), sim.RunOptions{Ticks: 20}))
	check(load(resumed, matchGolden(t, path, played)))
	must(played.Run(t.Context(), sim.RunOptions{Ticks: 20}))
	must(resumed.Run(t.Context(), sim.RunOptions{Ticks: 20}))
	if played.World().Checksum() != resumed.World().Checksum() || resumed.World().Tick() != 40 {
		t.Error("the golden save plays on differently")
	}
}

func TestASaveOfAnotherGameSaysWhatDiffers(t *testing.T) {
	var s sim.Snapshot
	check(s.UnmarshalBinary(saveOf(must(sim.NewEngine(game(8, sandbox))))))
	if want := game(8, sandbox).Config; s.Config() != want {
		t.Errorf("the save has the config %+v", s.Config())
	}
	type Score struct{ Points [3]int32 }
	for text, g := range map[string]sim.Game{
		"only the save has the component Tag":            game(8, shooter),
		"only this game has the system shoot":            game(8, shooter),
		"struct{Points [3]int16} in the save and":        game(8, func(w *sim.World) { sim.Singleton[Score](w) }),
		"Config.Capacity is 8 in the save and 9 in this": game(9, sandbox),
		"the save has edition 0 and this game edition 2": edition(2, game(8, sandbox)),
	} {
		e := must(sim.NewEngine(g))
		before := e.World().Checksum()
		wantError(t, e.Restore(&s), sim.ErrInvalidArgument, text)
		if e.World().Checksum() != before || e.Step([]byte{0}) != nil {
			t.Errorf("%s: the refusal has harmed the world", text)
		}
	}
}

func TestAHalfRunTickCannotBeSavedOrResumed(t *testing.T) {
	e := must(sim.NewEngine(game(0, func(w *sim.World) {
		system(w, "first", func(*sim.Tick) {})
		system(w, "index", func(t *sim.Tick) { _ = t.Input[0] })
	})))
	var whole, midway, failed sim.Snapshot
	e.Trace(func(system string) { e.Snapshot(map[string]*sim.Snapshot{"first": &midway, "index": &whole}[system]) })
	check(e.Step([]byte{1}))
	e.Trace(nil)
	e.Step(nil)
	e.Snapshot(&failed)
	for _, s := range []*sim.Snapshot{&midway, &failed} {
		_, err := s.MarshalBinary()
		wantError(t, err, sim.ErrInvalidArgument, "did not finish")
		failure, ok := errors.AsType[*sim.TickError](e.Restore(s))
		if !ok || e.Step([]byte{1}) != failure {
			t.Errorf("the engine goes on from half of tick %d", s.Tick())
		}
	}
	must(whole.MarshalBinary())
	check(e.Restore(&whole))
	check(e.Step([]byte{1}))
	_, err := new(sim.Snapshot).MarshalBinary()
	wantError(t, err, sim.ErrInvalidArgument, "empty")
}

func TestEveryCutAndFlipOfASaveIsRefused(t *testing.T) {
	save := must(os.ReadFile("testdata/v1.lgsave"))
	var s sim.Snapshot
	check(s.UnmarshalBinary(save))
	for i := range save {
		flipped := slices.Clone(save)
		flipped[i] ^= 1 << (i % 8)
		wantError(t, s.UnmarshalBinary(flipped), sim.ErrMalformedInput, "offset ")
		wantError(t, s.UnmarshalBinary(save[:i]), sim.ErrMalformedInput, "cut off")
	}
	if s.Tick() != 20 {
		t.Error("a refusal has emptied the snapshot")
	}
}

// Each of these has a right checksum.
func TestASaveOfAnImpossibleWorldIsRefused(t *testing.T) {
	// Slots 4 and 5 are free, 6 has a Float, and 7 is the singleton.
	e := must(sim.NewEngine(game(8, sandbox)))
	w := e.World()
	must(w.Create(sim.Lookup[Float](w).With(Float{})))
	x, y := must(w.Create()), must(w.Create())
	check(errors.Join(w.Destroy(x), w.Destroy(y)))
	save := saveOf(e)
	const floats = ecs.FirstColumn + 2
	for text, spoil := range map[string]func(s *canon.State){
		"which is not free or comes twice": func(s *canon.State) { s.Regions[ecs.FreeStack][0] = 4 },
		"the free stack has slot 6":        func(s *canon.State) { s.Regions[ecs.FreeStack][0] = 6 },
		"the free stack has slot 9":        func(s *canon.State) { s.Regions[ecs.FreeStack][0] = 9 },
		"2 slots are free":                 func(s *canon.State) { s.Regions[ecs.FreeStack] = nil },
		"has generation 0":                 func(s *canon.State) { s.Regions[ecs.Generations][0] = 0 },
		"archetype 7, which does not":      func(s *canon.State) { s.Regions[ecs.ArchetypeOf][4] = 7 },
		"several entities have the single": func(s *canon.State) { s.Regions[ecs.ArchetypeOf][4] = 1 },
		"no entity has the singleton":      func(s *canon.State) { s.Regions[ecs.ArchetypeOf][6] = 0 },
		"component 8, which does not":      func(s *canon.State) { s.Regions[ecs.Archetypes][32] |= 0x80 },
		"repeats an earlier one":           func(s *canon.State) { s.Regions[ecs.Archetypes][64] = s.Regions[ecs.Archetypes][32] },
		"archetype 0 has 1 components":     func(s *canon.State) { s.Regions[ecs.Archetypes][0] = 1 },
		"neither 0 nor 1":                  func(s *canon.State) { s.Regions[floats][32] = 2 },
		"padding that is not zero":         func(s *canon.State) { s.Regions[floats][33] = 1 },
		"where 64 belong":                  func(s *canon.State) { s.Regions[floats] = s.Regions[floats][:48] },
		"the generator of draw is zero":    func(s *canon.State) { clear(s.Regions[ecs.Generators]) },
		"not one printable word":           func(s *canon.State) { s.Schema.ECS.Systems[0] = "\x1b[2J" },
		"comes twice":                      func(s *canon.State) { s.Schema.ECS.Components[0].Name = "Tag" },
		"no game reaches":                  func(s *canon.State) { s.Tick = 1<<64 - 1 },
	} {
		state := must(canon.ReadSave(bytes.NewReader(save), int64(len(save))))
		spoil(state.State)
		wantError(t, load(e, canon.SaveFormat.Pack(func(w *packed.Writer) { state.Write(w) })), sim.ErrMalformedInput, text)
	}
}
