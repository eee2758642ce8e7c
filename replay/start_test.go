//go:build !laige_norecord

package replay

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"github.com/laige-go/laige/sim"
)

var addGolden = flag.Bool("add-golden", false, "write the golden files that do not exist yet")

// recordAfter records ten ticks of chaining, once prepare has had the engine.
func recordAfter(path string, prepare func(e *sim.Engine)) {
	e := must(sim.NewEngine(chaining))
	prepare(e)
	r := must(Record(e, path, RecordOptions{Hashes: path + ".hashes"}))
	for _, input := range numbered(int(e.World().Tick()) + 10)[e.World().Tick():] {
		ok(e.Step(input))
	}
	ok(r.Finish())
}

func playThree(e *sim.Engine) {
	for _, input := range numbered(3) {
		ok(e.Step(input))
	}
}

func wantBaseline(t *testing.T, path string) {
	t.Helper()
	baseline := must(OpenBaseline(path+".hashes", 0))
	defer baseline.Close()
	if err := Play(chaining, must(Parse(must(os.ReadFile(path)))), PlayOptions{Baseline: baseline}); err != nil {
		t.Errorf("%s: %v", path, err)
	}
}

func TestALogCarriesAStartThatSetupDoesNotGive(t *testing.T) {
	for name, c := range map[string]struct {
		version byte
		prepare func(e *sim.Engine)
	}{
		"untouched":     {1, func(*sim.Engine) {}},
		"only the bot":  {1, func(e *sim.Engine) { e.BotInput() }},
		"written to":    {2, func(e *sim.Engine) { sim.Singleton[total](e.World()).N = 9 }},
		"one more unit": {2, func(e *sim.Engine) { e.World().Create() }},
		"after ticks":   {2, playThree},
	} {
		path := tempPath(t)
		recordAfter(path, c.prepare)
		wantBaseline(t, path)
		data := must(os.ReadFile(path))
		log := must(Parse(data))
		if data[4] != c.version || (log.Start() == nil) != (c.version == 1) || log.Frames() != 10 || log.InputSize() > 20 {
			t.Errorf("%s: version %d with %d frames", name, data[4], log.Frames())
		}
		if report := must(SyncTest(chaining, log, SyncOptions{})); report != nil {
			t.Errorf("%s: %v", name, report)
		}
		var recovered bytes.Buffer
		must(Recover(&recovered, bytes.NewReader(data[:len(data)-3])))
		if !bytes.Equal(recovered.Bytes(), data) {
			t.Errorf("%s: recovery loses something", name)
		}
	}
}

// The files are frozen. They must always play, and every target must write their bytes.
func TestGoldenLogOfVersion2(t *testing.T) {
	const golden = "testdata/v2.lgrp"
	if _, err := os.Stat(golden); err != nil && *addGolden {
		recordAfter(golden, playThree)
	}
	wantBaseline(t, golden)
	path := tempPath(t)
	recordAfter(path, playThree)
	wantContent(t, path, must(os.ReadFile(golden)))

	late := must(Parse(must(os.ReadFile(golden))))
	whole := numbered(13)
	if got := must(Diff(chaining, logOf(chaining, 42, whole...), late, DiffOptions{})); got.Verdict != Identical {
		t.Errorf("against the whole match: %+v", got)
	}
	whole[7] = nil
	if got := must(Diff(chaining, logOf(chaining, 42, whole...), late, DiffOptions{})); got.Tick != 8 || got.InputTick != 8 {
		t.Errorf("against another match: %+v", got)
	}
	_, err := Diff(chaining, logOf(chaining, 42, nil), late, DiffOptions{})
	wantError(t, err, sim.ErrInvalidArgument, "no tick in common")
}
