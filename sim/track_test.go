package sim_test

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"maps"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/fpx"
)

type (
	village struct {
		Folk   []*villager
		Homes  map[string]*villager
		Rota   map[*villager]uint
		Elder  *int
		Recent []int16
		Days   []int16
		Rand   *rand.Rand
		Clock  time.Time
		Gold   *big.Int

		world  *sim.World
		Frames int `laige:"-"`
	}
	villager struct {
		Age   int
		At    fpx.Vec2
		Mood  float32
		Awake bool
		Job   any
	}
	farmer struct{ Field [2]uint }
	guard  struct{ Of *villager }
)

func (v *village) play(t *sim.Tick) {
	born := &villager{Age: -int(t.Number), Mood: float32(t.Number), Awake: t.Number%2 == 0, Job: farmer{[2]uint{1, uint(v.Rand.Uint32())}}}
	born.At.X = fpx.FromRaw(v.Rand.Int32())
	if len(v.Folk) > 0 {
		v.Folk[0].Job = &guard{born}
	}
	v.Folk = append(v.Folk, born)
	v.Homes[string(rune('a'+t.Number%3))] = born
	v.Rota[born] = uint(t.Number)
	v.Elder = &v.Folk[0].Age
	v.Days = append(v.Days, -int16(t.Number))
	v.Recent = v.Days[len(v.Days)/2:]
	v.Clock = v.Clock.Add(time.Hour)
	v.Gold.Mul(v.Gold, big.NewInt(1000))
}

// villageGame also returns the village of the latest world.
func villageGame() (sim.Game, **village) {
	latest := new(*village)
	return edition(2, game(4, func(w *sim.World) {
		v := &village{Homes: map[string]*villager{}, Rota: map[*villager]uint{}, Clock: time.Unix(0, 0).UTC(), Gold: big.NewInt(1), world: w}
		*latest = v
		sim.Track(w, "village", v, sim.Types(farmer{}, &guard{}))
		// Setup may go on filling the value.
		v.Rand = rand.New(rand.NewPCG(1, 2))
		must(w.Create(sim.Register[Tag](w).With(Tag{})))
		system(w, "live", v.play)
	})), latest
}

func steps(e *sim.Engine, n int) uint64 {
	for range n {
		check(e.Step(nil))
	}
	return e.World().Checksum()
}

// The files and the checksum are frozen, and hold on every target.
func TestGoldenSavesOfTrackedValues(t *testing.T) {
	for _, path := range []string{"testdata/v1-tracked.lgsave", "testdata/v2-tracked.lgsave"} {
		g, _ := villageGame()
		played, resumed := must(sim.NewEngine(g)), must(sim.NewEngine(g))
		if got := steps(played, 9); got != 0x551c3cd11d2caa41 {
			t.Errorf("the checksum is %#x", got)
		}
		if _, err := os.Stat(path); err != nil && *addGolden {
			check(os.WriteFile(path, saveOf(played), 0o666))
		}
		check(load(resumed, must(os.ReadFile(path))))
		if steps(played, 9) != steps(resumed, 9) {
			t.Errorf("%s plays on differently", path)
		}
	}
}

type machine struct {
	Core   *core
	Timers []func()
}

type core struct {
	Count int
	ops   [2]func()
}

func (c *core) add() { c.Count++ }

// machineGame has a table of methods, and a system that has kept a pointer from Setup.
// Any input starts a timer, which is a closure.
func machineGame(events io.Writer) sim.Game {
	g := edition(2, game(0, func(w *sim.World) {
		c := new(core)
		c.ops = [2]func(){c.add, func() { c.Count *= 2 }}
		m := &machine{Core: c}
		sim.Track(w, "machine", m)
		system(w, "run", func(t *sim.Tick) {
			c.ops[t.Number%2]()
			if len(t.Input) > 0 {
				m.Timers = append(m.Timers, func() { c.Count-- })
			}
		})
	}))
	g.Logger = slog.New(slog.NewTextHandler(events, nil))
	return g
}

