package detcheckcmd

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/laige-go/laige/internal/check/triage"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/protocol"
)

var triageFlag = cli.Path("triage")

func triageFolder(ctx context.Context, t *cli.Tool, side locate.Side, program protocol.Program) error {
	shard := cli.Shard.Get(t)
	files, err := triage.List(triageFlag.Get(t), shard.Index, shard.Count)
	if err != nil {
		return cli.InStage("triage", err)
	}
	report := triage.NewReport(filepath.Base(side.Scenario.Path))
	report.Shards = []string{fmt.Sprintf("%d/%d", shard.Index, shard.Count)}
	judge := func(ctx context.Context, path string) (triage.Outcome, error) {
		return triage.Drive(ctx, &program, path), ctx.Err()
	}
	if err := report.AddAll(ctx, files, judge, t.Stderr.Progress("replaying")); err != nil {
		return cli.InStage("triage", err)
	}
	return t.ConcludeTriage(report)
}
