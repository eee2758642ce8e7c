package replaycmd

import (
	"math"

	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

var (
	fromFlag = cli.Number[uint64]("from", 0, math.MaxUint64)
	toFlag   = cli.Number[uint64]("to", 0, math.MaxUint64)
)

// A match is a log or a black box, to be looked at.
type match struct {
	source.Match
	game  string
	close func()

	// log is nil for a box.
	log *replay.Log
}

func matchOfLog(game sim.Game, log *replay.Log) match {
	run := play.RunOf(log)
	open := func() (source.Source, error) {
		player, err := replay.NewPlayer(game, log)
		if err != nil {
			return nil, err
		}
		return source.Replay(engine.Of(player.Engine()), log.Inputs()), nil
	}
	return match{Match: source.Match{First: run.First, Last: run.Last(), Open: open}, game: game.Name, log: log, close: func() { log.Close() }}
}

func matchOfBox(box *boxfile.File) match {
	return match{Match: source.OfBox(box), game: box.Schema.Game, close: box.Close}
}

// openMatch opens the file of --log. Close the match.
func openMatch(t *cli.Tool) (match, error) {
	if kindOf(play.Log.Get(t)) == safefile.Box {
		box, err := openBox(t, play.Log.Get(t))
		if err != nil {
			return match{}, err
		}
		return matchOfBox(box), nil
	}
	game, log, err := play.OpenLog(t)
	if err != nil {
		return match{}, err
	}
	return matchOfLog(game, log), nil
}

// checkTicks refuses --from and --to if they leave none of the ticks from first to last.
func checkTicks(t *cli.Tool, first, last uint64) error {
	from, to := fromFlag.Or(first).Get(t), toFlag.Or(last).Get(t)
	if from > min(to, last) || to < first {
		return t.UsageError("--from %d and --to %d leave none of the ticks, which are %d to %d", from, to, first, last)
	}
	return nil
}