// The hints of this file are frozen too. Without them, the methods would act on other objects.
func TestGoldenSaveOfBoundMethods(t *testing.T) {
	var events bytes.Buffer
	played, resumed := must(sim.NewEngine(machineGame(&events))), must(sim.NewEngine(machineGame(&events)))
	steps(played, 5)
	check(load(resumed, matchGolden(t, "testdata/v2-methods.lgsave", played)))
	if steps(played, 5) != steps(resumed, 5) || events.Len() > 0 {
		t.Errorf("the save plays on differently, or has logged %q", &events)
	}
}

func TestALoadLogsWhatItLostOnce(t *testing.T) {
	var events bytes.Buffer
	played, resumed := must(sim.NewEngine(machineGame(&events))), must(sim.NewEngine(machineGame(&events)))
	check(played.Step([]byte("timer")))
	for range 2 {
		check(load(resumed, saveOf(played)))
	}
	if got := events.String(); strings.Count(got, "sim/load_incomplete") != 1 || !strings.Contains(got, "machine.Timers is a function, which no save brings back") {
		t.Errorf("got the events %q", got)
	}
}

func TestASaveThatNoReaderAcceptsIsAnError(t *testing.T) {
	g := machineGame(io.Discard)
	g.Name = strings.Repeat("x", 2000)
	var s sim.Snapshot
	must(sim.NewEngine(g)).Snapshot(&s)
	_, err := s.MarshalBinary()
	wantError(t, err, sim.ErrBudgetExhausted, "the game's name")
}

func TestAPointerToAComponentIsRefusedWheneverItTurnsUp(t *testing.T) {
	type health struct{ HP [2]int32 }
	for name, store := range map[string]func(*health) any{
		"whole": func(h *health) any { return h },
		"field": func(h *health) any { return &h.HP[1] },
		"slice": func(h *health) any { return h.HP[:] },
		"key":   func(h *health) any { return map[*health]bool{h: true} },
	} {
		e := must(sim.NewEngine(edition(2, game(2, func(w *sim.World) {
			component, target := sim.Register[health](w), new(any)
			entity := must(w.Create(component.With(health{})))
			sim.Track(w, name, target)
			system(w, "aim", func(*sim.Tick) { *target = store(component.Get(entity)) })
		}))))
		if steps(e, 1) == steps(e, 0) {
			t.Errorf("%s: the world has a checksum", name)
		}
		wantError(t, e.Step(nil), sim.ErrInvalidArgument, "which points to the world's own health")
	}
}

func TestTrackedValuesArePartOfTheWorld(t *testing.T) {
	g, latest := villageGame()
	e := must(sim.NewEngine(g))
	v := *latest
	before := steps(e, 3)
	first := v.Folk[0]
	var s sim.Snapshot
	e.Snapshot(&s)
	fields := maps.Collect(e.World().Fields())
	if fields["village.Folk[2].Age"] != "-3" || fields["entity[3].Tag"] != "present" || !maps.Equal(fields, maps.Collect(s.Fields())) {
		t.Errorf("got %v", fields)
	}
	after := steps(e, 2)
	v.Frames = 99

	other := must(sim.NewEngine(g))
	check(other.Restore(&s))
	if diff := sim.Diff(e.World(), other.World(), 4); diff.Tracked == 0 || diff.Count != diff.Tracked {
		t.Errorf("got %+v", diff)
	}
	check(e.Restore(&s))
	if before == after || steps(e, 0) != before || v.Folk[0] != first || v.Frames != 99 || steps(e, 2) != after || steps(other, 2) != after {
		t.Error("a restore has lost something")
	}
}

