package watch_test

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/internal/canon"
	"github.com/laige-go/laige/internal/journal"
	"github.com/laige-go/laige/internal/pattern"
	"github.com/laige-go/laige/internal/tool/boxcheck"
	"github.com/laige-go/laige/internal/tool/games"
	"github.com/laige-go/laige/internal/tool/watch"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// game is arena, with a tag and a tracked value besides.
func game() sim.Game {
	g := games.Arena()
	arena := g.Setup
	g.Edition = 2
	g.Setup = func(w *sim.World) error {
		type Marked struct{}
		err := arena(w)
		marked, recent := sim.Register[Marked](w), new([]uint64)
		sim.Track(w, "recent", recent)
		w.AddSystem(sim.System{Name: "mark", Run: func(t *sim.Tick) error {
			*recent = append((*recent)[:t.Number%4*min(uint64(len(*recent)), 1)/2], t.Number)
			for e := range sim.Lookup[games.Position](w).All() {
				if t.Rand.Index(9) == 0 {
					marked.SetLater(e, Marked{})
				} else {
					marked.RemoveLater(e)
				}
			}
			return nil
		}})
		return err
	}
	return g
}

// The changes, applied one by one, must give what a dump of each tick does.
func TestChangesAddUpToTheFields(t *testing.T) {
	e := must(sim.NewEngine(game()))
	var data bytes.Buffer
	writer := must(replay.NewWriter(&data, replay.IdentityOf(e.World())))
	for range 100 {
		input := must(e.BotInput())
		writer.Append(input)
		must(0, e.Step(input))
	}
	writer.Finish()
	for _, filter := range []pattern.Filter{
		{}, {Only: []string{"*.Position.Y"}}, {Only: []string{"entity[12*", "free[0]"}, Ignore: []string{"*.X"}},
		{Only: []string{"*.Score[2]", "*.Marked", "*generation", "recent[*"}}, {Only: []string{"rng[*].draws", "archetype*"}},
	} {
		player := must(replay.NewPlayer(game(), must(replay.Parse(data.Bytes()))))
		kept := func() map[string]string {
			fields, m := maps.Collect(player.Engine().World().Fields()), pattern.NewMatcher(filter)
			maps.DeleteFunc(fields, func(name, _ string) bool { return !m.Keeps(name) })
			return fields
		}
		var fields map[string]string
		var sum *journal.KeptSum
		ticks := 0
		w := watch.Watch{Source: watch.Replay(player), Matcher: pattern.NewMatcher(filter), From: 5, To: 90}
		w.OnStart = func(s *canon.State) { fields, sum = kept(), journal.NewKeptSum(s.Schema, pattern.NewMatcher(filter)) }
		w.OnChange = func(m journal.Moment, c canon.Change) {
			if fields[c.Name] != c.Old || c.Old == c.New {
				t.Fatalf("%+v: %v %v follows %q", filter, m, c, fields[c.Name])
			}
			if fields[c.Name] = c.New; c.New == "" {
				delete(fields, c.Name)
			}
		}
		w.OnTick = func(tick *journal.Tick) bool {
			ticks++
			state := w.Source.State()
			if sum.Of(state) != journal.NewKeptSum(state.Schema, pattern.NewMatcher(filter)).Of(state) || !maps.Equal(fields, kept()) {
				t.Fatalf("%+v: a change of tick %d is missing", filter, tick.Number)
			}
			return true
		}
		if err := w.Run(); err != nil || ticks != 86 || len(w.Matcher.Unused()) > 0 {
			t.Errorf("%+v: got %v after %d ticks, and unused %q", filter, err, ticks, w.Matcher.Unused())
		}
	}
}

func TestAWriteBetweenTicksBelongsToTheTickBefore(t *testing.T) {
	e := must(sim.NewEngine(games.Arena()))
	box := must(blackbox.Attach(e, blackbox.Options{}))
	for range 5 {
		must(0, e.Step(nil))
		sim.Singleton[games.Match](e.World()).Score[0]++
	}
	path := filepath.Join(t.TempDir(), "a.lgbox")
	must(0, box.Save(path))
	saved := must(boxcheck.Open(path, 0))
	defer saved.Close()
	var got []journal.Moment
	w := watch.Watch{Source: must(saved.Source()), Matcher: pattern.NewMatcher(pattern.Filter{Only: []string{"*.Score[0]"}}), From: 5, To: 5}
	defer w.Source.Close()
	w.OnChange = func(m journal.Moment, _ canon.Change) { got = append(got, m) }
	if err := w.Run(); err != nil || !slices.Equal(got, []journal.Moment{{Tick: 4, Step: "between-ticks"}, {Tick: 5, Step: "between-ticks"}}) {
		t.Errorf("got %v, %v", got, err)
	}
}
