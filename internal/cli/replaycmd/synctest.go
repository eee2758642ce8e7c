package replaycmd

import (
	"math"

	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/replay"
)

var (
	syncTestFlag = cli.Switch("sync-test")
	depthFlag    = cli.Number("depth", 1, replay.MaxDepth).Or(replay.DefaultDepth)
	freshFlag    = cli.Number[uint64]("fresh-every", 1, math.MaxUint32)
)

var syncTestMode = cli.Mode{
	Name:   "--sync-test",
	Chosen: syncTestFlag.Get,
	Check:  needLog,
	Flags:  logFlags(syncTestFlag, depthFlag, freshFlag, cli.Entries),
	Help: `  --log LOG --sync-test [--depth N]  find state that snapshots miss
      [--fresh-every N]              run Setup again only every N ticks
`,
	Run: syncTest,
}

type syncJSON struct {
	Mode          string           `json:"mode"`
	Game          string           `json:"game"`
	Result        string           `json:"result"`
	Ticks         uint64           `json:"ticks"`
	Depth         int              `json:"depth"`
	FirstDiffTick *uint64          `json:"first_diff_tick,omitempty"`
	Explain       *cli.ExplainJSON `json:"explain,omitempty"`
}

func syncTest(t *cli.Tool) error {
	game, log, err := play.OpenLog(t)
	if err != nil {
		return err
	}
	defer log.Close()
	opts := replay.SyncOptions{
		Depth: depthFlag.Get(t), FreshEvery: freshFlag.Get(t),
		Entries: cli.Entries.Get(t), Progress: t.Stderr.Progress("sync test"),
	}
	report, err := replay.SyncTest(game, log, opts)
	if err != nil {
		return play.Stopped(t, "sync_test", err)
	}
	play.SayGame(t, game)
	verdict := syncJSON{Mode: "sync_test", Game: game.Name, Result: "OK", Ticks: log.Frames() + 1, Depth: opts.Depth}
	if report != nil {
		verdict.Result = "DIVERGED"
		verdict.FirstDiffTick = &report.Tick
		verdict.Explain = cli.ExplainToJSON(report)
	}
	switch {
	case cli.JSON.Get(t):
		cli.PrintJSON(t, verdict)
	case report == nil:
		t.Printf("sync_test result=OK ticks=%d\n", verdict.Ticks)
	default:
		t.Printf("sync_test result=DIVERGED first_diff_tick=%d\n%v", report.Tick, report)
	}
	t.Advise(report)
	return cli.FailIf(report != nil)
}
