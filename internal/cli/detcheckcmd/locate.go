package detcheckcmd

import (
	"context"
	"debug/buildinfo"
	"slices"
	"strings"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/find"
)

var locateFlag = cli.Switch("locate")

// checkLocate refuses a Go program that is built already.
func checkLocate(t *cli.Tool, sides ...sideFlags) error {
	for _, side := range sides {
		if locateFlag.Get(t) && side.program.Given(t) && isGoProgram(side.scenario(t)) {
			return t.UsageError("--locate builds the game with probes, so it needs --package in place of --run-a")
		}
	}
	return nil
}

// findLines does a job if the lines are wanted, and prints them after the report's advice.
func findLines(ctx context.Context, t *cli.Tool, job locate.Job) proof.Chain {
	if !locateFlag.Get(t) || job.Report == nil {
		return proof.Chain{}
	}
	job.Timeout, job.Status = cli.Timeout.Get(t), t.Stderr.Status
	found := find.Lines(ctx, job)
	for i, l := range found.Lines {
		found.Lines[i].File = cli.NearPath(l.File, ".")
	}
	t.PrintLines(found)
	// One cause that is known is worth more than a list of those that are possible.
	if found.Cause != "" {
		job.Report.Advice = found.Cause
	}
	t.Advise(job.Report)
	t.SayMeanings(found)
	if found.Debug != nil {
		t.Say("to stop just after that write: %s", cli.ShellLine(found.Debug))
	}
	return found
}

// pairJob returns the job for two runs.
func pairJob(t *cli.Tool, sides [2]locate.Side, r detcheck.Result) locate.Job {
	return locate.Job{Sides: sides, Report: r.Explanation, Pair: &locate.PairEvidence{Options: options(t), Result: r}}
}

// sayNextCommand ends a report that stops short of a source line with the command that goes on.
func sayNextCommand(t *cli.Tool, report *explain.Report, isGo bool) {
	builds := packageFlag.Given(t) || sideA.pkg.Given(t) || matrixFlag.Given(t) || buildFlag.Given(t) || sideA.build.Given(t)
	withFlag := func(flag string) string { return cli.ShellLine(t.Self, []string{flag}, t.Argv[len(t.Self):]) }
	switch {
	case locateFlag.Get(t) || (report != nil && report.Unavailable != ""):
	case boxFlag.Given(t) && isGo:
		t.SayWhy([]string{boxFlag.Get(t)}, t.Trailing)
	case builds:
		t.Say("for the source line: %s", withFlag("--locate"))
	case report == nil:
		t.Say("for the step and the fields: %s", withFlag("--explain"))
	case isGo:
		t.Say("for the source line, in the folder of the game's main package: %s", cli.ShellLine(t.Self, []string{"--package=.", "--locate"}, withoutPrograms(t.Argv[len(t.Self):])))
	case !slices.Contains([]string{explain.StepStart, explain.StepLoad, explain.StepAfterRestore, explain.StepBetweenTicks}, report.Step):
		t.Say("for the source line, if the program uses laige.h: %s", withFlag("--locate"))
	}
}

// isGoProgram reports whether a scenario's file was built by Go.
func isGoProgram(s detcheck.Scenario) bool {
	_, err := buildinfo.ReadFile(proc.Locate(s.Path))
	return err == nil
}

// withoutPrograms returns some arguments, less --run-a and --run-b.
func withoutPrograms(args []string) (rest []string) {
	for i := 0; i < len(args); i++ {
		switch name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "="); {
		case args[i] == "--":
			return append(rest, args[i:]...)
		case name != "run-a" && name != "run-b":
			rest = append(rest, args[i])
		case !hasValue:
			i++
		}
	}
	return rest
}
