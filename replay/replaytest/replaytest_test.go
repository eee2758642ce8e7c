package replaytest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// A spy is a test that only remembers its failures.
type spy struct {
	testing.TB
	failures string
}

func (s *spy) Errorf(format string, args ...any) { s.failures += fmt.Sprintf(format+"\n", args...) }

func counting(next func(tick uint64) uint64) sim.Game {
	type Count uint64
	return sim.Game{Config: sim.Config{TickRate: 60, Capacity: 1}, Setup: func(w *sim.World) error {
		count := sim.Singleton[Count](w)
		w.AddSystem(sim.System{Name: "count", Run: func(t *sim.Tick) error { *count = Count(next(t.Number)); return nil }})
		return nil
	}}
}

func TestHelpers(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "logs [1]")
	good := counting(func(tick uint64) uint64 { return tick })
	changed := counting(func(tick uint64) uint64 { return min(tick, 4) })
	want := func(helper func(testing.TB, sim.Game, string), game sim.Game, text string) {
		t.Helper()
		s := &spy{TB: t}
		if helper(s, game, dir); !strings.Contains(s.failures, text) || (text == "" && s.failures != "") {
			t.Errorf("got failures %q, want %q", s.failures, text)
		}
	}
	refresh := func(t testing.TB, game sim.Game, dir string) {
		defer func(was bool) { *update = was }(*update)
		*update = true
		Replay(t, game, dir)
	}

	want(Replay, good, "nothing was checked")
	want(SyncTest, good, "nothing was checked")

	var data bytes.Buffer
	e, _ := sim.NewEngine(good)
	w, _ := replay.NewWriter(&data, replay.IdentityOf(e.World()))
	for range 5 {
		w.Append(nil)
	}
	w.Finish()
	os.Mkdir(dir, 0o777)
	os.WriteFile(filepath.Join(dir, "a.lgrp"), data.Bytes(), 0o666)

	want(Replay, good, "it has no baseline")
	want(refresh, good, "")
	want(Replay, good, "")
	want(Replay, changed, "a.lgrp: hash mismatch at tick 5")
	want(refresh, counting(func(tick uint64) uint64 { return 1 / (3 - tick) }), "tick 3: system count: panic")
	want(Replay, good, "") // a failed refresh keeps the old baseline
	want(refresh, changed, "")
	want(Replay, changed, "")

	var leaked uint64
	want(SyncTest, good, "")
	want(SyncTest, counting(func(uint64) uint64 { leaked++; return leaked }), "diverged at tick 1\nexplain tick=1 step=count")

	os.WriteFile(filepath.Join(dir, "b.hashes"), nil, 0o666)
	want(Replay, changed, "b.hashes has no log")
	os.WriteFile(filepath.Join(dir, "c.lgrp.crash"), nil, 0o666)
	want(SyncTest, good, "c.lgrp.crash is not checked")
}
