package source_test

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/internal/games"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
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
	for _, filter := range []fields.Filter{
		{}, {Only: []string{"*.Position.Y"}}, {Only: []string{"entity[12*", "free[0]"}, Ignore: []string{"*.X"}},
		{Only: []string{"*.Score[2]", "*.Marked", "*generation", "recent[*"}}, {Only: []string{"rng[*].draws", "archetype*"}},
	} {
		log := must(replay.Parse(data.Bytes()))
		player := must(replay.NewPlayer(game(), log))
		kept := func() map[string]string {
			values, m := maps.Collect(player.Engine().World().Fields()), fields.NewMatcher(filter)
			maps.DeleteFunc(values, func(name, _ string) bool { return !m.Keeps(fields.Named(name)) })
			return values
		}
		var values map[string]string
		var sum *source.KeptSum
		ticks := 0
		w := source.Watch{Source: source.Replay(engine.Of(player.Engine()), log.Inputs()), Matcher: fields.NewMatcher(filter), From: 5, To: 90}
		w.OnStart = func(s *canon.State) { values, sum = kept(), source.NewKeptSum(s.Schema, fields.NewMatcher(filter)) }
		w.OnChange = func(m source.Moment, c fields.Pair) {
			if values[c.Path.String()] != c.A.String() || c.A.String() == c.B.String() {
				t.Fatalf("%+v: %v %v follows %q", filter, m, c, values[c.Path.String()])
			}
			if values[c.Path.String()] = c.B.String(); c.B.String() == "" {
				delete(values, c.Path.String())
			}
		}
		w.OnTick = func(tick *journal.Tick) bool {
			ticks++
			state := w.Source.State()
			if sum.Of(state) != source.NewKeptSum(state.Schema, fields.NewMatcher(filter)).Of(state) || !maps.Equal(values, kept()) {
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
	saved := must(boxfile.Open(path, 0))
	defer saved.Close()
	var got []source.Moment
	w := source.Watch{Source: must(source.OfBox(saved).Open()), Matcher: fields.NewMatcher(fields.Filter{Only: []string{"*.Score[0]"}}), From: 5, To: 5}
	defer w.Source.Close()
	w.OnChange = func(m source.Moment, _ fields.Pair) { got = append(got, m) }
	if err := w.Run(); err != nil || !slices.Equal(got, []source.Moment{{Tick: 4, Step: "between-ticks"}, {Tick: 5, Step: "between-ticks"}}) {
		t.Errorf("got %v, %v", got, err)
	}
}
