package replaycmd

import (
	"slices"

	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/tool/page"
	"github.com/laige-go/laige/replay"
)

var diffFlag = cli.Selector("diff")

var diffMode = cli.Mode{
	Name:     "--diff",
	Chosen:   diffFlag.Given,
	Check:    refuseLog,
	Flags:    play.GameFlags(append([]cli.Flag{diffFlag, cli.Entries, cli.JSON}, pageFlags...)...),
	Operands: cli.AnyOperands,
	Help:     "  --diff LOG_A LOG_B [--html FILE]   find the first tick and fields that differ\n",
	Run:      diff,
}

// refuseLog uses the words of the C++ tool.
func refuseLog(t *cli.Tool) error {
	if play.Log.Given(t) || play.Expect.Given(t) {
		return t.UsageError("--diff is mutually exclusive with --log/--expect")
	}
	return nil
}

func diff(t *cli.Tool) error {
	if len(t.Operands) != 2 || slices.Contains(t.Operands, "") {
		return t.UsageError("--diff needs two log paths")
	}
	paths := [2]string(t.Operands)
	if err := checkPage(t, paths[0], paths[1], play.ConfigPath(t)); err != nil {
		return err
	}
	var logs [2]*replay.Log
	for i, stage := range []string{"logA", "logB"} {
		log, err := replay.Open(paths[i], play.MaxBytes.Get(t))
		if err != nil {
			return cli.InStage(stage, err)
		}
		defer log.Close()
		logs[i] = log
	}
	game, err := play.GameForLogs(t, logs[:]...)
	if err != nil {
		return err
	}

	opts := replay.DiffOptions{Entries: cli.Entries.Get(t), Progress: t.Stderr.Progress("comparing")}
	picture := &page.Diff{Logs: logs}
	if htmlFlag.Given(t) {
		opts.Follow = picture.Follow
	}
	result, err := replay.Diff(game, logs[0], logs[1], opts)
	if err != nil {
		return play.Stopped(t, "diff", err)
	}
	if htmlFlag.Given(t) {
		p := &page.Page{Game: game.Name, Sides: paths[:]}
		picture.Describe(p, result)
		if err := writePage(t, p, matchOfLog(game, logs[0]), matchOfLog(game, logs[1])); err != nil {
			return err
		}
	}
	if cli.JSON.Get(t) {
		cli.PrintJSON(t, diffToJSON(game.Name, logs, result))
	} else {
		printDiff(t, logs, result)
	}
	if err := t.Stdout.Flush(); err != nil {
		return err
	}
	play.SayGame(t, game)
	sayDiff(t, logs, result)
	return cli.FailIf(result.Verdict != replay.Identical)
}
