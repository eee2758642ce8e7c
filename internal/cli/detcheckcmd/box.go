package detcheckcmd

import (
	"context"
	"fmt"
	"time"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/compare/boxcheck"
	"github.com/laige-go/laige/internal/compare/differ"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/tool/drive"
	"github.com/laige-go/laige/internal/tool/locate"
	"github.com/laige-go/laige/internal/tool/page"
)

var boxFlag = cli.Path("box")

var boxMode = cli.Mode{
	Name:     "--box",
	Chosen:   boxFlag.Given,
	Check:    needProgram,
	Flags:    drivenFlags(boxFlag, repeatFlag),
	Trailing: true,
	Help:     "  --box=FILE                      compare a black box with --package or --run-a\n",
	Run:      supervised(withProgram(checkBox)),
}

func checkBox(ctx context.Context, t *cli.Tool, side locate.Side, program drive.Program) error {
	box, err := boxfile.Open(boxFlag.Get(t), 0)
	if err != nil {
		return cli.InStage("box", err)
	}
	defer box.Close()
	result, err := replayOften(ctx, t, program.ForBox(box), box)
	if err != nil {
		return cli.InStage("box", err)
	}
	verdict := cli.BoxVerdict{SideA: "a replay here", Box: box, Result: result, AdvisesLater: locateFlag.Get(t)}
	if err := verdict.Print(t); err != nil {
		return err
	}
	sources := findLines(ctx, t, locate.Job{Sides: [2]locate.Side{side}, Report: verdict.Report, Box: &locate.BoxEvidence{File: box, Result: verdict.Result}})
	if cli.JSON.Get(t) {
		cli.PrintJSON(t, struct {
			cli.BoxJSON
			Source []sourceJSON `json:"source,omitempty"`
		}{verdict.JSON(), sources})
	}
	noTicks := "This page has only the answer. To move through the box's ticks, run: " + cli.ShellLine([]string{"laige-replay", "--log", box.Path, "--html", "ticks.html"})
	return concludeDriven(t, side, &page.Page{Game: box.Schema.Game, Sides: []string{verdict.SideA, box.Path}, Remarks: verdict.Remarks, Window: noTicks}, verdict.Report, sources)
}

// Without --repeat, a box is replayed so often, unless that takes longer than this.
const (
	usualReplays = 10
	replayTime   = 10 * time.Second
)

// replayOften compares a box with several replays, each in a new process. A fault that strikes at
// random can go the player's way in one replay, and in another it looks like the player's own.
func replayOften(ctx context.Context, t *cli.Tool, program drive.Program, box *boxfile.File) (boxcheck.Result, error) {
	replay := func() (result boxcheck.Result, err error) {
		err = program.Run(ctx, func(e *drive.Engine) (err error) {
			result, err = boxcheck.AgainstReplay(e, box, boxcheck.Options{Limit: differ.Limit(cli.Entries.Get(t)), Progress: t.Stderr.Progress("comparing"), Build: e.Build})
			return err
		})
		return result, err
	}
	start := time.Now()
	first, err := replay()
	// The box itself proves a write between ticks.
	if err != nil || first.Report != nil && boxcheck.IsWrite(first.Report.Step) {
		return first, err
	}
	// The game would only repeat what it has printed.
	program.Stderr = nil
	replays := 1
	for ; replays < repeatFlag.Or(usualReplays).Get(t) && (repeatFlag.Given(t) || time.Since(start) < replayTime); replays++ {
		next, err := replay()
		if err != nil {
			return first, err
		}
		if fmt.Sprint(next.Report) != fmt.Sprint(first.Report) {
			return asUnstable(first, next, box), nil
		}
	}
	if first.Report == nil {
		first.Remarks = append(first.Remarks, fmt.Sprintf("the box was replayed %s; --repeat sets how often", text.Plural(replays, "time")))
	}
	return first, nil
}

// asUnstable returns the earlier divergence of two replays that differ from each other.
func asUnstable(a, b boxcheck.Result, box *boxfile.File) boxcheck.Result {
	if a.Report == nil || b.Report != nil && b.Report.Tick < a.Report.Tick {
		a = b
	}
	a.Report.Cause = explain.Unstable
	a.Report.Advice = "Look for a loop over a map, ordering by address, an unseeded generator, uninitialised memory, the clock or a thread."
	a.Remarks = append(a.Remarks, "two replays here differ from each other, so the game does not repeat itself even on one machine",
		"to compare two runs of this match, make its log with: "+cli.ExtractCommand(box))
	return a
}
