package replaycmd

import (
	"encoding/hex"
	"fmt"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/replay"
)

var diffInputFlag = cli.Selector("diff-input")

// Comparing input needs no game, so it works on the logs of any.
var diffInputMode = cli.Mode{
	Name:     "--diff-input",
	Chosen:   diffInputFlag.Given,
	Flags:    []cli.Flag{diffInputFlag, play.MaxBytes, cli.JSON},
	Operands: cli.AnyOperands,
	Help:     "  --diff-input LOG_A LOG_B           find the first tick whose input differs\n",
	Run:      diffInput,
}

type inputDiffJSON struct {
	Mode   string `json:"mode"`
	Result string `json:"result"`
	Tick   uint64 `json:"first_diff_tick"`
}

func diffInput(t *cli.Tool) error {
	paths, err := twoLogPaths(t, "--diff-input")
	if err != nil {
		return err
	}
	logs, err := openTwoLogs(t, paths)
	if err != nil {
		return err
	}
	defer logs[0].Close()
	defer logs[1].Close()

	a, b := play.RunOf(logs[0]), play.RunOf(logs[1])
	first, last := max(a.First, b.First)+1, min(a.Last(), b.Last())
	if first > last {
		return cli.InStage("diff", fault.Invalid.Errorf("the logs have no tick in common: a has %d frames after tick %d, and b has %d after tick %d; "+
			"give two logs of one match", a.Frames, a.First, b.Frames, b.First))
	}
	found, err := diff.FirstInputDifference(
		diff.Recording{Start: a.First, Inputs: logs[0].Inputs()},
		diff.Recording{Start: b.First, Inputs: logs[1].Inputs()})
	if err != nil {
		return cli.InStage("diff", err)
	}

	report := inputDiffJSON{Mode: "input_diff", Result: "divergent"}
	var finding string
	switch {
	case found != nil:
		report.Tick = found.Tick
		finding = describeInputs(found)
	case a.Last() != b.Last():
		report.Tick = last + 1
		finding = fmt.Sprintf("the inputs agree from tick %d until one log ends: a at tick %d, and b at tick %d", first, a.Last(), b.Last())
	default:
		report.Result = "identical"
		finding = fmt.Sprintf("the inputs agree from tick %d to tick %d", first, last)
	}
	if cli.JSON.Get(t) {
		cli.PrintJSON(t, report)
	} else {
		t.Printf("input_diff result=%s first_diff_tick=%d\n", report.Result, report.Tick)
	}
	if err := t.Stdout.Flush(); err != nil {
		return err
	}
	t.Say("%s", finding)
	sayHeaderDifferences(t, logs)
	return cli.FailIf(report.Tick != 0)
}

// describeInputs shows both inputs from the first byte that differs, because a tick may have a megabyte.
func describeInputs(d *diff.InputDifference) string {
	offset := 0
	for offset < min(len(d.A), len(d.B)) && d.A[offset] == d.B[offset] {
		offset++
	}
	show := func(input []byte) string {
		const mostBytes = 16
		rest := input[offset:]
		switch {
		case len(rest) == 0:
			return "nothing"
		case len(rest) > mostBytes:
			return hex.EncodeToString(rest[:mostBytes]) + "..."
		}
		return hex.EncodeToString(rest)
	}
	return fmt.Sprintf("at tick %d, from byte %d of the input on, a has %s and b has %s", d.Tick, offset, show(d.A), show(d.B))
}

// sayHeaderDifferences names what else can make two matches part, whatever their input.
func sayHeaderDifferences(t *cli.Tool, logs [2]*replay.Log) {
	rowsB := play.IdentityRows(logs[1].Identity())
	for i, row := range play.IdentityRows(logs[0].Identity()) {
		if row != rowsB[i] {
			t.Say("the logs differ in their %s: %s and %s", row.Name, row.Value, rowsB[i].Value)
		}
	}
}
