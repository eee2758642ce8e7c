package detcheckcmd

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/check/matrix"
	"github.com/laige-go/laige/internal/cli"
)

var (
	buildFlag     = cli.Text("build", "a command")
	ownTargetFlag = cli.NewValue("target", "NAME=FLAGS, with a new name of letters, digits and dashes", matrix.ParseTarget)
)

func runBuild(ctx context.Context, t *cli.Tool) error {
	var ownNames []string
	for _, own := range ownTargetFlag.All(t) {
		if slices.Contains(ownNames, own.Name) {
			return t.UsageError("the target %s is given twice", own.Name)
		}
		ownNames = append(ownNames, own.Name)
	}
	targets, err := chooseTargets(t, slices.Concat(matrix.CompilerTargets, ownNames))
	if err != nil {
		return err
	}
	for _, name := range ownNames {
		if !slices.Contains(targets, name) {
			targets = append(targets, name)
		}
	}
	pager, err := newPager(t)
	if err != nil {
		return err
	}
	defer pager.close()
	compilers, err := buildNative(ctx, t, buildFlag.Get(t))
	if err != nil {
		return err
	}
	defer compilers.Close()
	compilers.Prepare, compilers.Own = pager.prepare, ownTargetFlag.All(t)
	return checkTargets(ctx, t, pager, compilers, targets)
}

// buildsMatrix reports whether --build comes without a check of its own.
func buildsMatrix(t *cli.Tool) bool {
	others := []bool{boxFlag.Given(t), triageFlag.Given(t), auditFlag.Get(t), cli.SyncTest.Get(t), sideA.launcher.Given(t), sideB.launcher.Given(t), sideA.argument.Given(t), sideB.argument.Given(t)}
	return buildFlag.Given(t) && !slices.Contains(others, true)
}

func buildNative(ctx context.Context, t *cli.Tool, command string) (*matrix.Compilers, error) {
	t.Stderr.Status("building")
	compilers, err := matrix.NewCompilers(ctx, command, t.Trailing, cli.Timeout.Get(t))
	if failed, ok := errors.AsType[*matrix.BuildError](err); ok {
		sayBuildOutput(t, failed.Output)
	}
	if err != nil {
		return nil, cli.InStage("build", err)
	}
	return compilers, nil
}

func sayBuildOutput(t *cli.Tool, output string) {
	for line := range strings.Lines(output) {
		t.Detail("%s", strings.TrimRight(line, "\r\n"))
	}
}
