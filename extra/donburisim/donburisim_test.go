package donburisim_test

import (
	"bytes"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"
	"github.com/yohamta/donburi/features/events"
	"github.com/yohamta/donburi/filter"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/extra/donburisim"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

type (
	Position struct{ X int }
	Chaser   struct{ Target *donburi.Entry }
	Burning  struct{ Ticks int }
	Score    struct{ Points int }
	Died     struct{ Where int }
	Noise    struct{ Name string }
)

var (
	position = donburi.NewComponentType[Position]()
	chaser   = donburi.NewComponentType[Chaser]()
	burning  = donburi.NewComponentType[Burning](Burning{Ticks: 3})
	score    = donburi.NewComponentType[Score]()
	died     = events.NewEventType[Died]()

	// Nobody subscribes to noise, so its bus is made during play.
	noise = events.NewEventType[Noise]()

	unlit = donburi.NewQuery(filter.And(filter.Contains(position), filter.Not(filter.Contains(burning))))
)

// shooter makes and removes entities, and adds archetypes and a layer during play.
// Its events wait from one tick to the next. It calls extra with each of its worlds in each tick.
func shooter(extra func(*sim.Tick, donburi.World)) sim.Game {
	return sim.Game{Name: "shooter", Edition: 2, Config: sim.Config{TickRate: 60}, Logger: slog.New(slog.DiscardHandler), Setup: func(w *sim.World) error {
		world := donburi.NewWorld()
		layers := ecs.NewECS(world)
		total := score.Get(world.Entry(world.Create(score)))
		died.Subscribe(world, func(_ donburi.World, e Died) { total.Points += e.Where })
		w.AddSystem(sim.System{Name: "spawn", Run: func(t *sim.Tick) error {
			events.ProcessAllEvents(world)
			target := world.Entry(world.Create(position))
			if t.Number > 10 && t.Rand.Index(2) == 0 {
				chaser.Get(world.Entry(layers.Create(2, position, chaser))).Target = target
				noise.Publish(world, Noise{"roar"})
			}
			return nil
		}})
		w.AddSystem(sim.System{Name: "move", Run: func(t *sim.Tick) error {
			for e := range position.Iter(world) {
				position.Get(e).X += int(t.Rand.Index(5))
			}
			for e := range chaser.Iter(world) {
				if target := chaser.Get(e).Target; target.Valid() && target.HasComponent(position) {
					position.Get(e).X += position.Get(target).X % 3
				}
			}
			extra(t, world)
			return nil
		}})
		w.AddSystem(sim.System{Name: "burn", Run: func(t *sim.Tick) error {
			if e, ok := unlit.First(world); ok && t.Number > 5 {
				e.AddComponent(burning)
			}
			var dead []*donburi.Entry
			for e := range burning.Iter(world) {
				if burning.Get(e).Ticks--; burning.Get(e).Ticks == 0 {
					dead = append(dead, e)
				}
			}
			for _, e := range dead {
				died.Publish(world, Died{position.Get(e).X})
				e.Remove()
			}
			return nil
		}})
		donburisim.Track(w, "ecs", world)
		return nil
	}}
}

func nothing(*sim.Tick, donburi.World) {}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func play(t *testing.T, e *sim.Engine, ticks int, input []byte) {
	t.Helper()
	for range ticks {
		if err := e.Step(input); err != nil {
			t.Fatal(err)
		}
	}
}

func record(t *testing.T, game sim.Game, input []byte) *replay.Log {
	path := filepath.Join(t.TempDir(), "a.lgrp")
	e := must(sim.NewEngine(game))
	recorder := must(replay.Record(e, path, replay.RecordOptions{}))
	play(t, e, 60, input)
	if err := recorder.Finish(); err != nil {
		t.Fatal(err)
	}
	log := must(replay.Open(path, 0))
	t.Cleanup(func() { log.Close() })
	return log
}

func syncTest(t *testing.T, game sim.Game) *explain.Report {
	return must(replay.SyncTest(game, record(t, game, nil), replay.SyncOptions{}))
}

func TestAHealthyGamePassesTheSyncTest(t *testing.T) {
	var warnings bytes.Buffer
	game := shooter(nothing)
	game.Logger = slog.New(slog.NewTextHandler(&warnings, nil))
	if report := syncTest(t, game); report != nil {
		t.Errorf("got %+v", report)
	}
	if text := warnings.String(); strings.Contains(text, "load_incomplete") || strings.Contains(text, "undeclared") {
		t.Errorf("got the warnings %s", text)
	}
}

func TestTheSyncTestNamesAComponent(t *testing.T) {
	calls := map[donburi.World]int{}
	report := syncTest(t, shooter(func(_ *sim.Tick, w donburi.World) {
		calls[w]++
		score.Get(score.MustFirst(w)).Points += calls[w]
	}))
	if report == nil || report.Step != "move" || report.Fields[0].Name != "ecs.Components.Score[1].Points" {
		t.Errorf("got %+v", report)
	}
}

func TestADiffNamesAnEventThatWaits(t *testing.T) {
	game := shooter(func(t *sim.Tick, w donburi.World) {
		if t.Number == 2 {
			died.Publish(w, Died{Where: len(t.Input)})
		}
	})
	result := must(replay.Diff(game, record(t, game, nil), record(t, game, []byte{1}), replay.DiffOptions{}))
	if report := result.Explanation; report.Count == 0 || report.Tick != 2 || report.Fields[0].Name != "ecs.Events.Died[2].Queue[0].Where" {
		t.Errorf("got %+v", report)
	}
}

func TestABoxKeepsRecording(t *testing.T) {
	e := must(sim.NewEngine(shooter(nothing)))
	box := must(blackbox.Attach(e, blackbox.Options{}))
	play(t, e, 60, nil)
	if box.Err() != nil || box.Checksum(60) != e.World().Checksum() {
		t.Errorf("got the checksum %x and the error %v", box.Checksum(60), box.Err())
	}
}

func TestALateComponentTypeIsAnError(t *testing.T) {
	e := must(sim.NewEngine(shooter(func(_ *sim.Tick, w donburi.World) { w.Create(donburi.NewTag("Late")) })))
	play(t, e, 1, nil)
	e.World().Checksum()
	if err := e.Step(nil); err == nil || !strings.Contains(err.Error(), "the component type Late was made after") {
		t.Errorf("got %v", err)
	}
}

func TestAHighLayerSaysHowToDeclareIt(t *testing.T) {
	e, err := sim.NewEngine(shooter(func(_ *sim.Tick, world donburi.World) { ecs.NewECS(world).Create(40, position) }))
	if err == nil {
		e.Step(nil)
		e.World().Checksum()
		err = e.Step(nil)
	}
	if err == nil || !strings.Contains(err.Error(), "call ecs.NewQuery(40, nil) before donburisim.Track") {
		t.Errorf("got %v", err)
	}
}
