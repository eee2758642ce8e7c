package locate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/compare/blame"
	"github.com/laige-go/laige/internal/compare/differ"
	"github.com/laige-go/laige/internal/compare/drive"
	"github.com/laige-go/laige/internal/compare/step"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/pattern"
	"github.com/laige-go/laige/internal/tool/instrument"
)

// PairEvidence is two runs that differ.
type PairEvidence struct {
	// Options are those that gave the result.
	Options detcheck.Options
	Result  detcheck.Result
}

func (s *search) inPair(ctx context.Context) error {
	if err := s.buildBoth(ctx); err != nil {
		return err
	}
	s.Status("tracing")
	traces, found, err := s.catch(ctx)
	if err != nil {
		return err
	}
	fields := differ.Print(found.Fields())
	if s.blameGoroutine(traces, fields) {
		return nil
	}
	if found.Tick != s.Report.Tick || found.Step != s.Report.Step || len(s.Report.Fields) > 0 && !slices.Equal(fields, s.Report.Fields) {
		s.note("the lines are those of another run, which diverged in step %s of tick %d", found.Step, found.Tick)
	}
	r := s.blame(traces, fields)
	if r == nil {
		return errUnseen
	}
	s.Cause = r.cause()
	// Between two targets, the report's own advice says how they calculate.
	if a, b := s.Sides[0], s.Sides[1]; s.Cause == "" && a.Build == b.Build && slices.Equal(a.Scenario.Env, b.Scenario.Env) {
		s.Cause = "The sides part at the first line below."
	}
	if r.leadsIntoDependency() && !s.probesDependencies {
		s.setLines(r.last, r.lines)
		return errInDependency
	}
	first, later := s.followTrail(ctx, r, found.Tick, maxTrail)
	s.setLines(r.last, first, r.lines[:min(len(r.lines), maxLines-1-min(len(later), 1))], later)
	return nil
}

func (s *search) buildBoth(ctx context.Context) error {
	// Builds of one source share a table.
	tables := [2]*instrument.Table{new(instrument.Table), new(instrument.Table)}
	a, b := s.Sides[0], s.Sides[1]
	if a.Builder == b.Builder {
		tables[1] = tables[0]
	}
	for side, table := range tables {
		var err error
		if side == 1 && a.Builder == b.Builder && a.Build == b.Build {
			s.programs[1] = s.programs[0]
		} else if s.programs[side], err = s.build(ctx, s.Sides[side], table); err != nil {
			return err
		}
	}
	s.table, s.sites = tables[1], [2][]*instrument.Site{tables[0].Sites, tables[1].Sites}
	if a.Builder != b.Builder {
		s.sites[0], s.changed = lineUp(tables[0].Sites, tables[1].Sites)
	}
	return nil
}

// catch runs the programs until they diverge in a step that they trace.
func (s *search) catch(ctx context.Context) (traces [2]*trace, found blame.Difference, err error) {
	r := at(s.Report.Tick, s.Report.Step)
	line, attempts := s.Report.Tick-s.Pair.Result.Start, 1
	isFlaky := s.Report.Cause == explain.Unstable
	if isFlaky {
		line, attempts = min(line, s.Pair.Result.Tick-s.Pair.Result.Start), max(32, 4*min(s.Pair.Options.Repeat, 1<<20))
	}
	r.watched = s.goroutineSuspects(s.Report.Fields)
	skipTo := step.Before(line)
	for otherSteps := 0; otherSteps < 8; {
		r.watchFrom = skipTo
		// A flaky bug must be traced on every tick, because it may strike on any.
		if isFlaky {
			r.from, r.to = skipTo, math.MaxUint64
		}
		var dumps [2]journal.Transition
		dumps, err = s.runBoth(ctx, r, skipTo, math.MaxUint64)
		switch {
		case err == errSkippedTooFar:
			skipTo = step.Before(skipTo / 2)
			continue
		case err == errGone && attempts > 1:
			attempts--
			continue
		case err != nil:
			return traces, found, err
		}
		if found, err = s.comparison().Blame(dumps[0], dumps[1]); err != nil || found.Count == 0 {
			return traces, found, cmp.Or(err, errors.New("with probes, the hashes differ but no field does"))
		}
		wanted := at(found.Tick, found.Step)
		if traces, err = s.readBoth(); err != nil || wanted.step == r.step && r.from <= wanted.from && wanted.to <= r.to || hasGoroutineWrite(traces, found.Tick) {
			return traces, found, err
		}
		r.step, isFlaky = wanted.step, true
		otherSteps++
	}
	return traces, found, errors.New("each run with probes diverged in another step")
}

func (s *search) filter() pattern.Filter {
	return pattern.Filter{Only: s.Pair.Options.Only, Ignore: s.Pair.Options.Ignore}
}

// comparison is that of the check, but always lists some fields.
func (s *search) comparison() blame.Comparison {
	c := blame.Comparison{Options: differ.Options{Limit: differ.Limit(max(s.Pair.Options.Entries, 0))}, Input: s.filter().IsZero()}
	if !c.Input {
		c.Matcher = pattern.NewMatcher(s.filter())
	}
	return c
}

func (s *search) readBoth() (traces [2]*trace, err error) {
	if traces[0], err = s.readTrace(0); err == nil {
		traces[1], err = s.readTrace(1)
	}
	return traces, err
}

var errSkippedTooFar = errors.New("the sides differ where the skip ends")

// runBoth steps the sides from one line on, until they differ or come to another. It then has them save their traces.
func (s *search) runBoth(ctx context.Context, r request, skipTo, last uint64) (dumps [2]journal.Transition, err error) {
	var sides [2]*drive.Process
	for side := range sides {
		p := s.program(side, r)
		if !s.filter().IsZero() {
			patterns, _ := json.Marshal(s.filter()) // They are strings.
			p = p.With(step.Filter + "=" + string(patterns))
		}
		if sides[side], err = p.Start(ctx, side); err != nil {
			return dumps, fmt.Errorf("a run with probes broke: %w", err)
		}
		defer sides[side].Close()
	}
	for line := uint64(0); sides[0].Hash == sides[1].Hash && line < last; {
		command := step.Next
		if line++; line < skipTo {
			command, line = fmt.Sprint(step.Skip, " ", skipTo), skipTo
		}
		switch err := cmp.Or(sides[0].Send(command), sides[1].Send(command), sides[0].ReadHash(), sides[1].ReadHash()); {
		case err == io.EOF:
			return dumps, errGone
		case err != nil:
			return dumps, fmt.Errorf("a run with probes broke: %w", err)
		case command != step.Next && line < last && sides[0].Hash != sides[1].Hash:
			return dumps, errSkippedTooFar
		}
	}
	for side, p := range sides {
		if dumps[side], err = p.Dump(); err != nil {
			return dumps, err
		}
	}
	return dumps, nil
}
