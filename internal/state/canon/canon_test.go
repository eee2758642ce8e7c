package canon_test

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/dev/fake"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/games"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/sim"
)

// states returns one with each choice of parts.
func states(t *testing.T) map[string]*canon.State {
	played := func(game sim.Game) *canon.State {
		e, err := sim.NewEngine(game)
		if err == nil {
			_, err = e.Run(t.Context(), sim.RunOptions{Ticks: 200})
		}
		if err != nil {
			t.Fatal(err)
		}
		return engine.Of(e).View().Clone()
	}
	both := games.Arena()
	both.Edition = 2
	both.Setup = func(w *sim.World) error {
		sim.Track(w, "names", &map[string]int{"ann": 1})
		return games.Arena().Setup(w)
	}
	image := fake.New(fake.Add("move", 2, 7))
	image.Step(nil)
	return map[string]*canon.State{"entities": played(games.Arena()), "both": played(both), "image": image.View(), "neither": {Schema: new(canon.Schema).Seal()}}
}

func printed(list fields.List) map[string]string { return maps.Collect(fields.Printed(list)) }

func TestASaveGivesTheSameState(t *testing.T) {
	for name, s := range states(t) {
		save, err := s.Save()
		if err != nil {
			t.Fatal(name, err)
		}
		loaded, err := canon.ReadSave(bytes.NewReader(save), int64(len(save)))
		if err != nil {
			t.Fatal(name, err)
		}
		if loaded.Tick != s.Tick || loaded.Checksum() != s.Checksum() || !maps.Equal(printed(loaded.Fields()), printed(s.Fields())) ||
			!slices.Equal(loaded.Schema.Steps, s.Schema.Steps) || loaded.Schema.Differences(s.Schema, "a", "b") != nil {
			t.Errorf("%s: the state has changed", name)
		}
	}
}

func TestStatesWithAnyPartsCanBeCompared(t *testing.T) {
	all := states(t)
	for nameA, a := range all {
		for nameB, b := range all {
			want := 0
			fields.Changes(a.Fields(), b.Fields(), func(fields.Pair) { want++ })
			finding, err := diff.Options{}.States(a, b)
			if err != nil || (finding.Count == 0) != (a == b) || (a.Checksum() == b.Checksum()) != (a == b) {
				t.Errorf("%s and %s differ in %d fields (%v)", nameA, nameB, finding.Count, err)
			}
			// Two worlds also list a generator that only the other has used.
			if (a.Schema.ECS == nil || b.Schema.ECS == nil) && finding.Count != want {
				t.Errorf("%s and %s differ in %d fields, want %d", nameA, nameB, finding.Count, want)
			}
		}
	}
}

func TestASelectionHasTheFieldsThatMatch(t *testing.T) {
	for name, s := range states(t) {
		m := fields.NewMatcher(fields.Filter{Only: []string{"*.X", "v[2]", "names*", "rng*"}, Ignore: []string{"*.state"}})
		got := map[string]string{}
		s.Schema.Select(m).Changes(nil, s, func(p fields.Pair) { got[p.Path.String()] = p.B.String() })
		if want := printed(fields.Where(s.Fields(), m.Keeps)); !maps.Equal(got, want) || (len(want) == 0) != (name == "neither") {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestAnImpossibleStateIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*canon.State){
		"no game reaches":               func(s *canon.State) { s.Tick = math.MaxUint64 },
		"the bot's generator is zero":   func(s *canon.State) { clear(s.Bot[8:24]) },
		"does not know edition 3":       func(s *canon.State) { s.Schema.ECS.Edition = 3 },
		"is not one printable word":     func(s *canon.State) { s.Schema.Tracked[0] = "a b" },
		"some data belongs to no block": func(s *canon.State) { s.Image()[graph.Data] = append(s.Image()[graph.Data], 0) },
		"has generation 0":              func(s *canon.State) { clear(s.Regions[ecs.Generations]) },
	} {
		s := states(t)["both"]
		spoil(s)
		save := canon.SaveFormat.Pack(s.Write)
		if _, err := canon.ReadSave(bytes.NewReader(save), int64(len(save))); !errors.Is(err, fault.Malformed) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
