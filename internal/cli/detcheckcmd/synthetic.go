package detcheckcmd

import (
	"fmt"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/cli"
)

var (
	syntheticFlag = cli.Text("scenario", "a name")
	ticksFlag     = cli.Number[uint64]("ticks", 1, detcheck.DefaultMaxTicks).Or(256)
	seedFlag      = cli.Seed.Or(0x1de7c0de)
)

func synthetic(t *cli.Tool) error {
	name, seed, ticks := syntheticFlag.Get(t), seedFlag.Get(t), ticksFlag.Get(t)
	perturbed := name == "synthetic-perturbed"
	if name != "synthetic" && !perturbed {
		return fmt.Errorf("unknown scenario '%s'; the built-in ones are synthetic and synthetic-perturbed, and a program goes in --run-a and --run-b", name)
	}
	label := fmt.Sprintf("%s[seed=0x%x ticks=%d build=%s]", name, seed, ticks, cli.BuildName())
	return report(t, names{scenario: name, sides: [2]string{label, label}}, detcheck.Synthetic(seed, ticks, perturbed, options(t)))
}
