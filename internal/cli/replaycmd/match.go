package replaycmd

import (
	"math"

	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/filekind"
	"github.com/laige-go/laige/internal/tool/boxcheck"
	"github.com/laige-go/laige/internal/tool/watch"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

var (
	fromFlag = cli.Number[uint64]("from", 0, math.MaxUint64)
	toFlag   = cli.Number[uint64]("to", 0, math.MaxUint64)
)

// A match is a log or a black box, to be looked at.
type match struct {
	game        string
	first, last uint64
	open        func() (watch.Source, error)
	close       func()

	// log is nil for a box.
	log *replay.Log
}

func matchOfLog(game sim.Game, log *replay.Log) match {
	run := play.RunOf(log)
	return match{game: game.Name, first: run.First, last: run.Last(), log: log, close: func() { log.Close() }, open: func() (watch.Source, error) {
		player, err := replay.NewPlayer(game, log)
		if err != nil {
			return nil, err
		}
		return watch.Replay(player), nil
	}}
}

func matchOfBox(box *boxcheck.Box) match {
	return match{game: box.Schema.Game, first: box.First, last: box.Last, open: box.Source, close: box.Close}
}

// openMatch opens the file of --log. Close the match.
func openMatch(t *cli.Tool) (match, error) {
	if kindOf(play.Log.Get(t)) == filekind.Box {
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
