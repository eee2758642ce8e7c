package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/locate/instrument"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/internal/state/fields"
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
	fields := diff.Print(found.Fields())
	if s.blameGoroutine(traces, fields) {
		return nil
	}
	if found.Tick != s.Report.Tick || found.Step != s.Report.Step || (len(s.Report.Fields) > 0 && !slices.Equal(fields, s.Report.Fields)) {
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
func (s *search) catch(ctx context.Context) (traces [2]*trace, found diff.Difference, err error) {
	r := at(s.Report.Tick, s.Report.Step)
	line, attempts := s.Report.Tick-s.Pair.Result.Start, 1
	isFlaky := s.Report.Cause == explain.Unstable
	if isFlaky {
		line, attempts = min(line, s.Pair.Result.Tick-s.Pair.Result.Start), max(32, 4*min(s.Pair.Options.Repeat, 1<<20))
	}
	r.watched = s.goroutineSuspects(s.Report.Fields)
	for otherSteps := 0; otherSteps < 8; {
		var dumps [2]journal.Transition
		dumps, err = dumpBoth(protocol.Catch(line, func(skipTo uint64) (protocol.Pair, error) {
			r.watchFrom = skipTo
			// A flaky bug must be traced on every tick, because it may strike on any.
			if isFlaky {
				r.from, r.to = skipTo, math.MaxUint64
			}
			return s.startBoth(ctx, r)
		}))
		switch {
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
		if traces, err = s.readBoth(); err != nil || (wanted.step == r.step && r.from <= wanted.from && wanted.to <= r.to) || hasGoroutineWrite(traces, found.Tick) {
			return traces, found, err
		}
		r.step, isFlaky = wanted.step, true
		otherSteps++
	}
	return traces, found, errors.New("each run with probes diverged in another step")
}

func (s *search) filter() fields.Filter {
	return fields.Filter{Only: s.Pair.Options.Only, Ignore: s.Pair.Options.Ignore}
}

// comparison is that of the check, but always lists some fields.
func (s *search) comparison() diff.Comparison {
	c := diff.Comparison{Options: diff.Options{Limit: diff.Limit(max(s.Pair.Options.Entries, 0))}, Input: s.filter().IsZero()}
	if !c.Input {
		c.Matcher = fields.NewMatcher(s.filter())
	}
	return c
}

func (s *search) readBoth() (traces [2]*trace, err error) {
	if traces[0], err = s.readTrace(0); err == nil {
		traces[1], err = s.readTrace(1)
	}
	return traces, err
}

func (s *search) startBoth(ctx context.Context, r request) (sides protocol.Pair, err error) {
	for side := range sides {
		p := s.program(side, r)
		p.Filter = s.filter()
		if sides[side], err = p.Start(ctx, side); err != nil {
			break
		}
	}
	return sides, err
}

// runBoth steps the sides from one line on, until they differ or come to another. It then has them save their traces.
func (s *search) runBoth(ctx context.Context, r request, skipTo, last uint64) ([2]journal.Transition, error) {
	sides, err := s.startBoth(ctx, r)
	var line uint64
	if err == nil {
		line, err = sides.StepApart(skipTo, last)
	}
	return dumpBoth(sides, line, err)
}

// dumpBoth takes the results of [protocol.Catch], and closes the pair.
func dumpBoth(sides protocol.Pair, _ uint64, err error) (dumps [2]journal.Transition, _ error) {
	defer sides.Close()
	switch {
	case errors.Is(err, io.EOF):
		return dumps, errGone
	case err != nil:
		return dumps, fmt.Errorf("a run with probes broke: %w", err)
	}
	for side, p := range sides {
		if dumps[side], _, err = p.Dump(); err != nil {
			return dumps, err
		}
	}
	return dumps, nil
}
