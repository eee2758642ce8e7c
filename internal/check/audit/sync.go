package audit

import (
	"log/slog"
	"slices"

	"github.com/laige-go/laige/internal/check/synctest"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/sim"
)

// The depth is small because any rollback shows a value that no snapshot holds, and each tick of depth costs a replay of the run.
// The fresh worlds are few because a real game's Setup can take a second.
const (
	syncDepth   = 2
	syncFields  = 8
	freshWorlds = 16
)

// syncTest finds what no look at the tracked values can: state outside them that the rules use.
func (a *auditor) syncTest() {
	if a.SecondSetup != nil || a.Failure != nil || a.Thaw.Path != "" {
		return
	}
	e, err := sim.NewEngine(a.advisedGame(nil))
	if err != nil {
		a.SecondSetup = err
		return
	}
	reference := synctest.Record(engine.Of(e))
	defer reference.Close()
	for _, input := range a.inputs {
		a.Progress(e.World().Tick())
		if a.NoSyncTest = e.Step(input); a.NoSyncTest != nil {
			return
		}
	}
	// A game without input may rightly stand still.
	hadInput := slices.ContainsFunc(a.inputs, func(input []byte) bool { return len(input) > 0 })
	if activity := reference.Activity(); !activity.Filled || hadInput {
		a.Idle = activity.Warning()
	}
	a.Missed, a.NoSyncTest = reference.Test(synctest.Options{
		Inputs: func(yield func([]byte, error) bool) {
			for _, input := range a.inputs {
				if !yield(input, nil) {
					return
				}
			}
		},
		Depth: syncDepth, Limit: syncFields, FreshEvery: a.Ticks/freshWorlds + 1, Logger: slog.New(slog.DiscardHandler),
		Progress: func(done uint64) { a.Progress(done % max(a.Ticks, 1)) },
	})
}
