package detcheckcmd

import (
	"context"

	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/tool/gobuild"
	"github.com/laige-go/laige/internal/tool/locate"
)

var packageFlag = cli.Text("package", "a Go package")

var packageMode = cli.Mode{
	Name:     "--package",
	Chosen:   packageFlag.Given,
	Check:    checkCensus,
	Flags:    scenarioFlags(packageFlag, locateFlag, censusFlag, sideA.argument, sideA.launcher, sideB.argument, sideB.launcher),
	Trailing: true,
	Help:     "  --package=PACKAGE               build a Go package, and run it as both sides\n",
	Run:      supervised(runPackage),
}

func runPackage(ctx context.Context, t *cli.Tool) error {
	name := packageFlag.Get(t)
	t.Stderr.Status("building")
	builder, program, err := gobuild.Native(ctx, name)
	if err != nil {
		return cli.InStage("package", err)
	}
	defer builder.Close()
	a, b := sideA.scenario(t), sideB.scenario(t)
	a.Path, b.Path = program, program
	return comparePair(ctx, t, names{scenario: name, sides: [2]string{name, name}}, [2]locate.Side{{Scenario: a}, {Scenario: b}}, builder)
}
