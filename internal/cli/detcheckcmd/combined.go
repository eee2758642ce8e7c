package detcheckcmd

import (
	"github.com/laige-go/laige/internal/cli"
)

var combinedFlag = cli.Path("compare-combined")

var combinedMode = cli.Mode{
	Name:   "--compare-combined",
	Chosen: combinedFlag.Given,
	Check:  checkEntries,
	Flags:  reportFlags(combinedFlag, maxTicksFlag),
	Help:   "  --compare-combined=FILE         judge the saved stdout of a two-phase check\n",
	Run:    compareCombined,
}

func compareCombined(t *cli.Tool) error {
	result, err := judgeCombined(combinedFlag.Get(t))
	if err != nil {
		return err
	}
	return reportSaved(t, names{scenario: "combined", sides: [2]string{"run-a", "run-b"}}, result)
}
