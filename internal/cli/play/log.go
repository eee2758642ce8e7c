package play

import (
	"errors"
	"fmt"

	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/history/hashstream"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// The flags that name a log to play, and the baseline to expect of a run.
var (
	Log    = cli.Path("log")
	Expect = cli.Path("expect")
)

// OpenLog checks the log of --log from end to end, and finds its game.
func OpenLog(t *cli.Tool) (sim.Game, *replay.Log, error) {
	log, err := replay.Open(Log.Get(t), MaxBytes.Get(t))
	if err != nil {
		return sim.Game{}, nil, cli.InStage("log", err)
	}
	game, err := GameForLogs(t, log)
	// Playing checks all but the seed. Setting the game up only for a check
	// would disturb one that keeps package-level state.
	if err == nil && game.Config.Seed != log.Identity().Seed {
		err = Rejected(t, log.Check(game))
	}
	if err != nil {
		log.Close()
		return game, nil, err
	}
	return game, log, nil
}

// OpenBaseline opens the file of --expect, or returns nil if there is none.
func OpenBaseline(t *cli.Tool) (*replay.Baseline, error) {
	path := Expect.Get(t)
	if path == "" {
		return nil, nil
	}
	baseline, err := replay.OpenBaseline(path, PipeCap(t))
	if bad, ok := errors.AsType[*hashstream.LineError](err); ok {
		// The C++ tool counts these lines from 0, and editors from 1.
		return nil, fmt.Errorf("malformed baseline line %d: %s (%s:%d)", bad.Line-1, bad.Problem, path, bad.Line)
	}
	return baseline, cli.InStage("baseline", err)
}

// Replay prints the hash stream of --log and compares it with --expect. Under
// the step protocol it steps through the log instead.
func Replay(t *cli.Tool) error {
	game, log, err := OpenLog(t)
	if err != nil {
		return refuseLog(t, err)
	}
	defer log.Close()
	if protocol.Requested() {
		return serveLog(t, game, log)
	}
	baseline, err := OpenBaseline(t)
	if err != nil {
		return err
	}
	if baseline != nil {
		defer baseline.Close()
	}
	// Play makes its own engine, so the world is caught on its way through Setup.
	var world *sim.World
	watched := game
	watched.Setup = func(w *sim.World) error {
		world = w
		return game.Setup(w)
	}
	opts := replay.PlayOptions{Baseline: baseline, Progress: t.Stderr.Progress("replaying")}
	if !cli.JSON.Get(t) {
		out := HashOutput(t, func() *sim.World { return world })
		defer out.Close()
		opts.Hashes = out
		opts.Progress = t.StreamProgress("replaying")
	}
	err = replay.Play(watched, log, opts)
	if t.Kind != cli.Program {
		return Report(t, game, RunOf(log), err)
	}
	// A scenario plays a log's input in any version of the game, so a warning must do.
	if departure, hasDeparted := errors.AsType[*replay.DepartureError](err); hasDeparted {
		t.Logger.Warn("replay/left_recorded_match", "why", departure.Error())
		err = nil
	}
	if _, foreign := errors.AsType[*replay.IdentityError](err); foreign {
		return Report(t, game, RunOf(log), refuseLog(t, err))
	}
	if err == nil && t.Stdout.Flush() == nil {
		SayEnd(t, "replay", log.Frames(), "ok")
	}
	// A scenario says no more, unless there was a check or a failure.
	if err == nil && baseline == nil {
		return nil
	}
	return Report(t, game, RunOf(log), err)
}

// refuseLog adds the words that the C++ engine's tests expect of a game's
// program that cannot play its log.
func refuseLog(t *cli.Tool, err error) error {
	if t.Kind == cli.Program {
		t.Say("replay: cannot play %s", Log.Get(t))
	}
	return err
}

func serveLog(t *cli.Tool, game sim.Game, log *replay.Log) error {
	player, err := replay.NewPlayer(game, log)
	if err != nil {
		return Rejected(t, err)
	}
	return Serve(t, player.Engine(), player.Step, log.Frames())
}
