package cli

import (
	"cmp"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/step"
	"github.com/laige-go/laige/replay"
)

// syncTest is laige-replay --sync-test.
func (t *tool) syncTest(f *replayFlags) error {
	game, log, err := t.openLog(f)
	if err != nil {
		return err
	}
	defer log.Close()
	report, err := replay.SyncTest(game, log, replay.SyncOptions{Depth: f.depth, Entries: f.entries, Progress: t.stderr.progress("sync test")})
	if err != nil {
		return t.stopped("sync_test", err, f.json)
	}
	t.sayGame(game.Name)
	switch {
	case f.json:
		printJSON(t, syncToJSON(game.Name, log, cmp.Or(f.depth, replay.DefaultDepth), report))
	case report == nil:
		t.print("sync_test result=OK ticks=%d\n", log.Frames()+1)
	default:
		t.print("sync_test result=DIVERGED first_diff_tick=%d\n%v", report.Tick, report)
	}
	t.advise(report)
	return failIf(report != nil)
}

// advise follows a report on stdout with its advice on stderr.
func (t *tool) advise(report *explain.Report) {
	if t.flush() == nil && report != nil {
		t.say("%s", report.Advice)
	}
}

// dump is laige-replay --dump.
func (t *tool) dump(f *replayFlags) error {
	game, log, err := t.openLog(f)
	if err != nil {
		return err
	}
	defer log.Close()
	if f.dump > log.Frames() {
		return t.usageError("--dump needs a tick in 0..%d for this log, not %d", log.Frames(), f.dump)
	}
	player, err := replay.NewPlayer(game, log)
	progress := t.stderr.progress("replaying")
	for tick := uint64(0); err == nil && tick < f.dump; tick++ {
		progress(tick, f.dump)
		err = player.Step()
	}
	if failure := failedTick(err); failure != nil && failure.Tick == f.dump && !f.json {
		// The state in which an invariant broke is the one most worth seeing.
		step.WriteFields(t.stdout, player.Engine().World().Fields())
	}
	if err != nil {
		return t.stopped("dump", err, f.json)
	}
	t.sayGame(game.Name)
	if w := player.Engine().World(); f.json {
		t.printDumpJSON(game.Name, w)
	} else {
		step.WriteFields(t.stdout, w.Fields())
	}
	return nil
}
