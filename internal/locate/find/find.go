// Package find gives a job of package locate to the back end that can do it, and adds the code to its lines.
package find

import (
	"context"
	"slices"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/golang"
	"github.com/laige-go/laige/internal/locate/hooks"
	"github.com/laige-go/laige/internal/locate/watchpoint"
)

// Lines does a job. Whatever goes wrong is a note, because the verdict stands without lines.
func Lines(ctx context.Context, job locate.Job) proof.Chain {
	if job.Box != nil && len(job.Box.Result.Source.Lines) > 0 {
		return WithCode(job.Box.Result.Source, job.Sides[0])
	}
	if job.Box != nil && job.Box.Result.IsStepInferred {
		// The search must not rest on an inference, and the player's state is known only at the end of the tick.
		whole := *job.Report
		whole.Step = explain.StepWholeTick
		job.Report = &whole
	}
	found := Finish(search(ctx, job))
	hasValues := slices.ContainsFunc(found.Lines, func(l proof.Line) bool { return l.A+l.B != "" })
	if hasValues && job.Report.Cause == explain.Unstable {
		found.Note("the game does not repeat itself, so the values at these lines are of other runs than those of the fields")
	}
	return found
}

// Finish adds the code to the lines of a chain. One without lines proves nothing.
func Finish(result proof.Chain) proof.Chain {
	if len(result.Lines) == 0 || result.Proof == "" {
		result.Proof = proof.None
	}
	for i := range result.Lines {
		result.Lines[i].File = findMoved(result.Lines[i].File)
		readCode(&result.Lines[i])
	}
	return result
}

// search uses probes for a Go package, hooks for a program that it can build again, and a debugger for any other.
func search(ctx context.Context, job locate.Job) proof.Chain {
	if job.Sides[0].Builder != nil {
		return golang.Run(ctx, job)
	}
	var hooked proof.Chain
	if job.Sides[0].Toolchain != nil {
		// From a box, gdb could add only the lines that write the field here.
		if hooked = hooks.Run(ctx, job); len(hooked.Lines) > 0 || ctx.Err() != nil || (job.Box != nil && !boxcheck.IsWrite(job.Report.Step)) {
			return hooked
		}
	}
	watched := watchpoint.Job{Sides: []detcheck.Scenario{job.Sides[0].Scenario}, Report: job.Report, Timeout: job.Timeout, Status: job.Status}
	if job.Pair != nil {
		watched.Sides = append(watched.Sides, job.Sides[1].Scenario)
	}
	if job.Box != nil {
		watched.Box = job.Box.File
	}
	found := watchpoint.Run(ctx, watched)
	found.Notes = append(hooked.Notes, found.Notes...)
	if job.Sides[0].Toolchain != nil {
		// The command would name a build that is gone by then.
		found.Debug = nil
	}
	return found
}
