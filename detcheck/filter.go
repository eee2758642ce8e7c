package detcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
)

func (o Options) filter() fields.Filter { return fields.Filter{Only: o.Only, Ignore: o.Ignore} }

// comparison says how to compare two dumps. A filter is about fields, so input does not count under one.
func (o Options) comparison() diff.Comparison {
	c := diff.Comparison{Options: diff.Options{Limit: diff.Limit(o.Entries)}, Input: o.filter().IsZero(), Steps: true}
	if !c.Input {
		c.Matcher = fields.NewMatcher(o.filter())
	}
	return c
}

var errNoFilter = errors.New("it speaks only version 1 of the step protocol")

// recordKept runs a side to its end, and makes the hashes from the kept fields of its states.
func (p *pair) recordKept(ctx context.Context, side int, into *recording) error {
	r, err := p.startForFields(ctx, side, 3)
	if err != nil {
		return err
	}
	defer r.Close()
	if r.Version == 1 {
		return errNoFilter
	}
	if _, err := r.NextHash(); err != nil {
		return err
	}
	states, err := r.Stream()
	if err != nil {
		return err
	}
	into.start = states.State().Tick
	matcher := fields.NewMatcher(p.opts.filter())
	sum := source.NewKeptSum(states.State().Schema, matcher)
	for err == nil {
		if err := into.hashes.Append(sum.Of(states.State())); err != nil {
			return err
		}
		if side == 0 && into.hashes.Len() == 1 {
			if err := p.refuseImpossible(ctx, matcher, states.State()); err != nil {
				return err
			}
		}
		_, err = states.Next()
	}
	if err != io.EOF {
		return err
	}
	into.misses = matcher.Misses(states.State().Fields())
	return nil
}

// A patternError refuses a pattern before the sides have run. No side is to blame for it.
type patternError struct{ error }

// refuseImpossible looks for a pattern that can match no field of either side, given side A's first state.
func (p *pair) refuseImpossible(ctx context.Context, m *fields.Matcher, first *canon.State) error {
	// Only a doubtful pattern needs another process. If one fails, the pattern is judged after the run.
	ask := func(side int, question func(protocol.Player)) {
		_ = p.program(side).Run(ctx, func(e protocol.Player) error {
			question(e)
			return nil
		})
	}
	misses := first.Impossible(m, func() (members []string) {
		ask(0, func(e protocol.Player) { members = e.Members() })
		return members
	})
	var missesOfB []fields.Miss
	if len(misses) > 0 {
		ask(1, func(e protocol.Player) {
			missesOfB = e.View().Impossible(fields.NewMatcher(p.opts.filter()), e.Members)
		})
	}
	if err := fields.RefuseMisses(missedByBoth(misses, missesOfB)); err != nil {
		return patternError{err}
	}
	return nil
}

func unexpected(err error) error {
	if err == io.EOF {
		return errors.New("it stopped before the end of its run")
	}
	return err
}

func (p *pair) startForFields(ctx context.Context, side, version int) (*protocol.Process, error) {
	r, err := p.program(side).StartStepped(ctx, side, version)
	if errors.Is(err, protocol.ErrUnsupported) {
		err = fmt.Errorf("%w, so its fields are unknown and cannot be filtered", err)
	}
	return r, err
}

// missedByBoth leaves out the patterns that match on one side, as the pattern for a new field does.
func missedByBoth(a, b []fields.Miss) []fields.Miss {
	return slices.DeleteFunc(slices.Clone(a), func(miss fields.Miss) bool {
		return !slices.ContainsFunc(b, func(other fields.Miss) bool { return other.Pattern == miss.Pattern })
	})
}

// checkByDumps is a filtered check for sides that cannot filter. A dump ends a
// run, so each tick whose hashes differ takes a run of its own.
func (p *pair) checkByDumps(ctx context.Context, runs int) (Result, error) {
	matcher := fields.NewMatcher(p.opts.filter())
	plain := &pair{sides: p.sides, limits: p.limits, opts: p.opts}
	plain.opts.Only, plain.opts.Ignore = nil, nil
	defer plain.plain[0].close()
	defer plain.plain[1].close()
	if err := plain.recordBoth(ctx); err != nil {
		return Result{}, err
	}
	plain.opts.Stderr = nil
	a, b := &plain.plain[0].hashes, &plain.plain[1].hashes
	result := Result{Runs: runs, Tick: min(a.Len(), b.Len()), A: Side{Ticks: a.Len()}, B: Side{Ticks: b.Len()}}
	var states [2][]fields.Field
	for tick := range result.Tick {
		hashA, errA := a.At(tick)
		hashB, errB := b.At(tick)
		// The first and the last state show whether the patterns match anything.
		if errA == nil && errB == nil && hashA == hashB && tick > 0 && tick < result.Tick-1 {
			continue
		}
		err := plain.both(ctx, func(ctx context.Context, side int) (err error) {
			states[side], err = plain.stateAt(ctx, side, tick)
			return err
		})
		if err := cmp.Or(ctx.Err(), errA, errB, err); err != nil {
			return Result{}, err
		}
		kept := func(side int) fields.List { return fields.Where(slices.Values(states[side]), matcher.Keeps) }
		finding, err := diff.Lists(kept(0), kept(1), diff.Limit(p.opts.Entries))
		if err != nil {
			return Result{}, err
		}
		if finding.Count > 0 {
			result.Diverged, result.Tick, result.A.Hash, result.B.Hash = true, tick, hashA, hashB
			if p.opts.Explain {
				result.Explanation = new(advice.Report(diff.Difference{Finding: finding, Tick: tick, Step: explain.StepWholeTick}, advice.Situation{Cause: explain.SidesDiffer, Foreign: true}))
				result.Explanation.Advice = "These fields differ at the end of the tick. Without a filter, the report names the first step after which any does."
			}
			return result, nil
		}
	}
	if a.Len() != b.Len() {
		result.Diverged = true
		return result, nil
	}
	result.Tick = 0
	return result, fields.RefuseMisses(matcher.Misses(slices.Values(states[0])))
}

// stateAt runs a side to a tick, and returns the last section of its dump.
func (p *pair) stateAt(ctx context.Context, side int, tick uint64) (state []fields.Field, err error) {
	r, err := p.startForFields(ctx, side, 1)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for now := range tick + 1 {
		if now > 0 {
			if err := r.GoTo(now); err != nil {
				return nil, err
			}
		}
		hash, err := r.NextHash()
		if err != nil {
			return nil, unexpected(err)
		}
		if first, _ := p.plain[side].hashes.At(now); hash != first {
			return nil, fmt.Errorf("it does not repeat itself at tick %d, so its fields cannot be gathered from several runs; check it without a filter first", now)
		}
	}
	dump, err := r.DumpText()
	if err != nil {
		return nil, err
	}
	for section := range dump.Sections {
		state = slices.AppendSeq(state[:0], section.Fields)
	}
	return state, dump.Err
}
