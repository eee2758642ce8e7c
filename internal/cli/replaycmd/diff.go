package replaycmd

import (
	"slices"

	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/page"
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
	Run:      diffLogs,
}

// refuseLog uses the words of the C++ tool.
func refuseLog(t *cli.Tool) error {
	if play.Log.Given(t) || play.Expect.Given(t) {
		return t.UsageError("--diff is mutually exclusive with --log/--expect")
	}
	return nil
}

// twoLogPaths returns the operands of a mode that compares two logs.
func twoLogPaths(t *cli.Tool, mode string) ([2]string, error) {
	if len(t.Operands) != 2 || slices.Contains(t.Operands, "") {
		return [2]string{}, t.UsageError("%s needs two log paths", mode)
	}
	return [2]string(t.Operands), nil
}

// openTwoLogs leaves both logs open, or neither.
func openTwoLogs(t *cli.Tool, paths [2]string) ([2]*replay.Log, error) {
	a, err := replay.Open(paths[0], play.MaxBytes.Get(t))
	if err != nil {
		return [2]*replay.Log{}, cli.InStage("logA", err)
	}
	b, err := replay.Open(paths[1], play.MaxBytes.Get(t))
	if err != nil {
		a.Close()
		return [2]*replay.Log{}, cli.InStage("logB", err)
	}
	return [2]*replay.Log{a, b}, nil
}

func diffLogs(t *cli.Tool) error {
	paths, err := twoLogPaths(t, "--diff")
	if err != nil {
		return err
	}
	if err := checkPage(t, paths[0], paths[1], play.ConfigPath(t)); err != nil {
		return err
	}
	logs, err := openTwoLogs(t, paths)
	if err != nil {
		return err
	}
	defer logs[0].Close()
	defer logs[1].Close()
	game, err := play.GameForLogs(t, logs[:]...)
	if err != nil {
		return err
	}

	opts := replay.DiffOptions{Entries: cli.Entries.Get(t), Progress: t.Stderr.Progress("comparing")}
	a, b := matchOfLog(game, logs[0]), matchOfLog(game, logs[1])
	picture := &page.Diff{Logs: logs, Matches: [2]source.Match{a.Match, b.Match}, Limit: diff.Limit(opts.Entries)}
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
		if err := writePage(t, p, a, b); err != nil {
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
