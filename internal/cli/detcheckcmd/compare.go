package detcheckcmd

import (
	"fmt"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/cli"
)

var compareFlag = cli.Selector("compare")

func compare(t *cli.Tool) error {
	if len(t.Operands) < 2 {
		return t.UsageError("--compare needs two files")
	}
	peers, a, b, err := cli.GroupPeers(t.Operands, func(a, b int) (bool, error) {
		result, err := detcheck.CompareFiles(t.Operands[a], t.Operands[b])
		return !result.Diverged, err
	})
	if err != nil {
		return err
	}
	paths := [2]string{t.Operands[a], t.Operands[b]}
	result, err := detcheck.CompareFiles(paths[0], paths[1])
	if err != nil {
		return err
	}
	n := versus(paths)
	n.peers = peers
	return reportSaved(t, n, result)
}

// reportSaved is report for streams that came from a file.
func reportSaved(t *cli.Tool, n names, result detcheck.Result) error {
	for i, side := range []detcheck.Side{result.A, result.B} {
		if maxTicksFlag.Given(t) && side.Ticks > maxTicksFlag.Get(t) {
			return fmt.Errorf("scenario run-%c: unbounded stream, over %d ticks; raise --max-ticks", 'a'+i, maxTicksFlag.Get(t))
		}
	}
	if explainFlag.Get(t) && result.Diverged {
		result.Explanation = &explain.Report{
			Unavailable: explain.Unsupported,
			Advice:      "Saved streams hold only hashes: run both programs with --run-a and --run-b, or hold each player's log against that player's hashes with replay --log LOG --expect HASHES.",
		}
	}
	return report(t, n, result)
}
