package sim_test

import (
	"encoding/hex"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/laige-go/laige/internal/base/fnv1a"
	"github.com/laige-go/laige/internal/state/layout"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/f32"
	"github.com/laige-go/laige/sim/fpx"
)

// The reference game that exercises the free stack and the order of archetypes.
func TestChurnGame(t *testing.T) {
	e := must(sim.NewEngine(game(96, func(w *sim.World) {
		a, b, c := sim.Register[A](w), sim.Register[B](w), sim.Register[C](w)
		var live []sim.Entity
		system(w, "churn", func(t *sim.Tick) {
			for range 8 {
				op := t.Rand.Range(0, 8)
				if op < 2 && w.Len() < 96 {
					live = append(live, must(w.Create()))
				}
				if op < 2 || len(live) == 0 {
					continue
				}
				i, component := t.Rand.Index(len(live)), t.Rand.Range(1, 4)
				switch e := live[i]; {
				case op == 2:
					check(w.Destroy(e))
					live = slices.Delete(live, i, i+1)
				case op == 3:
					check([]func(sim.Entity) error{a.Remove, b.Remove, c.Remove}[component-1](e))
				case component == 1:
					check(a.Set(e, A(t.Rand.Range(0, 1000))))
				case component == 2:
					check(b.Set(e, B(t.Rand.Range(0, 1000))))
				default:
					check(c.Set(e, C(t.Rand.Range(0, 1000))))
				}
			}
			visit := B(0)
			for _, value := range b.All() {
				*value += visit
				visit++
			}
		})
	})))
	must(e.Run(t.Context(), sim.RunOptions{Ticks: 1000}))
	if c, s := e.World().ComponentHash(), e.World().Hash(); c != 0x2b94b7eeab150a02 || s != 0xa62d7cf74c08bf8e {
		t.Errorf("hashes at tick 1000 = %016x and %016x", c, s)
	}
}

// Padded is laid out differently in memory on 386, and in another byte order on s390x.
type Padded struct {
	Flag  bool
	Big   int64
	Small [3]int16
	_     uint8
	Empty struct{}
	Ratio float32
	Fixed fpx.Scalar
	Float f32.Scalar
	Wide  float64
}

var padded = Padded{true, -2, [3]int16{1, 0x203, -1}, 9, struct{}{}, math.Float32frombits(0x7fc00001), fpx.FromRaw(-98304), f32.FromFloat(0.1), math.Copysign(0, -1)}

const paddedBytes = "0100000000000000" + "feffffffffffffff" + "01000302ffff0000" + "0100c07f0080feff" + "cdcccc3d00000000" + "0000000000000080"

func TestCanonicalBytes(t *testing.T) {
	type Tag struct{}
	withPadded := func(value Padded) *sim.World {
		return must(sim.NewEngine(game(2, func(w *sim.World) {
			must(w.Create(sim.Register[Padded](w).With(value), sim.Register[Tag](w).With(Tag{})))
		}))).World()
	}
	w := withPadded(padded)
	if got, want := w.Components(), []sim.ComponentInfo{{1, "Padded", 48, 8}, {2, "Tag", 1, 1}}; !slices.Equal(got, want) {
		t.Errorf("Components = %v, want %v", got, want)
	}
	if got := hex.EncodeToString(sim.Diff(w, withPadded(Padded{}), 1).Items[0].A); got != paddedBytes {
		t.Errorf("bytes = %s\nwant    %s", got, paddedBytes)
	}
	want := fnv.New64a()
	want.Write(fnv1a.AppendWords(nil, 0, 1, 1, 1, 2, 1, 2, 1))
	want.Write(must(hex.DecodeString(paddedBytes + "00")))
	if w.Hash() != want.Sum64() {
		t.Errorf("hash = %016x, want %016x", w.Hash(), want.Sum64())
	}
	fields := maps.Collect(w.Fields())
	for name, want := range map[string]string{
		"Padded.Flag": "true", "Padded.Big": "-2", "Padded.Small[1]": "515", "Padded.Small[2]": "-1", "Padded.Ratio": "NaN(0x7fc00001)",
		"Padded.Fixed": "-1.5", "Padded.Float": "0.1", "Padded.Wide": "-0", "Tag": "present", "generation": "1",
	} {
		if got := fields["entity[1]."+name]; got != want {
			t.Errorf("%s prints as %q, want %q", name, got, want)
		}
	}
}

// A big world takes the paths that small ones miss: full words, many pages,
// several batches, and a row that is wider than a batch.
func TestLargeWorldsHashAsTheModelDoes(t *testing.T) {
	type Wide [20000]byte
	for _, capacity := range []int{700, 65536} {
		m := newModel(capacity)
		e := must(sim.NewEngine(game(capacity, func(w *sim.World) {
			a, b := sim.Register[A](w), sim.Register[B](w)
			for i := range capacity - 1 {
				e, slot := must(w.Create(a.With(A(i)))), m.create()
				m.set(slot, 1, uint32(i))
				if i%1000 < 300 || i%7 == 0 {
					check(b.Set(e, B(i*i)))
					m.set(slot, 2, uint32(i*i))
				}
			}
		})))
		for tick := range uint64(3) {
			if m.tick = tick; e.World().Hash() != m.hash() {
				t.Errorf("capacity %d, tick %d: the hashes differ", capacity, tick)
			}
			check(e.Step(nil))
		}
	}

	w := must(sim.NewEngine(game(1, func(w *sim.World) { sim.Singleton[Wide](w)[19999] = 5 }))).World()
	want := fnv.New64a()
	want.Write(append(fnv1a.AppendWords(nil, 0, 1, 0, 1, 1, 1, 1), (&Wide{19999: 5})[:]...))
	if w.Hash() != want.Sum64() {
		t.Error("a wide singleton hashes wrongly")
	}
}

