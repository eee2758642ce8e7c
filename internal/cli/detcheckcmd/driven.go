package detcheckcmd

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/check/synctest"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/page"
	"github.com/laige-go/laige/internal/protocol"
)

// This file has the modes that drive one program.

// programFlags returns the flags that give such a mode its program, after its own.
func programFlags(own ...cli.Flag) []cli.Flag {
	return append(own, packageFlag, buildFlag, sideA.program, sideA.argument, sideA.launcher, cli.Timeout)
}

// drivenFlags is programFlags for a mode that explains a desync.
func drivenFlags(own ...cli.Flag) []cli.Flag {
	return reportFlags(programFlags(append(own, locateFlag, htmlFlag)...)...)
}

func needProgram(t *cli.Tool) error {
	ways := slices.DeleteFunc([]bool{packageFlag.Given(t), buildFlag.Given(t), sideA.program.Given(t)}, func(isGiven bool) bool { return !isGiven })
	if len(ways) != 1 {
		return t.UsageError("give the game with one of --package, --build and --run-a")
	}
	return checkLocate(t, sideA)
}

// withProgram gives a check its program, which it builds if that is a package.
func withProgram(check func(context.Context, *cli.Tool, locate.Side, protocol.Program) error) func(context.Context, *cli.Tool) error {
	return func(ctx context.Context, t *cli.Tool) error {
		if err := t.ProtectOutput(htmlFlag, safefile.Page, sideA.program.Get(t), boxFlag.Get(t)); err != nil {
			return err
		}
		return withSides(ctx, t, []sideFlags{sideA}, func(sides [2]locate.Side) error {
			return check(ctx, t, sides[0], programOf(t, sides[0].Scenario))
		})
	}
}

func programOf(t *cli.Tool, s detcheck.Scenario) protocol.Program {
	return protocol.Program{Scenario: protocol.Scenario(s), Timeout: cli.Timeout.Get(t), Stderr: os.Stderr}
}

func syncTest(ctx context.Context, t *cli.Tool, side locate.Side, program protocol.Program) error {
	progress := t.Stderr.Progress("sync test")
	test := synctest.Driven{Bound: program.Limit(ctx, maxTicksFlag.Get(t)).Check, WantsSides: htmlFlag.Given(t), Options: synctest.Options{
		Depth: cli.Depth.Get(t), FreshEvery: cli.FreshEvery.Get(t), Limit: diff.Limit(cli.Entries.Get(t)), Logger: t.Logger,
		Progress: func(done uint64) { progress(done, 0) },
	}}
	var result synctest.Result
	err := program.Run(ctx, func(e protocol.Player) (err error) {
		result, err = test.Run(e)
		return err
	})
	if err != nil {
		return cli.InStage("sync_test", err)
	}
	verdict := cli.SyncVerdict{Game: result.Game, Ticks: result.Ticks, Depth: test.Depth, Report: result.Report}
	verdict.Print(t)
	if !locateFlag.Get(t) {
		t.Advise(result.Report)
	}
	t.Stdout.Flush()
	if result.Report == nil {
		sayIfIdle(ctx, t, side.Scenario)
	}
	test.WantsSides = false
	found := findLines(ctx, t, locate.Job{Sides: [2]locate.Side{side}, Report: result.Report, Sync: &test})
	if cli.JSON.Get(t) {
		cli.PrintJSON(t, struct {
			cli.SyncJSON
			cli.LinesJSON
		}{verdict.JSON(), cli.LinesToJSON(found)})
	}
	p := &page.Page{Game: result.Game, Sides: []string{"the first run", "a run with restores"}, Source: found}
	return concludeDriven(t, side, p, result.Report, func() (page.Scene, error) { return page.OfSyncTest(result) })
}

// concludeDriven writes the page if one is wanted, and returns the exit code.
func concludeDriven(t *cli.Tool, side locate.Side, p *page.Page, report *explain.Report, scene func() (page.Scene, error)) error {
	p.Headline, p.Fine = "The sides agree", report == nil
	if report != nil {
		p.Explain(report)
		sayNextCommand(t, report, isGoProgram(side.Scenario))
	}
	if !htmlFlag.Given(t) {
		return cli.FailIf(report != nil)
	}
	p.Game = cmp.Or(p.Game, filepath.Base(side.Scenario.Path))
	if report != nil {
		p.FilmOrSayWhy(scene())
	}
	return cmp.Or(cli.InStage("html", p.Save(htmlFlag.Get(t))), cli.FailIf(report != nil))
}

// sayIfIdle follows an OK of a Go game that nobody plays. The check itself sees only hashes, so this starts the game again.
func sayIfIdle(ctx context.Context, t *cli.Tool, s detcheck.Scenario) {
	const enoughTicks = 600
	if !isGoProgram(s) {
		return
	}
	// A program that cannot be driven gets no remark.
	protocol.Program{Scenario: protocol.Scenario(s), Timeout: cli.Timeout.Get(t)}.Run(ctx, func(e protocol.Player) error {
		played := 0
		for ; played < enoughTicks; played++ {
			input, err := e.Play()
			if err == io.EOF {
				break
			}
			if err != nil || len(input) > 0 {
				return err
			}
		}
		t.SayNoInput(uint64(played), "add -- --log LOG")
		return nil
	})
}
