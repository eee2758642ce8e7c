package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/text"
	"github.com/laige-go/laige/internal/tool/matrix"
)

// matrix is laige-detcheck --matrix.
func (t *tool) matrix(ctx context.Context, f *detcheckFlags, args []string) error {
	targets := matrix.Targets
	if f.targets != "" {
		targets = strings.Split(strings.ReplaceAll(f.targets, " ", ""), ",")
	}
	for _, target := range targets {
		if !slices.Contains(matrix.Targets, target) {
			return t.usageError("unknown target '%s'; choose from %s", target, strings.Join(matrix.Targets, ","))
		}
	}
	m, err := matrix.New(ctx, f.matrix, args)
	if err != nil {
		return at("matrix", err)
	}
	defer m.Close()

	report, code := matrixJSON{Mode: "matrix", Package: f.matrix}, exitOK
	for _, target := range targets {
		t.stderr.status("checking " + target)
		result, err := m.Check(ctx, target, f.Options)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		line, verdict := outcome(result), verdictToJSON([2]string{"native", target}, result)
		if err != nil {
			line, verdict = "result=SKIPPED reason="+text.Word(err.Error()), verdictJSON{Result: "SKIPPED", Reason: err.Error()}
			report.Skipped++
			// A target that nobody asked for may be out of reach, but no scenario may break.
			if _, missing := errors.AsType[*matrix.SkipError](err); !missing || f.targets != "" {
				t.say("matrix: target %s: %v", target, err)
				code = exitTrouble
			}
		} else if result.Diverged {
			code = max(code, exitFailure)
		}
		report.Targets = append(report.Targets, targetJSON{target, verdict})
		if !f.json {
			t.print("matrix target=%s %s\n", target, line)
			if result.Explanation != nil {
				t.print("%v", result.Explanation)
			}
		}
		t.advise(result.Explanation)
	}
	if report.Skipped > 0 {
		t.say("%d of %d targets were skipped, and so not checked", report.Skipped, len(targets))
	}
	if f.json {
		report.Result = [...]string{exitOK: "OK", exitFailure: "DIVERGED", exitTrouble: "INCOMPLETE"}[code]
		printJSON(t, report)
	}
	return code
}