func TestWhatTrackRefuses(t *testing.T) {
	for want, setup := range map[string]func(w *sim.World){
		"the pointer is nil":       func(w *sim.World) { sim.Track(w, "a", (*int)(nil)) },
		"starts with a letter":     func(w *sim.World) { sim.Track(w, "a b", new(int)) },
		"such as entity[0]":        func(w *sim.World) { sim.Track(w, "entity", new([]int)) },
		"tracked twice":            func(w *sim.World) { sim.Track(w, "a", new(int)); sim.Track(w, "a", new(int)) },
		"a nil without a type":     func(w *sim.World) { sim.Track(w, "a", new(any), sim.Types(nil)) },
		"names nothing":            func(w *sim.World) { sim.Track(w, "a", new(villager), sim.Skip("villager.Field")) },
		"a.Score, which points to": func(w *sim.World) { sim.Track(w, "a", &struct{ Score *int32 }{sim.Singleton[int32](w)}) },
	} {
		_, err := sim.NewEngine(edition(2, game(1, setup)))
		wantError(t, err, sim.ErrInvalidArgument, want)
	}
	_, err := sim.NewEngine(game(0, func(w *sim.World) { sim.Track(w, "a", new(int)) }))
	wantError(t, err, sim.ErrInvalidArgument, "do without sim.EditionCPP")

	e := must(sim.NewEngine(edition(2, game(0, func(w *sim.World) {
		sim.Track(w, "rng", new(villager), sim.Skip("farmer.Field"), sim.Types(farmer{}))
	}))))
	wantPanic(t, "belongs in the game's Setup", func() { sim.Track(e.World(), "late", new(int)) })
}

func TestAValueThatCannotBeTrackedFailsATick(t *testing.T) {
	e := must(sim.NewEngine(edition(2, game(0, func(w *sim.World) {
		held := new(any)
		sim.Track(w, "held", held)
		system(w, "hide", func(*sim.Tick) { *held = unsafe.Pointer(held) })
	}))))
	if steps(e, 1) == steps(e, 0) {
		t.Error("a world that cannot be read agrees with something")
	}
	var s sim.Snapshot
	e.Snapshot(&s)
	_, err := s.MarshalBinary()
	wantError(t, err, sim.ErrInvalidArgument, "held.(unsafe.Pointer)")
	wantError(t, e.Step(nil), sim.ErrInvalidArgument, "held.(unsafe.Pointer)")
}

func TestTwoWorldsCannotShareAPackageVariable(t *testing.T) {
	var score int
	g := edition(2, game(0, func(w *sim.World) {
		score = 0
		sim.Track(w, "score", &score)
		system(w, "count", func(*sim.Tick) { score++ })
	}))
	first := must(sim.NewEngine(g))
	steps(first, 5)
	var s sim.Snapshot
	first.Snapshot(&s)
	second := must(sim.NewEngine(g))
	wantError(t, first.Step(nil), sim.ErrInvalidArgument, "package variable")
	check(first.Restore(&s))
	if steps(first, 1); score != 6 {
		t.Errorf("the score is %d", score)
	}
	wantError(t, second.Step(nil), sim.ErrInvalidArgument, "package variable")
}

// A library stands for one in C, whose state Go cannot see.
type library struct{ bodies []int32 }

func (l *library) Export() []int32 { return slices.Clone(l.bodies) }

type loadableLibrary struct{ *library }

func (l loadableLibrary) Import(bodies []int32) error {
	if len(bodies) == 2 {
		return errors.New("no pairs")
	}
	l.bodies = slices.Clone(bodies)
	return nil
}

func libraryGame(canImport bool) sim.Game {
	return edition(2, game(0, func(w *sim.World) {
		l := new(library)
		if canImport {
			sim.TrackVia(w, "bodies", loadableLibrary{l})
		} else {
			sim.TrackVia(w, "bodies", l)
		}
		system(w, "spawn", func(t *sim.Tick) { l.bodies = append(l.bodies, int32(len(l.bodies))) })
	}))
}

func TestAGameMayExportItsOwnState(t *testing.T) {
	blind, full := must(sim.NewEngine(libraryGame(false))), must(sim.NewEngine(libraryGame(true)))
	steps(blind, 2)
	pair := saveOf(blind)
	steps(blind, 1)
	if fields := maps.Collect(blind.World().Fields()); fields["bodies[2]"] != "2" {
		t.Errorf("got %v", fields)
	}
	wantError(t, load(blind, pair), sim.ErrInvalidArgument, "bodies has no Import method")

	wantError(t, load(full, pair), nil, "the Import method of bodies failed: no pairs")
	wantError(t, full.Step(nil), nil, "no pairs")
	check(load(full, saveOf(blind)))
	var s sim.Snapshot
	full.Snapshot(&s)
	steps(full, 4)
	check(full.Restore(&s))
	if steps(full, 1) != steps(blind, 1) {
		t.Error("the imported state plays on differently")
	}
}
