package gamecmd

import (
	"cmp"
	"io"
	"iter"
	"math"

	"github.com/laige-go/laige/internal/check/audit"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// This file is the audit subcommand of a game's program.

// auditCommand is "mygame audit".
var auditCommand = &cli.Command{
	Name: "audit",
	Modes: []cli.Mode{{
		Name:  "an audit",
		Flags: play.GameFlags(ticksFlag, play.Log, cli.Seed),
		Run:   runAudit,
	}},
	Usage: `Usage: $0 [--ticks N] [--log LOG] [flags]

Plays the game, and prints all that stands in the way of tracking it, with the
options to paste. Play long enough for every kind of object to appear.

`,
	Notes: `  --ticks N      the length (default: the log's, the game's, or 3600)
  --log LOG      play a recording in place of the bot
  --config FILE  a JSON file that overrides the game's config
  --seed S       overrides both; decimal, or 0x and hex
  --verbose, --version

Exit: 0 nothing must be mended, 1 something must, 2 could not play.
`,
}

var ticksFlag = cli.Number[uint64]("ticks", 1, math.MaxUint64)

func runAudit(t *cli.Tool) error {
	if play.Log.Given(t) {
		return auditLog(t)
	}
	game, err := play.ChooseGame(t, "")
	if err != nil {
		return err
	}
	return auditGame(t, game, ticksFlag.Or(cmp.Or(game.Ticks, 3600)).Get(t), (*sim.Engine).BotInput)
}

func auditLog(t *cli.Tool) error {
	game, log, err := play.OpenLog(t)
	if err != nil {
		return err
	}
	defer log.Close()
	if log.Start() != nil {
		return t.UsageError("%s starts from a save, and an audit must start from Setup; record a whole match", play.Log.Get(t))
	}
	next, stop := iter.Pull2(log.Inputs())
	defer stop()
	return auditGame(t, game, min(ticksFlag.Or(log.Frames()).Get(t), log.Frames()), func(e *sim.Engine) ([]byte, error) {
		if id := replay.IdentityOf(e.World()); e.World().Tick() == 0 && id.ConfigHash != log.Identity().ConfigHash {
			return nil, &replay.IdentityError{Name: "the log", Log: log.Identity(), Game: id}
		}
		input, err, _ := next()
		return input, err
	})
}

func auditGame(t *cli.Tool, game sim.Game, ticks uint64, input func(*sim.Engine) ([]byte, error)) error {
	progress := t.Stderr.Progress("auditing")
	hadInput := false
	result, err := audit.Run(audit.Job{
		Game: game,
		Input: func(e *sim.Engine) ([]byte, error) {
			if e.World().Tick() == ticks {
				return nil, io.EOF
			}
			next, err := input(e)
			hadInput = hadInput || len(next) > 0
			return next, err
		},
		Progress: func(tick uint64) { progress(tick, ticks) },
	})
	if err != nil {
		return play.Rejected(t, err)
	}
	printFindings(t, result)
	t.Stdout.Flush()
	sayProblems(t, result)
	if !hadInput {
		t.SayNoInput(result.Ticks, "give --log LOG")
	}
	sayOptions(t, result)
	sayCost(t, result, game.Config.TickRate)
	return cli.FailIf(result.MustBeMended())
}
