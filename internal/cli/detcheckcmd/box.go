package detcheckcmd

import (
	"context"

	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/page"
	"github.com/laige-go/laige/internal/protocol"
)

var boxFlag = cli.Path("box")

func checkBox(ctx context.Context, t *cli.Tool, side locate.Side, program protocol.Program) error {
	box, err := boxfile.Open(boxFlag.Get(t), 0)
	if err != nil {
		return cli.InStage("box", err)
	}
	defer box.Close()
	opts := boxcheck.Options{Limit: diff.Limit(cli.Entries.Get(t)), Progress: t.Stderr.Progress("comparing"), Replays: repeatFlag.Or(0).Get(t)}
	result, err := boxcheck.Check(box, program.ForBox(box).Repeatedly(ctx), opts)
	if err != nil {
		return cli.InStage("box", err)
	}
	verdict := cli.BoxVerdict{SideA: "a replay here", Box: box, Result: result, AdvisesLater: locateFlag.Get(t)}
	if err := verdict.Print(t); err != nil {
		return err
	}
	if locateFlag.Get(t) {
		verdict.Source = findLines(ctx, t, locate.Job{Sides: [2]locate.Side{side}, Report: verdict.Report, Box: &locate.BoxEvidence{File: box, Result: result}})
	}
	if cli.JSON.Get(t) {
		cli.PrintJSON(t, verdict.JSON())
	}
	p := &page.Page{Game: box.Schema.Game, Sides: []string{verdict.SideA, box.Path}, Remarks: verdict.Remarks, Source: verdict.Source}
	return concludeDriven(t, side, p, verdict.Report, func() (page.Scene, error) {
		program.Stderr = nil
		return page.OfReplay(box, result, program.ForBox(box).Repeatedly(ctx))
	})
}
