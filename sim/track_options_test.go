package sim_test

import (
	"container/list"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/laige-go/laige/sim"
)

type (
	stage struct {
		Actors []any
		Lead   any
		ByName map[string]any
		Glow   *glow
		Clock  *list.List
		Kinds  []*kind
		Chosen *kind
	}
	actor struct{ Line int }
	glow  struct{ Handle uintptr }
	kind  struct{ Speed int }
)

// stageEngine skips glows and a whole package, and freezes the kinds.
func stageEngine(speed int, decorate func(*stage)) (*sim.Engine, *stage) {
	s := &stage{Actors: []any{new(actor)}, ByName: map[string]any{}, Kinds: []*kind{{1}, {speed}}}
	decorate(s)
	return must(sim.NewEngine(sim.Game{Name: "stage", Edition: 2, Config: sim.Config{TickRate: 60}, Setup: func(w *sim.World) error {
		sim.Track(w, "stage", s, sim.SkipType[glow](), sim.SkipPackage("container/..."), sim.Const("stage.Kinds"))
		return nil
	}})), s
}

func bare(*stage) {}

func decorated(s *stage) {
	s.Actors = append([]any{new(glow)}, s.Actors...)
	s.Lead, s.ByName["glow"], s.Glow, s.Clock = new(glow), glow{1}, new(glow), list.New()
}

func snapshotOf(e *sim.Engine) *sim.Snapshot {
	s := new(sim.Snapshot)
	e.Snapshot(s)
	return s
}

func TestSkippedTypesDoNotCountAnywhere(t *testing.T) {
	server, _ := stageEngine(2, bare)
	client, s := stageEngine(2, decorated)
	if server.World().Checksum() != client.World().Checksum() {
		t.Error("the decorations count")
	}
	s.Actors[1].(*actor).Line++
	if server.World().Checksum() == client.World().Checksum() {
		t.Error("the actor after a decoration does not count")
	}
}

func TestARollbackPutsSkippedElementsBack(t *testing.T) {
	e, s := stageEngine(2, decorated)
	actors, snapshot, later := slices.Clone(s.Actors), snapshotOf(e), new(glow)
	s.Actors, s.Glow = append(s.Actors[1:], new(actor)), later
	if err := e.Restore(snapshot); err != nil || !slices.Equal(s.Actors, actors) || s.Glow != later {
		t.Errorf("got %v and %+v", err, s)
	}
}

func TestALoadKeepsTheWorldsOwnSkippedValues(t *testing.T) {
	server, played := stageEngine(2, bare)
	played.Actors = append(played.Actors, &actor{Line: 7})
	client, s := stageEngine(2, decorated)
	before := *s
	first := s.Actors[0]
	if err := client.Restore(snapshotOf(server)); err != nil {
		t.Fatal(err)
	}
	if len(s.Actors) != 3 || s.Actors[1].(*actor).Line != 7 || s.Actors[2] != first || s.Lead != before.Lead || s.Glow != before.Glow || s.Clock != before.Clock {
		t.Errorf("got %+v", s)
	}
}

func TestAPointerToAConstantIsState(t *testing.T) {
	a, played := stageEngine(2, bare)
	played.Chosen = played.Kinds[0]
	first := a.World().Checksum()
	played.Chosen = played.Kinds[1]
	if a.World().Checksum() == first {
		t.Error("the choice does not count")
	}
	b, s := stageEngine(2, bare)
	own := s.Kinds[1]
	if err := b.Restore(snapshotOf(a)); err != nil || s.Chosen != own {
		t.Errorf("got %v, and %p in place of %p", err, s.Chosen, own)
	}
}

func TestOtherConstantsShowAtTickZeroAndDoNotLoad(t *testing.T) {
	a, _ := stageEngine(2, bare)
	b, s := stageEngine(3, bare)
	if a.World().Checksum() == b.World().Checksum() {
		t.Error("the constants do not count")
	}
	if err := b.Restore(snapshotOf(a)); err == nil || s.Kinds[1].Speed != 3 {
		t.Errorf("got %v and the speed %d", err, s.Kinds[1].Speed)
	}
}

func TestSetupListsAllThatItCannotTrack(t *testing.T) {
	_, err := sim.NewEngine(sim.Game{Name: "stage", Edition: 2, Config: sim.Config{TickRate: 60}, Setup: func(w *sim.World) error {
		sim.Track(w, "both", &struct {
			Glow  glow
			Value reflect.Value
		}{})
		return nil
	}})
	for _, want := range []string{`sim.Skip("glow.Handle")`, "both.Value"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
