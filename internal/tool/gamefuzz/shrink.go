package gamefuzz

import (
	"context"
	"slices"
)

// The budget counts attempts, not time, so that the result is the same on
// every machine. An attempt that hangs costs a whole timeout, so it counts more.
const (
	shrinkBudget = 6000
	hangCost     = 500
)

type shrinker struct {
	*Fuzzer
	ctx    context.Context
	best   Case
	budget int
	err    error
}

// confirmations is how many replays of a shrunk case must fail for it not to be flaky.
const confirmations = 8

// shrink completes a finding with a smaller case that fails the same way.
func (f *Fuzzer) shrink(ctx context.Context, finding *Finding) error {
	s := &shrinker{Fuzzer: f, ctx: ctx, best: finding.Found, budget: shrinkBudget}
	finding.Repeats = s.best.Failure.Kind != Bot && s.try(s.best.Inputs)
	for progress := finding.Repeats; progress; {
		// Each pass keeps a good share of the budget for the ones after it.
		progress = s.inChunks(s.budget/3, removeTicks)
		progress = s.inChunks(s.budget/2, clearInputs) || progress
		progress = s.simplifyInputs() || progress
	}
	finding.Shrunk = s.best
	if finding.Repeats && s.best.Failure.Kind != Hang {
		for s.budget = confirmations; s.budget > 0 && s.err == nil && !finding.Flaky; {
			finding.Flaky = !s.try(finding.Shrunk.Inputs) && s.err == nil
		}
	}
	return s.err
}

// try keeps the inputs if they fail the same way.
func (s *shrinker) try(inputs [][]byte) bool {
	if s.budget <= 0 || s.err != nil {
		return false
	}
	j := job{Config: s.Config, Inputs: inputs, Sync: s.best.Failure.InSync}
	j.Config.Seed = s.best.Identity.Seed
	var c Case
	c, s.err = s.run(s.ctx, j)
	if s.budget--; c.Failure != nil && c.Failure.Kind == Hang {
		s.budget -= hangCost
	}
	if !s.best.Failure.sameAs(c.Failure) {
		return false
	}
	s.best = c
	return true
}

// An edit changes some ticks of a copy of the inputs, or reports that there is
// nothing to change.
type edit func(inputs [][]byte, from, to int) ([][]byte, bool)

func removeTicks(inputs [][]byte, from, to int) ([][]byte, bool) {
	return slices.Concat(inputs[:from], inputs[to:]), true
}

func clearInputs(inputs [][]byte, from, to int) ([][]byte, bool) {
	cleared := slices.Clone(inputs)
	clear(cleared[from:to])
	return cleared, Case{Inputs: inputs[from:to]}.Busy() > 0
}

// inChunks tries an edit on halves, then quarters, down to single ticks.
func (s *shrinker) inChunks(allowance int, change edit) (progress bool) {
	floor := s.budget - allowance
	for size := len(s.best.Inputs); size > 0; size /= 2 {
		// Backwards, so that removing ticks does not shift the ones still to try.
		for to := len(s.best.Inputs); to > 0 && s.budget > floor; to = min(to-size, len(s.best.Inputs)) {
			if inputs, changed := change(s.best.Inputs, max(to-size, 0), to); changed && s.try(inputs) {
				progress = true
			}
		}
	}
	return progress
}

func (s *shrinker) simplifyInputs() (progress bool) {
	for tick := 0; tick < len(s.best.Inputs); tick++ {
		for tick < len(s.best.Inputs) && s.simplify(tick) {
			progress = true
		}
	}
	return progress
}

// simplify makes one input shorter or takes bits out of it, if it can.
func (s *shrinker) simplify(tick int) bool {
	input := s.best.Inputs[tick]
	with := func(simpler []byte) bool {
		inputs := slices.Clone(s.best.Inputs)
		inputs[tick] = simpler
		return s.try(inputs)
	}
	for keep := 1; keep < len(input); keep = min(2*keep, max(len(input)-1, keep+1)) {
		if with(input[:keep]) {
			return true
		}
	}
	for i := 0; i < len(input) && s.budget > 0; i++ {
		for _, bits := range []byte{0xff, 0x80, 0x40, 0x20, 0x10, 8, 4, 2, 1} {
			if input[i]&bits != 0 && with(slices.Concat(input[:i], []byte{input[i] &^ bits}, input[i+1:])) {
				return true
			}
		}
	}
	return false
}
