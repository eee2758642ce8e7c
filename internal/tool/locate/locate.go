// Package locate goes from a differing field to the source lines that caused it.
//
// It builds the program again with probes (build.go), and lets both sides diverge
// once more while they trace the guilty step. It lines the two traces up
// (trace.go), and links each difference to those that it came from (flow.go,
// memory.go). Then it finds the write of the field (writes.go), and ranks what
// leads to that (rank.go).
package locate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/tool/gobuild"
	"github.com/laige-go/laige/internal/tool/instrument"
	"github.com/laige-go/laige/internal/tool/probe"
)

// A Job is a divergence to locate.
type Job struct {
	Builder *gobuild.Builder
	Sides   [2]Side

	// Options are those that found it, and Report is its explanation.
	Options detcheck.Options
	Report  *explain.Report

	// Status is told what is being done.
	Status func(string)
}

// A Side is a scenario, and how its program was built.
type Side struct {
	Scenario detcheck.Scenario
	Build    gobuild.Settings
}

// A Result has the lines, if any were found, and what a person should know of them.
type Result struct {
	Lines []Line
	Notes []string
}

// A Line is a place in the source at which the sides differed.
type Line struct {
	Kind Kind
	File string
	Line int

	// A and B are what each side had there. One that is empty was not seen.
	A, B string

	// Operand is the field that a write wrote, or what was read, if that differed
	// before the step began.
	Operand string

	// Varies is set if the line asks for something that differs between runs, such as the time.
	Varies bool
}

// A Kind says how the sides differed at a line.
type Kind string

// The kinds.
const (
	Value  Kind = "value"
	Branch Kind = "branch"
	Write  Kind = "write"
)

// A search is one job under way.
type search struct {
	Job
	Result
	table *instrument.Table
}

func (s *search) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.Notes, note) {
		s.Notes = append(s.Notes, note)
	}
}

var errGone = errors.New("the sides agree once they have probes, which can stop the compiler from fusing and can change the timing of a race")

// Run does a job. Whatever goes wrong is a note, because the verdict stands without lines.
func Run(ctx context.Context, job Job) Result {
	s := &search{Job: job}
	err := s.run(ctx, false)
	if err == errGone && job.Sides[0].Build != job.Sides[1].Build {
		s.note("the sides agree if every function has probes, as they do when arithmetic is fused across inlined calls; so small functions have none")
		err = s.run(ctx, true)
	}
	if ctx.Err() != nil {
		err = errors.New("it was interrupted")
	}
	if err != nil {
		s.note("no source line: %v", err)
	}
	return s.Result
}

func (s *search) run(ctx context.Context, spareSmall bool) error {
	if s.Report.Unavailable != "" {
		return errors.New("no step is known to trace")
	}
	if err := gobuild.CheckVersion(ctx, s.Builder.WorkDir); err != nil {
		return err
	}
	s.table = new(instrument.Table)
	var programs [2]string
	for side := range programs {
		if side == 1 && s.Sides[1].Build == s.Sides[0].Build {
			programs[1] = programs[0]
			break
		}
		s.Status("building with probes")
		var err error
		programs[side], err = s.build(ctx, s.Sides[side].Build, spareSmall)
		if err != nil {
			return fmt.Errorf("cannot build with probes: %w", err)
		}
	}
	s.Status("tracing")
	traces, report, err := s.catch(ctx, programs)
	if err != nil {
		return err
	}
	if report.Tick != s.Report.Tick || report.Step != s.Report.Step || !slices.Equal(report.Fields, s.Report.Fields) {
		s.note("the lines are those of another run, which diverged in step %s of tick %d", report.Step, report.Tick)
	}
	if traces[0].cut || traces[1].cut {
		s.note("the trace of the step was cut at %d MiB, so later lines were not seen; split the system", probe.MaxBytes>>20)
	}
	s.Lines = blame(traces, report.Fields)
	if len(s.Lines) == 0 {
		return errors.New("no probe saw the sides differ, so look at what the step calls in cgo, assembly or the standard library")
	}
	return nil
}

// catch runs the programs until they diverge in a step that they trace.
func (s *search) catch(ctx context.Context, programs [2]string) (traces [2]*trace, report *explain.Report, err error) {
	// A flaky bug must be traced on every tick, because it may strike on any.
	step, from := tracedName(s.Report.Step), max(s.Report.Tick, 1)-1
	opts := detcheck.Options{
		MaxTicks: s.Options.MaxTicks, Timeout: s.Options.Timeout, Serial: s.Options.Serial, Explain: true, Entries: max(s.Options.Entries, 0),
		Only: s.Options.Only, Ignore: s.Options.Ignore,
	}
	if s.Report.Cause == explain.Unstable {
		from, opts.Repeat = 0, max(32, 4*min(s.Options.Repeat, 1<<20))
	}
	const attempts = 8
	for range attempts {
		var sides [2]detcheck.Scenario
		for side := range sides {
			sides[side] = s.tracing(side, programs[side], step, from)
		}
		result, err := detcheck.Run(ctx, sides[0], sides[1], opts)
		report = result.Explanation
		switch {
		case err != nil:
			return traces, nil, fmt.Errorf("a run with probes broke: %w", err)
		case !result.Diverged || report.Unavailable == explain.NotReproduced:
			return traces, nil, errGone
		case report.Unavailable != "":
			return traces, nil, fmt.Errorf("with probes: %s", report.Advice)
		case tracedName(report.Step) == step && (from == 0 || report.Tick > from):
			traces[0], err = s.readTrace(0)
			if err == nil {
				traces[1], err = s.readTrace(1)
			}
			return traces, report, err
		}
		step, from = tracedName(report.Step), 0
	}
	return traces, nil, errors.New("each run with probes diverged in another step")
}

// tracedName returns the engine's name for the game's code that runs in a step.
func tracedName(step string) string {
	if step == explain.StepStart || step == explain.StepBetweenTicks {
		return "bot"
	}
	return step
}

// tracing returns a side's scenario with another program, which traces a step.
func (s *search) tracing(side int, program, step string, from uint64) detcheck.Scenario {
	os.Remove(s.tracePath(side))
	scenario := s.Sides[side].Scenario
	scenario.Path = program
	if scenario.Env == nil {
		scenario.Env = os.Environ()
	}
	scenario.Env = append(slices.Clip(scenario.Env),
		probe.StepVariable+"="+step, probe.FromVariable+"="+strconv.FormatUint(from, 10), probe.FileVariable+"="+filepath.Join(s.Builder.Dir, "trace-"))
	return scenario
}

func (s *search) readTrace(side int) (*trace, error) {
	data, err := os.ReadFile(s.tracePath(side))
	if err != nil {
		return nil, fmt.Errorf("side %c left no trace; it needs laige.Main of this version, and any launcher must pass on its variables and share the temporary directory", 'a'+side)
	}
	return parseTrace(data, s.table.Sites)
}
