package detcheckcmd

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/matrix"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/state/fields"
)

var (
	matrixFlag  = cli.Text("matrix", "a Go package")
	targetsFlag = cli.Text("targets", "a list of targets")
)

type matrixJSON struct {
	Mode    string        `json:"mode"`
	Package string        `json:"package,omitempty"`
	Build   string        `json:"build,omitempty"`
	Filter  fields.Filter `json:"filter,omitzero"`
	Result  string        `json:"result"`
	Skipped int           `json:"skipped"`
	Targets []targetJSON  `json:"targets"`
}

type targetJSON struct {
	Target string `json:"target"`
	verdictJSON
}

func runMatrix(ctx context.Context, t *cli.Tool) error {
	targets, err := chooseTargets(t, matrix.Targets)
	if err != nil {
		return err
	}
	pager, err := newPager(t)
	if err != nil {
		return err
	}
	defer pager.close()
	m, err := matrix.New(ctx, matrixFlag.Get(t), t.Trailing)
	if err != nil {
		return cli.InStage("matrix", err)
	}
	defer m.Close()
	m.Prepare = pager.prepare
	return checkTargets(ctx, t, pager, m, targets)
}

func checkTargets(ctx context.Context, t *cli.Tool, pager *pager, m matrix.Builds, targets []string) error {
	summary := matrixJSON{Mode: "matrix", Package: matrixFlag.Get(t), Build: buildFlag.Get(t), Filter: t.Filter()}
	paged := false
	worst := cli.ExitOK
	for _, target := range targets {
		verdict, result, code := checkTarget(ctx, t, m, target)
		// The page is of the first target that diverges, or else of the last.
		if verdict.Result != skipped && !paged && ctx.Err() == nil {
			paged = result.Diverged
			if err := pager.write(names{scenario: summary.Package + summary.Build, sides: [2]string{"native", target}}, result, verdict.found); err != nil {
				return err
			}
		}
		if ctx.Err() != nil && code != cli.ExitFailure {
			break
		}
		worst = max(worst, code)
		summary.Targets = append(summary.Targets, targetJSON{target, verdict})
		if verdict.Result == skipped {
			summary.Skipped++
		}
	}
	if ctx.Err() != nil {
		if worst != cli.ExitFailure {
			return ctx.Err()
		}
		t.Say("interrupted after %d of %d targets", len(summary.Targets), len(targets))
	}
	if summary.Skipped > 0 {
		t.Say("%d of %d targets were skipped, and so not checked", summary.Skipped, len(targets))
	}
	if worst == cli.ExitFailure {
		sayNextCommand(t, nil, matrixFlag.Given(t))
	}
	if cli.JSON.Get(t) {
		summary.Result = [...]string{cli.ExitOK: "OK", cli.ExitFailure: "DIVERGED", cli.ExitTrouble: "INCOMPLETE"}[worst]
		cli.PrintJSON(t, summary)
	}
	return worst
}

func chooseTargets(t *cli.Tool, all []string) ([]string, error) {
	if !targetsFlag.Given(t) {
		return all, nil
	}
	targets := strings.Split(strings.ReplaceAll(targetsFlag.Get(t), " ", ""), ",")
	for _, target := range targets {
		if !slices.Contains(all, target) {
			return nil, t.UsageError("unknown target '%s'; choose from %s", target, strings.Join(all, ","))
		}
	}
	return targets, nil
}

// skipped is the result of a target that was not checked.
const skipped = "SKIPPED"

