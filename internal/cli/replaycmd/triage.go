package replaycmd

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/check/triage"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
)

var (
	triageFlag  = cli.Selector("triage")
	timeoutFlag = cli.Timeout.Or(10 * time.Second)
)

var triageMode = cli.Mode{
	Name:     "--triage",
	Chosen:   triageFlag.Given,
	Flags:    []cli.Flag{triageFlag, cli.Shard, timeoutFlag, play.Scenario, cli.JSON},
	Operands: cli.AnyOperands,
	Help: `  --triage DIR [--shard I/N]         sort a folder of black boxes into groups;
      [--timeout D]                  give shards' JSON files for DIR to merge
`,
	Run: orServeReplay(runTriage),
}

func runTriage(t *cli.Tool) error {
	if triage.IsWorker() {
		return triage.Work(t.Stdout.File, func(box *boxfile.File) (boxcheck.Runner, error) {
			game, err := play.GameOf(t, box.Schema)
			if err != nil {
				return nil, err
			}
			e, err := newEngineFor(box, game)
			if err != nil {
				return nil, err
			}
			if differences := box.Schema.Differences(engine.Of(e).View().Schema, "the box", "this game"); len(differences) > 0 {
				return nil, errors.New(strings.Join(differences, "; "))
			}
			return replaysOf(t, box, e), nil
		})
	}
	if len(t.Operands) == 0 {
		return t.UsageError("--triage needs a folder of black boxes, or the JSON reports of its shards")
	}
	report := triage.NewReport(t.Games[0].Name)
	fill := mergeShards
	if info, err := os.Stat(t.Operands[0]); err == nil && info.IsDir() && len(t.Operands) == 1 {
		fill = replayFolder
	}
	if err := fill(t, report); err != nil {
		return cli.InStage("triage", err)
	}
	return t.ConcludeTriage(report)
}

func replayFolder(t *cli.Tool, report *triage.Report) error {
	program, err := os.Executable()
	if err != nil {
		return fault.IO.Wrap(err)
	}
	ctx, stop := cli.Interruptible()
	defer stop()
	killOrphans := proc.AdoptOrphans()
	defer killOrphans()
	err = triage.Job{
		Worker: append([]string{program}, t.Argv[1:]...), Dir: t.Operands[0], Shard: cli.Shard.Get(t).Index, Shards: cli.Shard.Get(t).Count,
		Timeout: timeoutFlag.Get(t), Progress: t.Stderr.Progress("replaying"),
	}.Run(ctx, report)
	if ctx.Err() != nil {
		return cli.ErrInterrupted
	}
	return err
}

func mergeShards(t *cli.Tool, report *triage.Report) error {
	for _, path := range t.Operands {
		data, err := os.ReadFile(path)
		if err != nil {
			return fault.IO.Wrap(err)
		}
		var shard triage.Report
		if err := json.NewDecoder(text.NewReader(bytes.NewReader(data))).Decode(&shard); err != nil {
			return fault.Malformed.Errorf("%s: %w; give one folder of black boxes, or reports of --triage --json", path, err)
		}
		if err := report.Merge(&shard); err != nil {
			return fault.Invalid.Errorf("%s: %w", path, err)
		}
	}
	return nil
}
