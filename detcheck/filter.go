package detcheck

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/compare/advice"
	"github.com/laige-go/laige/internal/compare/blame"
	"github.com/laige-go/laige/internal/compare/differ"
	"github.com/laige-go/laige/internal/compare/step"
	"github.com/laige-go/laige/internal/history/watch"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/pattern"
)

func (o Options) filter() pattern.Filter { return pattern.Filter{Only: o.Only, Ignore: o.Ignore} }

// comparison says how to compare two dumps. A filter is about fields, so input does not count under one.
func (o Options) comparison() blame.Comparison {
	c := blame.Comparison{Options: differ.Options{Limit: differ.Limit(o.Entries)}, Input: o.filter().IsZero(), Steps: true}
	if !c.Input {
		c.Matcher = pattern.NewMatcher(o.filter())
	}
	return c
}

var (
	errNoFilter = errors.New("it speaks only version 1 of the step protocol")
	errNoFields = errors.New("it does not speak the step protocol, so its fields are unknown and cannot be filtered")
)

// recordKept runs a Go game to its end, with the hashes of the kept fields for its own.
func (p *pair) recordKept(ctx context.Context, side int, into *recording) error {
	r, greeting, err := p.greet(ctx, side, 2)
	if err != nil {
		return err
	}
	defer r.Close()
	if greeting != step.Greeting2 {
		return p.recordKeptHere(ctx, side, into)
	}
	if err := r.Send(step.Run); err != nil {
		return err
	}
	for tick := uint64(0); ; tick++ {
		line, err := r.lines.Next()
		if err != nil {
			return unexpected(err)
		}
		if misses, ok := bytes.CutPrefix(line, []byte(step.End)); ok {
			return json.Unmarshal(misses, &into.misses)
		}
		hash, err := r.count(r.hashes.Take(line, nil))
		if err == nil {
			err = into.hashes.Append(hash)
		}
		if err != nil {
			return err
		}
		if side == 0 && p.opts.Progress != nil {
			p.opts.Progress(tick)
		}
	}
}

// recordKeptHere is recordKept for a program that uses laige.h. That cannot filter, but it can send all its states.
func (p *pair) recordKeptHere(ctx context.Context, side int, into *recording) error {
	r, greeting, err := p.greet(ctx, side, 3)
	if err != nil {
		return err
	}
	defer r.Close()
	if greeting != step.Greeting3 {
		return errNoFilter
	}
	if _, err := r.next(); err != nil {
		return err
	}
	if err := r.Send(step.Stream); err != nil {
		return err
	}
	states, err := step.ReadStream(r.lines)
	if err != nil {
		return err
	}
	into.isFilteredHere = true
	matcher := pattern.NewMatcher(p.opts.filter())
	sum := watch.NewKeptSum(states.State().Schema, matcher)
	for err == nil {
		if err := into.hashes.Append(sum.Of(states.State())); err != nil {
			return err
		}
		_, err = states.Next()
		_, err = r.count(0, err)
	}
	if err != io.EOF {
		return err
	}
	into.misses = matcher.Misses(states.State().Fields())
	return nil
}

func unexpected(err error) error {
	if err == io.EOF {
		return errors.New("it stopped before the end of its run")
	}
	return err
}

// greet starts a side under the step protocol.
func (p *pair) greet(ctx context.Context, side, version int) (*run, string, error) {
	r, err := p.start(ctx, side, p.opts, request{stepVersion: version})
	if err != nil {
		return nil, "", err
	}
	line, err := r.lines.Next()
	greeting := string(line)
	if err == nil && greeting != step.Greeting1 && greeting != step.Greeting2 && greeting != step.Greeting3 {
		err = errNoFields
	}
	if err != nil {
		r.Close()
		return nil, "", unexpected(err)
	}
	return r, greeting, nil
}

// missedByBoth leaves out the patterns that match on one side, as that of a new field does.
func missedByBoth(a, b []pattern.Miss) []pattern.Miss {
	return slices.DeleteFunc(slices.Clone(a), func(miss pattern.Miss) bool {
		return !slices.ContainsFunc(b, func(other pattern.Miss) bool { return other.Pattern == miss.Pattern })
	})
}

// checkByDumps is a filtered check for sides that cannot filter. A dump ends a
// run, so each tick whose hashes differ takes a run of its own.
func (p *pair) checkByDumps(ctx context.Context, runs int) (Result, error) {
	matcher := pattern.NewMatcher(p.opts.filter())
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
		finding, err := differ.Lists(kept(0), kept(1), differ.Limit(p.opts.Entries))
		if err != nil {
			return Result{}, err
		}
		if finding.Count > 0 {
			result.Diverged, result.Tick, result.A.Hash, result.B.Hash = true, tick, hashA, hashB
			if p.opts.Explain {
				result.Explanation = new(advice.Report(blame.Difference{Finding: finding, Tick: tick, Step: explain.StepWholeTick}, advice.Situation{Cause: explain.SidesDiffer, Foreign: true}))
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
	return result, pattern.Refuse(matcher.Misses(slices.Values(states[0])))
}

// stateAt runs a side to a tick, and returns the last section of its dump.
func (p *pair) stateAt(ctx context.Context, side int, tick uint64) (state []fields.Field, err error) {
	r, _, err := p.greet(ctx, side, 1)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for now := range tick + 1 {
		command := step.Next
		if now == tick {
			command = step.Dump
		}
		hash, err := p.next(r, side)
		if err != nil {
			return nil, unexpected(err)
		}
		if first, _ := p.plain[side].hashes.At(now); hash != first {
			return nil, fmt.Errorf("it does not repeat itself at tick %d, so its fields cannot be gathered from several runs; check it without a filter first", now)
		}
		if err := r.Send(command); err != nil {
			return nil, err
		}
	}
	dump := step.DumpReader{Lines: r.lines}
	for section := range dump.Sections {
		state = slices.AppendSeq(state[:0], section.Fields)
	}
	return state, dump.Err
}