// checkTarget compares one target with the native build, and prints its lines.
func checkTarget(ctx context.Context, t *cli.Tool, m matrix.Builds, target string) (verdictJSON, detcheck.Result, cli.ExitCode) {
	t.Stderr.Status("checking " + target)
	printed := false
	printLine := func(r detcheck.Result) {
		if !printed {
			printed = true
			t.Printf("matrix target=%s %s\n", target, outcome(r))
			printFilter(t)
		}
	}
	check, err := m.Check(ctx, target, optionsPrinting(t, printLine))
	if ctx.Err() != nil && !check.Diverged {
		return verdictJSON{}, check.Result, cli.ExitTrouble
	}
	if found, ok := errors.AsType[*matrix.Fault](err); ok {
		return reportFault(t, target, found), check.Result, cli.ExitFailure
	}
	code := cli.ExitFailure
	if parted := partedBefore(t, err); parted != nil {
		t.Say("matrix: target %s: %s", target, cli.Message(err))
		check.Result = *parted
		code = cli.ExitTrouble
	} else if err != nil {
		verdict, code := skipTarget(t, target, err)
		return verdict, check.Result, code
	}
	result := check.Result
	if !cli.JSON.Get(t) {
		printLine(result)
		printExplanation(t, result)
	}
	advise(t, result)
	verdict := verdictToJSON([2]string{"native", target}, result)
	if !result.Diverged {
		return verdict, result, cli.ExitOK
	}
	t.Stdout.Flush()
	if goMatrix, ok := m.(*matrix.Matrix); ok && explains(t) && check.MayBeFusion() {
		verdict.Fusion = proveFusion(ctx, t, goMatrix, target, check)
	}
	verdict.found = findLines(ctx, t, pairJob(t, check.Sides, result))
	verdict.LinesJSON = cli.LinesToJSON(verdict.found)
	return verdict, result, code
}

// proveFusion prints and returns whether fused arithmetic is why a target diverges.
func proveFusion(ctx context.Context, t *cli.Tool, m *matrix.Matrix, target string, check matrix.Check) string {
	t.Stderr.Status("building " + target + " without fusion")
	isCause, err := m.IsFusion(ctx, check, options(t))
	if err != nil {
		t.Say("cannot tell whether fusion is the cause: %v", err)
		return ""
	}
	result := "not_cause"
	if isCause {
		result = "cause"
	}
	if !cli.JSON.Get(t) {
		t.Printf("fusion target=%s result=%s\n", target, result)
		t.Stdout.Flush()
	}
	if isCause {
		t.Say("The sides agree once nothing is fused. Either round each product, as in float64(x*y) + z, or build every release with %s. "+
			"That flag is for debugging the compiler, and a later Go may drop it, so keep this check in CI.", gobuild.NoFusion)
	}
	return result
}

func reportFault(t *cli.Tool, target string, found *matrix.Fault) verdictJSON {
	verdict := verdictJSON{Result: "FAULT", Reason: found.Complaint}
	if !cli.JSON.Get(t) {
		t.Printf("matrix target=%s result=%s reason=%s\n", target, verdict.Result, text.Word(verdict.Reason))
		t.Stdout.Flush()
	}
	t.Say("No tick differed under the sanitizers, but another compiler or machine may give another result at that fault.")
	return verdict
}

func skipTarget(t *cli.Tool, target string, err error) (verdictJSON, cli.ExitCode) {
	verdict := verdictJSON{Result: skipped, Reason: cli.Message(err)}
	code := cli.ExitOK
	isAskedFor := targetsFlag.Given(t) || slices.ContainsFunc(ownTargetFlag.All(t), func(own matrix.Target) bool { return own.Name == target })
	// A target that nobody asked for may be out of reach, but no scenario may break.
	if skip, outOfReach := errors.AsType[*matrix.SkipError](err); !outOfReach || isAskedFor {
		if outOfReach {
			sayBuildOutput(t, skip.Output)
		}
		t.Say("matrix: target %s: %s", target, verdict.Reason)
		code = cli.ExitTrouble
	}
	if !cli.JSON.Get(t) {
		t.Printf("matrix target=%s result=%s reason=%s\n", target, skipped, text.Word(verdict.Reason))
		t.Stdout.Flush()
	}
	return verdict, code
}
