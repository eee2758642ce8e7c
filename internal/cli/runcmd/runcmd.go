// Package runcmd is laige-run, which plays a game live and records it. A game's
// own program uses the same [Live] run to print its hashes.
package runcmd

import (
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/sim"
)

// Command is laige-run.
var Command = &cli.Command{
	Name: "run",
	Modes: []cli.Mode{{
		Name:  "a run",
		Flags: LiveFlags(play.Headless, hashesFlag),
		Run:   run,
	}},
	Usage: `Usage: $0 [--headless CONFIG] [--ticks N] [--replay LOG] [flags]
Plays a game without a window, and prints one line about the run.
`,
	Notes: `
[tools]  --scenario NAME    arena (the default), sim-tick, or empty (with a config)
  --headless CONFIG  a JSON file that overrides the game's config; also --config
  --seed S           overrides both; decimal, or 0x and hex
  --ticks N          the length (default: the game's); 0 runs until Ctrl-C
  --realtime         keep to the tick rate, as an endless run does
  --input FILE       lines of "<tick> <hex>" in place of the bot; - is stdin
  --replay LOG       record the run; a failed one goes to LOG.crash
  --max-bytes N      the cap on the log (default 128 MiB)
  --hashes FILE      save the hash stream, as a baseline for --expect
  --load FILE        resume from a save; --ticks then counts from there
  --save FILE        save the state when the run has ended
  --blackbox FILE    save the last 256 ticks when the run ends or fails
  --verbose, --version

Exit: 0 done, 1 failed part way, 2 could not start.

Examples:
  $0 --replay a.lgrp --hashes a.hashes
  $0 --replay b.lgrp --seed 2 --ticks 3600
`,
}

func run(t *cli.Tool) error {
	if play.Headless.Given(t) && play.Config.Given(t) {
		return t.UsageError("--headless and --config are the same flag; give one")
	}
	live, err := NewLive(t)
	if err != nil {
		return err
	}
	defer live.Close()
	return live.Play(Reporting{
		Progress: t.Stderr.Progress("running"),
		Summary: func(stats sim.RunStats, status string) {
			t.Printf("laige-run headless ticks=%d dropped_ticks=%d dropped_frames=%d status=%s\n",
				stats.Ticks, stats.DroppedTicks, stats.DroppedFrames, status)
			t.Stdout.Flush()
		},
	})
}