func TestNondeterministicHashLeavesOutTheGenerators(t *testing.T) {
	g := game(0, func(w *sim.World) { system(w, "idle", func(*sim.Tick) {}) })
	g.Config.Nondeterministic = true
	if got, want := must(sim.NewEngine(g)).World().Hash(), fnv1a.Offset.Words(0, 0, 1, 0); got != uint64(want) {
		t.Errorf("hash = %016x, want %016x", got, want)
	}
}

func TestDeepHashSeesWhatDecidesTheFuture(t *testing.T) {
	for name, setup := range map[string]func(w *sim.World, swap bool){
		"free stack": func(w *sim.World, swap bool) {
			x, y := must(w.Create()), must(w.Create())
			if swap {
				x, y = y, x
			}
			check(w.Destroy(x))
			check(w.Destroy(y))
		},
		"archetype order": func(w *sim.World, swap bool) {
			values := []sim.Value{sim.Register[A](w).With(0), sim.Register[B](w).With(0)}
			if swap {
				slices.Reverse(values)
			}
			must(w.Create(values...))
		},
	} {
		a := must(sim.NewEngine(game(4, func(w *sim.World) { setup(w, false) }))).World()
		b := must(sim.NewEngine(game(4, func(w *sim.World) { setup(w, true) }))).World()
		if a.Hash() != b.Hash() || a.DeepHash() == b.DeepHash() || maps.Equal(maps.Collect(a.Fields()), maps.Collect(b.Fields())) {
			t.Errorf("%s: want equal hashes, but different deep hashes and fields", name)
		}
	}
}

func TestDeepHashSeesTheGenerationsOfFreeSlots(t *testing.T) {
	w := must(sim.NewEngine(game(1, func(*sim.World) {}))).World()
	check(w.Destroy(must(w.Create())))
	hash, deep := w.Hash(), w.DeepHash()
	check(w.Destroy(must(w.Create())))
	if w.Hash() != hash || w.DeepHash() == deep {
		t.Error("want an equal hash, but a different deep hash")
	}
}

// The first hash sizes a buffer for the components registered so far.
func TestSetupMayHashBeforeItRegisters(t *testing.T) {
	type Wide [40000]byte
	w := must(sim.NewEngine(game(1, func(w *sim.World) {
		w.Hash()
		sim.Singleton[Wide](w)[39999] = 5
	}))).World()
	want := fnv.New64a()
	want.Write(fnv1a.AppendWords(nil, 0, 1, 0, 1, 1, 1, 1))
	want.Write((&Wide{39999: 5})[:])
	if got := w.Hash(); got != want.Sum64() {
		t.Errorf("hash = %016x, want %016x", got, want.Sum64())
	}
}

// Garbage can come from the padding and blank fields in memory, or from what a
// reused buffer held before. Solid is there to fill the buffers with ones.
func TestGarbageInPaddingIsNotState(t *testing.T) {
	type Solid [64]byte
	// Gappy is an array so that the test can slice it and reach its memory.
	type Gappy [1]struct {
		Small uint8
		Big   uint32
		_     uint16
		Last  uint8
	}
	const gappyBytes = "01000000" + "02000000" + "00000300"
	ones := Solid(slices.Repeat([]byte{0xff}, 64))

	// The world has a Solid in slot 0 and a Gappy in slot 1.
	newWorld := func(garbage byte) (w *sim.World, solid *Solid, gappy *Gappy) {
		w = must(sim.NewEngine(game(2, func(w *sim.World) {
			solids := sim.Register[Solid](w)
			gappies := sim.Register[Gappy](w)
			gappy = gappies.Get(must(w.Create(gappies.With(Gappy{}))))
			solid = solids.Get(must(w.Create(solids.With(ones))))
		}))).World()
		memory := layout.Memory(gappy[:])
		for i := range memory {
			memory[i] = garbage
		}
		gappy[0].Small, gappy[0].Big, gappy[0].Last = 1, 2, 3
		return w, solid, gappy
	}
	dirty, _, _ := newWorld(0xa5)
	clean, cleanSolid, cleanGappy := newWorld(0)

	if diff := sim.Diff(dirty, clean, 9); diff.Count != 0 {
		t.Errorf("worlds that differ only in padding have the diff %v", diff)
	}
	if got, want := maps.Collect(dirty.Fields()), maps.Collect(clean.Fields()); !maps.Equal(got, want) {
		t.Errorf("fields = %v, want %v", got, want)
	}

	// Diff encodes the Gappy over the Solid that it has just listed.
	cleanSolid[0] = 0
	cleanGappy[0].Last = 4
	if items := sim.Diff(dirty, clean, 9).Items; len(items) != 2 || hex.EncodeToString(items[1].A) != gappyBytes {
		t.Errorf("items = %v, want a second one with the bytes %s", items, gappyBytes)
	}

	// Once the Solid has gone, Hash encodes the Gappy where the Solid was.
	dirty.Hash()
	check(dirty.Destroy(slices.Collect(dirty.All())[0]))
	want := fnv.New64a()
	want.Write(fnv1a.AppendWords(nil, 0, 1, 1, 1, 1, 2, 1))
	want.Write(must(hex.DecodeString(gappyBytes)))
	if got := dirty.Hash(); got != want.Sum64() {
		t.Errorf("hash = %016x, want %016x", got, want.Sum64())
	}
}
