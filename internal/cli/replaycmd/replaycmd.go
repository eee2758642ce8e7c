// Package replaycmd is laige-replay, which plays, checks, compares and repairs
// logs. Each mode is in a file of its own.
package replaycmd

import (
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
)

// Command is laige-replay.
var Command = &cli.Command{
	Name: "replay",
	Modes: []cli.Mode{
		explainMode,
		triageMode,
		diffMode,
		diffInputMode,
		inspectMode,
		recoverMode,
		extractMode,
		syncTestMode,
		dumpMode,
		watchMode,
		pageMode,
		playMode,
	},
	Usage: "Usage: $0 MODE [flags]\n\n",
	Notes: `
[tools]  --scenario NAME  arena, sim-tick or empty (default: by the log's identity)
  --config FILE    the JSON config that the log was recorded with
  --seed S         the seed to expect (default: the config's, else the log's)
  --entries N      how many differences to list, 0..64 (default 16)
  --only P, --ignore P  choose the fields to show; * stands for any text
  --max-bytes N    the cap on a log (default 128 MiB)
  --json           print the verdict as one JSON object
  --verbose, --version

Exit: 0 same, 1 different or a tick failed, 2 could not check.

Examples:
  $0 --explain player.lgbox
  $0 --log a.lgrp --expect a.hashes
  $0 --diff --entries 16 a.lgrp b.lgrp
`,
}

var playMode = cli.Mode{
	Name:  "a plain replay",
	Check: needLog,
	Flags: logFlags(play.Expect),
	Help:  "  --log LOG [--expect FILE]          print the hashes; compare with a baseline\n",
	Run:   play.Replay,
}

// logFlags returns the flags of a mode that plays one log, after the mode's own.
func logFlags(own ...cli.Flag) []cli.Flag {
	return play.GameFlags(append(own, play.Log, cli.Seed, cli.JSON)...)
}

// needLog refuses a command without --log. Scripts for the C++ tool look for
// "are required".
func needLog(t *cli.Tool) error {
	switch {
	case play.Log.Given(t):
		return nil
	case len(t.Operands) > 0:
		return t.UsageError("a mode and its logs are required: to play one, give --log %s", text.Word(t.Operands[0]))
	case t.Kind != cli.Standalone:
		return t.UsageError("a mode and its logs are required, such as --log LOG")
	}
	return t.UsageError("nothing to do: --log and, unless the game is built in with its default config, --config are required")
}
