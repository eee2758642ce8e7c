package golang

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/probe"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
)

var errGone = errors.New("the sides agree once they have probes, which can change the timing of a race")

func (s *search) inPair() error {
	a, b := s.Sides[0], s.Sides[1]
	isUnstable := s.Report.Cause == explain.Unstable
	switch {
	case a.Builder != b.Builder && !isUnstable:
		return s.revertEdits()
	case a.Builder != b.Builder:
		// One version does not repeat itself, so the other plays no part.
		s.Sides[0] = b
		if s.widening(s.traceBoth) == nil {
			return nil
		}
		s.Sides, s.programs, s.table = [2]locate.Side{a, a}, [2]*program{}, nil
	case a.Build.Fuses() != b.Build.Fuses() && !isUnstable:
		if err := s.bisectFusion(); err != errNotFusion {
			return err
		}
	}
	return s.widening(s.traceBoth)
}

// traceBoth finds a window in which two runs with probes part, and explains it. That is the report's, unless chance has a part.
func (s *search) traceBoth() error {
	w := windowOf(s.Report.Tick, s.Report.Step)
	isUnstable := s.Report.Cause == explain.Unstable
	attempts := 3
	if isUnstable {
		s.seeds, attempts = [2]uint64{1, 2}, max(32, 4*min(s.Pair.Options.Repeat, 1<<20))
	}
	var firstFailure error
	for attempt, traces := 0, 0; attempt < attempts && traces < 6 && s.ctx.Err() == nil; attempt++ {
		if w != (window{}) {
			err := s.traceAt(w, isUnstable)
			if err != errGone {
				s.noteOtherWindow(w)
				return err
			}
			traces++
		}
		if isUnstable && attempt > 0 {
			s.seeds = [2]uint64{s.seeds[0] + 2, s.seeds[1] + 2}
		}
		var err error
		if w, err = s.catch(); err != nil && err != errGone {
			return err
		}
		firstFailure = cmp.Or(firstFailure, err)
	}
	if s.watchOutsideWrites(s.Report.Tick) == nil {
		return nil
	}
	return cmp.Or(firstFailure, errors.New("each run with probes diverged in another step"))
}

func (s *search) noteOtherWindow(w window) {
	if w != windowOf(s.Report.Tick, s.Report.Step) && len(s.Lines) > 0 {
		s.Note("the lines are those of another run, which diverged in tick %d", w.tick)
	}
}

// traceAt returns errGone if the sides do not part in a window.
func (s *search) traceAt(w window, isUnstable bool) error {
	if w.step == explain.StepBetweenTicks {
		return s.watchOutsideWrites(w.tick + 1)
	}
	if isUnstable && w.step != probe.Startup {
		if err := s.traceChance(w); err != errGone {
			return err
		}
	}
	runners, err := s.open(w, probe.Order{}, 0, 1)
	if err != nil {
		return err
	}
	a, b := runners[0], runners[1]
	if s.keptSum(a.tick.State) != s.keptSum(b.tick.State) && w.step != probe.Startup {
		return errGone
	}
	if found, err := s.blame(a.tick, b.tick); err != nil || found.Count == 0 || windowOf(found.Tick, found.Step) != w {
		return cmp.Or(err, errGone)
	}
	if !a.first.HasRun || !b.first.HasRun {
		return errors.New("the sides were given different input, so no line of the rules is at fault")
	}
	return s.explain(newTrial(a, b))
}

// traceChance is explainChance for a new process of side a.
func (s *search) traceChance(w window) error {
	runners, err := s.open(w, probe.Order{}, 0)
	if err != nil {
		return err
	}
	return s.explainChance(runners[0])
}

// explainChance runs a window again and again in one process, until it comes out otherwise. It returns errGone if it never does.
func (s *search) explainChance(r *runner) error {
	const mostRuns, mostEvents = 200, 20 << 20
	r.order.Seed = 0
	var first probe.Report
	for run := 0; run < mostRuns && run*len(first.Events) < mostEvents; run++ {
		s.Status(fmt.Sprintf("running tick %d again (%d)", r.order.Tick, run+1))
		// The first run may have done what only a first does, such as filling a cache.
		if result, err := r.Rerun(nil, true); err != nil || result.IsBroken {
			return cmp.Or(err, errGone)
		}
		if run == 0 {
			first = r.latest
		}
		if r.latest.Outcome != first.Outcome {
			return s.explain(&trial{runners: [2]*runner{r, r}, bases: [2]probe.Report{first, r.latest}})
		}
	}
	return errGone
}

// catch runs the sides beside each other, and returns the window in which they part.
func (s *search) catch() (window, error) {
	s.closeRunners()
	if err := s.prepare(2); err != nil {
		return window{}, err
	}
	s.Status("running both sides until they part")
	earlier := min(s.Report.Tick, s.Pair.Result.Tick) - s.Pair.Result.Start
	sides, _, err := protocol.Catch(earlier, func(uint64) (sides protocol.Pair, err error) {
		for side := 0; side < len(sides) && err == nil; side++ {
			r := s.newRunner(side, probe.Order{})
			if err = s.programs[side].build(); err == nil {
				err = r.send(r.order)
			}
			if err == nil {
				command := r.probedCommand()
				command.Filter = s.filter()
				sides[side], err = command.Start(s.ctx, side)
			}
		}
		return sides, err
	})
	var ticks [2]journal.Transition
	for side := 0; side < len(sides) && err == nil; side++ {
		ticks[side], _, err = sides[side].Dump()
	}
	sides.Close()
	switch {
	case errors.Is(err, io.EOF):
		return window{}, errGone
	case err != nil:
		return window{}, fmt.Errorf("a run with probes broke: %w", err)
	}
	found, err := s.blame(ticks[0], ticks[1])
	return windowOf(found.Tick, found.Step), err
}

// filter returns the fields that the check has compared.
func (s *search) filter() fields.Filter {
	if s.Pair == nil {
		return fields.Filter{}
	}
	return fields.Filter{Only: s.Pair.Options.Only, Ignore: s.Pair.Options.Ignore}
}

// keptSum is a checksum of those fields.
func (s *search) keptSum(state *canon.State) uint64 {
	switch {
	case state == nil:
		return 0
	case s.filter().IsZero():
		return state.Checksum()
	}
	return source.NewKeptSum(state.Schema, fields.NewMatcher(s.filter())).Of(state)
}

func (s *search) blame(a, b journal.Transition) (diff.Difference, error) {
	c := diff.Comparison{Input: s.filter().IsZero()}
	if !c.Input {
		c.Matcher = fields.NewMatcher(s.filter())
	}
	return c.Blame(a, b)
}
