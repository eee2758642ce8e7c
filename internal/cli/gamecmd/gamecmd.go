// Package gamecmd is the program that laige.Main makes of a game. It prints the
// game's hash stream, and has audit, run, replay and fuzz as subcommands.
package gamecmd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/fuzzcmd"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/cli/replaycmd"
	"github.com/laige-go/laige/internal/cli/runcmd"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/hashstream"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// Run runs a game's program, and returns the exit code. With several games,
// the first argument names one.
func Run(games []sim.Game, argv []string) int {
	t := &cli.Tool{Name: cmp.Or(games[0].Name, "laige"), Argv: argv, Self: argv[:1], Games: games, Kind: cli.Program}
	if len(games) == 1 {
		return t.Run(command())
	}
	i := slices.IndexFunc(games, func(g sim.Game) bool { return len(argv) > 1 && g.Name == argv[1] })
	if i < 0 {
		t.Name = argv[0]
		// Flags mean nothing without a game, so only a request for help is parsed.
		if len(argv) != 2 || (argv[1] != "-h" && argv[1] != "--help") {
			t.Argv = t.Self
		}
		return t.Run(listGames(play.GameNames(t)))
	}
	t.Name = games[i].Name
	t.Games = games[i : i+1]
	t.Self = argv[:2]
	return t.Run(command())
}

// listGames returns the command of a program with several games that was given none.
func listGames(names []string) *cli.Command {
	for i, name := range names {
		names[i] = text.Printable(name)
	}
	refuse := func(t *cli.Tool) error {
		return t.UsageError("the first argument must be a game: %s", strings.Join(names, ", "))
	}
	return &cli.Command{
		Usage: "Usage: $0 GAME [audit|run|replay|fuzz] [flags]\n\nGAME --help lists the flags. The games:\n  " + strings.Join(names, "\n  ") + "\n",
		Modes: []cli.Mode{{Run: refuse}},
	}
}

func command() *cli.Command {
	return &cli.Command{
		Modes:       []cli.Mode{logMode, liveMode},
		Subcommands: []*cli.Command{runcmd.Command, replaycmd.Command, auditCommand, fuzzcmd.Command()},
		Usage: `Usage: $0 [flags]                  print the hash of each tick
       $0 audit|run|replay|fuzz    the Laige tools; each has --help

`,
		Notes: `  --config FILE  a JSON file that overrides the game's config
  --seed S       overrides both; decimal, or 0x and hex
  --expect FILE  compare the hashes with a baseline
  --max-bytes N  the cap on a log (default 128 MiB)
  --verbose, --version

Exit: 0 done, 1 a tick failed or a hash differs, 2 could not start.

Examples:
  $0 --replay a.lgrp > a.hashes
  $0 --log a.lgrp --expect a.hashes
  laige-detcheck --run-a=./old --run-b=./new --explain -- --log a.lgrp
`,
	}
}

var logMode = cli.Mode{
	Name:   "--log",
	Chosen: play.Log.Given,
	Check:  refuseRecording,
	Flags:  play.GameFlags(play.Log, play.Expect, cli.Seed),
	Help:   "  --log LOG      play a recording in place of the bot\n",
	Run:    play.Replay,
}

func refuseRecording(t *cli.Tool) error {
	if runcmd.Record.Given(t) {
		return t.UsageError("--replay does not go with --log: recording and playing back are exclusive")
	}
	return nil
}

var liveMode = cli.Mode{
	Name:  "a live run",
	Flags: runcmd.LiveFlags(play.Expect),
	Help: `  --ticks N      the length (default: the game's); 0 runs until Ctrl-C
  --input FILE   lines of "<tick> <hex>" in place of the bot; - is stdin
  --realtime     keep to the tick rate
  --replay LOG   record the run, replacing LOG
  --load FILE, --save FILE, --blackbox FILE    as for run
`,
	Run: playLive,
}

func playLive(t *cli.Tool) error {
	isDriven, err := play.TakeCheckersConfig(t)
	if err != nil {
		return err
	}
	if !runcmd.Ticks.Given(t) && t.Games[0].Ticks == 0 && !isDriven {
		return t.UsageError("the game has no default length; give --ticks, or set Game.Ticks")
	}
	live, err := runcmd.NewLive(t)
	if err != nil {
		return err
	}
	defer live.Close()
	if protocol.Requested() {
		return play.Serve(t, live.Engine, live.Step, live.Length())
	}
	baseline, err := play.OpenBaseline(t)
	if err != nil {
		return err
	}
	if baseline != nil {
		defer baseline.Close()
		if err := takeRules(live.Engine, baseline); err != nil {
			return err
		}
	}
	out := play.HashOutput(t, live.Engine.World)
	defer out.Close()
	return live.Play(runcmd.Reporting{
		Hashes:   out,
		Baseline: baseline,
		Progress: t.StreamProgress("running"),
		Summary: func(stats sim.RunStats, status string) {
			if status == "ok" {
				hashstream.WriteLeftOut(engine.Of(live.Engine).Traits().LeftOut)
			}
			// No "ok" may follow a stream that was lost.
			if t.Stdout.Flush() == nil {
				play.SayEnd(t, "headless", stats.Ticks, status)
			}
		},
	})
}

// takeRules gives an engine the edition of a baseline, before a log or a box can record another.
func takeRules(e *sim.Engine, baseline *replay.Baseline) error {
	hashes, err := replay.WatchHashes(e, nil, baseline)
	if err == nil {
		hashes.Finish() // No tick has run, so its verdict means nothing.
	}
	return cli.InStage("baseline", err)
}
