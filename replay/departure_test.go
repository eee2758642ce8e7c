//go:build !laige_norecord

package replay

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/laige-go/laige/sim"
)

// campaign returns a game whose level is set from outside.
func campaign(level **int) sim.Game {
	return trackedGame(func(w *sim.World) {
		state := new(struct{ Level, Steps int })
		*level = &state.Level
		sim.Track(w, "game", state)
		addSystem(w, "walk", func(*sim.Tick) { state.Steps += 1 + state.Level })
	})
}

// recordCampaign plays 100 ticks, and sets the level after one of them unless that is 0.
func recordCampaign(path string, isRollbackGame bool, levelAfter uint64) {
	var level *int
	e := must(sim.NewEngine(campaign(&level)))
	var r *Recorder
	if isRollbackGame {
		r = must(Create(path, IdentityOf(e.World()), RecordOptions{Hashes: path + ".hashes"}))
		ok(r.AppendHash(e.World()))
	} else {
		r = must(Record(e, path, RecordOptions{}))
	}
	for tick := uint64(1); tick <= 100; tick++ {
		ok(e.Step([]byte{1}))
		if isRollbackGame {
			ok(r.Append(tick, []byte{1}))
			ok(r.AppendHash(e.World()))
		}
		if tick == levelAfter {
			*level = 2
		}
	}
	ok(r.Finish())
}

func departureOf(path string) DepartureError {
	err := Play(campaign(new(*int)), must(Parse(must(os.ReadFile(path)))), PlayOptions{})
	if departure, hasDeparted := errors.AsType[*DepartureError](err); hasDeparted {
		return *departure
	}
	ok(err)
	return DepartureError{}
}

func TestAReplayKnowsWhereItLeavesTheRecordedMatch(t *testing.T) {
	for _, isRollbackGame := range []bool{false, true} {
		for levelAfter, want := range map[uint64]DepartureError{0: {}, 10: {Tick: 64}, 99: {Tick: 100, Agreed: 64}} {
			path := tempPath(t)
			recordCampaign(path, isRollbackGame, levelAfter)
			if got := departureOf(path); got != want {
				t.Errorf("a write after tick %d gives %+v, want %+v", levelAfter, got, want)
			}
		}
	}
}

// The file is frozen.
func TestGoldenLogWithChecksums(t *testing.T) {
	const golden = "testdata/v3.lgrp"
	if _, err := os.Stat(golden); err != nil && *addGolden {
		recordCampaign(golden, false, 70)
	}
	again := tempPath(t)
	recordCampaign(again, false, 70)
	if got := departureOf(golden); got != (DepartureError{Tick: 100, Agreed: 64}) || !bytes.Equal(must(os.ReadFile(again)), must(os.ReadFile(golden))) {
		t.Errorf("got %+v, or a new recording has other bytes", got)
	}
	whole := must(os.ReadFile(golden))
	for size := range whole {
		if _, err := Parse(whole[:size]); err == nil {
			t.Fatalf("its first %d bytes pass for a log", size)
		}
	}
}

func TestAGameWithoutAnEditionPlaysEachFileByItsOwnRules(t *testing.T) {
	type Die struct{ Pips int32 }
	gameIn := func(edition int) sim.Game {
		game := gameOf(func(w *sim.World) {
			die := sim.Singleton[Die](w)
			addSystem(w, "roll", func(t *sim.Tick) { die.Pips += t.Rand.Range(1, 7) })
		})
		game.Edition = edition
		return game
	}
	hashesOf := func(game sim.Game, log *Log) string {
		var hashes strings.Builder
		ok(Play(game, log, PlayOptions{Hashes: &hashes}))
		return hashes.String()
	}
	oldLog, newLog := logOf(gameIn(sim.EditionCPP), 1, idle(9)...), logOf(gameIn(0), 1, idle(9)...)
	oldHashes, newHashes := hashesOf(gameIn(sim.EditionCPP), oldLog), hashesOf(gameIn(2), newLog)
	if hashesOf(gameIn(0), oldLog) != oldHashes || hashesOf(gameIn(0), newLog) != newHashes || oldHashes == newHashes {
		t.Error("a log has played by other rules than its own")
	}

	old, loader := must(sim.NewEngine(gameIn(sim.EditionCPP))), must(sim.NewEngine(gameIn(0)))
	ok(old.Step(nil))
	var save sim.Snapshot
	old.Snapshot(&save)
	ok(save.UnmarshalBinary(must(save.MarshalBinary())))
	ok(errors.Join(loader.Restore(&save), loader.Step(nil), old.Step(nil)))
	if loader.World().Hash() != old.World().Hash() {
		t.Error("an old save has played on by the new rules")
	}
}

func TestASaveThatReusesItsBufferFailsTheSyncTest(t *testing.T) {
	for _, isPooled := range []bool{false, true} {
		game := trackedGame(func(w *sim.World) {
			n, pool := new(byte), make([]byte, 1)
			sim.Track(w, "n", n)
			addSystem(w, "count", func(*sim.Tick) { *n++ })
			w.SetHooks(sim.Hooks{
				Save: func() ([]byte, error) {
					if !isPooled {
						return []byte{*n}, nil
					}
					pool[0] = *n
					return pool, nil
				},
				Load: func(save []byte) error { *n = save[0]; return nil },
			})
		})
		if report := must(SyncTest(game, logOf(game, 1, idle(20)...), SyncOptions{})); (report != nil) != isPooled {
			t.Errorf("if the buffer is pooled is %v, the report is %v", isPooled, report)
		}
	}
}

func TestALogStillPlaysAfterTheStateHasGainedAField(t *testing.T) {
	path := tempPath(t)
	recordCampaign(path, false, 0)
	var warnings bytes.Buffer
	updated := trackedGame(func(w *sim.World) { sim.Track(w, "game", new(struct{ Level, Steps, Paint int })) })
	updated.Logger = slog.New(slog.NewTextHandler(&warnings, nil))
	if err := Play(updated, must(Parse(must(os.ReadFile(path)))), PlayOptions{}); err != nil || !strings.Contains(warnings.String(), "from its start") {
		t.Errorf("got %v, and the warnings %q", err, &warnings)
	}
}
