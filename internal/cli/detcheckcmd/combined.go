package detcheckcmd

import (
	"github.com/laige-go/laige/internal/cli"
)

var combinedFlag = cli.Path("compare-combined")

func compareCombined(t *cli.Tool) error {
	result, err := judgeCombined(combinedFlag.Get(t))
	if err != nil {
		return err
	}
	return reportSaved(t, names{scenario: "combined", sides: [2]string{"run-a", "run-b"}}, result)
}
