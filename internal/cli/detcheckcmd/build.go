package detcheckcmd

import (
	"context"
	"errors"
	"strings"

	"github.com/laige-go/laige/internal/check/matrix"
	"github.com/laige-go/laige/internal/cli"
)

var buildFlag = cli.Text("build", "a command")

func runBuild(ctx context.Context, t *cli.Tool) error {
	targets, err := chooseTargets(t, matrix.CompilerTargets)
	if err != nil {
		return err
	}
	pager, err := newPager(t)
	if err != nil {
		return err
	}
	defer pager.close()
	t.Stderr.Status("building")
	compilers, err := matrix.NewCompilers(ctx, buildFlag.Get(t), t.Trailing, cli.Timeout.Get(t))
	if failed, ok := errors.AsType[*matrix.BuildError](err); ok {
		sayBuildOutput(t, failed.Output)
	}
	if err != nil {
		return cli.InStage("build", err)
	}
	defer compilers.Close()
	compilers.Prepare = pager.prepare
	err = checkTargets(ctx, t, pager, compilers, targets)
	if compilers.Keeps {
		t.Say("the builds are kept for the debugger; delete %s when you are done", compilers.Dir)
	}
	return err
}

func sayBuildOutput(t *cli.Tool, output string) {
	for line := range strings.Lines(output) {
		t.Detail("%s", strings.TrimRight(line, "\r\n"))
	}
}
