package detcheckcmd

import (
	"context"
	"slices"

	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/gobuild"
	"github.com/laige-go/laige/internal/locate"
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
	a, err := buildSide(ctx, t, name, sideA)
	if err != nil {
		return err
	}
	defer a.Builder.Close()
	b := locate.Side{Scenario: sideB.scenario(t), Builder: a.Builder}
	b.Scenario.Path = a.Scenario.Path
	return comparePair(ctx, t, names{scenario: name, sides: [2]string{name, name}}, [2]locate.Side{a, b})
}

// buildSide builds a package for one side. Close its builder.
func buildSide(ctx context.Context, t *cli.Tool, name string, flags sideFlags) (locate.Side, error) {
	t.Stderr.Status("building")
	builder, program, err := gobuild.Native(ctx, name)
	side := locate.Side{Scenario: flags.scenario(t), Builder: builder}
	side.Scenario.Path = program
	return side, cli.InStage("package", err)
}

var packageFlags = [2]*cli.Value[string]{cli.Text("package-a", "a Go package"), cli.Text("package-b", "a Go package")}

var versionsMode = cli.Mode{
	Name:     "--package-a and --package-b",
	Chosen:   func(t *cli.Tool) bool { return packageFlags[0].Given(t) || packageFlags[1].Given(t) },
	Check:    checkCensus,
	Flags:    scenarioFlags(packageFlags[0], packageFlags[1], locateFlag, censusFlag, sideA.argument, sideA.launcher, sideB.argument, sideB.launcher),
	Trailing: true,
	Help:     "  --package-a=DIR --package-b=DIR  build and compare two versions of a Go game\n",
	Run:      supervised(runVersions),
}

func runVersions(ctx context.Context, t *cli.Tool) error {
	paths := [2]string{packageFlags[0].Get(t), packageFlags[1].Get(t)}
	if slices.Contains(paths[:], "") {
		return t.UsageError("--package-a and --package-b come as a pair; for one version, give --package")
	}
	var sides [2]locate.Side
	for i, flags := range []sideFlags{sideA, sideB} {
		var err error
		if sides[i], err = buildSide(ctx, t, paths[i], flags); err != nil {
			return err
		}
		defer sides[i].Builder.Close()
	}
	return comparePair(ctx, t, names{scenario: paths[0] + " vs " + paths[1], sides: paths}, sides)
}
