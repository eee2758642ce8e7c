package fuzz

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

// A shrinker searches for a smaller case that fails the same way.
type shrinker struct {
	*Fuzzer
	ctx context.Context
	// best is the smallest such case so far.
	best   Case
	budget int
	// err is the fuzzer's own error. Once it is set, no more attempts are made.
	err error
}

// confirmations is how many replays of a shrunk case must fail for it not to be flaky.
const confirmations = 8

// shrink completes a finding with a smaller case that fails the same way.
func (f *Fuzzer) shrink(ctx context.Context, finding *Finding) error {
	s := &shrinker{Fuzzer: f, ctx: ctx, best: finding.Found, budget: shrinkBudget}
	// A replay does not call the bot, so it cannot repeat the bot's failure.
	if s.best.Failure.Kind != Bot {
		finding.Repeats = s.try(s.best.Inputs)
	}
	if finding.Repeats {
		s.minimize()
	}
	finding.Shrunk = s.best
	// A hang is not confirmed, because each replay would cost a whole timeout.
	if finding.Repeats && s.best.Failure.Kind != Hang {
		finding.Flaky = s.isFlaky(finding.Shrunk.Inputs)
	}
	return s.err
}

// minimize repeats the passes until none of them shrinks the best case.
func (s *shrinker) minimize() {
	for {
		// Each pass keeps a good share of the budget for the ones after it.
		removed := s.inChunks(s.budget/3, removeTicks)
		cleared := s.inChunks(s.budget/2, clearInputs)
		simplified := s.simplifyInputs()
		if !removed && !cleared && !simplified {
			return
		}
	}
}

// isFlaky replays the inputs on a fresh budget, and reports whether any replay
// does not fail the same way.
func (s *shrinker) isFlaky(inputs [][]byte) bool {
	s.budget = confirmations
	for s.budget > 0 {
		if !s.try(inputs) {
			return s.err == nil
		}
	}
	return false
}

// try replays the inputs and reports whether they fail the same way. If they
// do, they become the best case.
func (s *shrinker) try(inputs [][]byte) bool {
	if s.budget <= 0 || s.err != nil {
		return false
	}
	j := job{Config: s.Config, Inputs: inputs, Sync: s.best.Failure.InSync}
	j.Config.Seed = s.best.Identity.Seed
	c, err := s.delegate(s.ctx, j)
	s.err = err
	s.budget--
	if c.Failure != nil && c.Failure.Kind == Hang {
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

// inChunks tries an edit on all the ticks, then on halves, then quarters, down
// to single ticks. It stops once it has spent its allowance of the budget.
func (s *shrinker) inChunks(allowance int, change edit) (shrank bool) {
	floor := s.budget - allowance
	for size := len(s.best.Inputs); size > 0; size /= 2 {
		// Go backwards, so that removing ticks does not shift the ones still to try.
		to := len(s.best.Inputs)
		for to > 0 && s.budget > floor {
			inputs, changed := change(s.best.Inputs, max(to-size, 0), to)
			if changed && s.try(inputs) {
				shrank = true
			}
			// A case ends where it fails, which may now be before this chunk.
			to = min(to-size, len(s.best.Inputs))
		}
	}
	return shrank
}

// simplifyInputs simplifies each input as far as it goes. Any success may also
// shorten the best case, so its length is read anew each time.
func (s *shrinker) simplifyInputs() (shrank bool) {
	for index := 0; index < len(s.best.Inputs); index++ {
		for index < len(s.best.Inputs) && s.simplify(index) {
			shrank = true
		}
	}
	return shrank
}

// simplify makes one input shorter or takes bits out of it, if it can.
func (s *shrinker) simplify(index int) bool {
	input := s.best.Inputs[index]
	tryWith := func(simpler []byte) bool {
		inputs := slices.Clone(s.best.Inputs)
		inputs[index] = simpler
		return s.try(inputs)
	}
	// Keep 1, 2, 4 and so on of the bytes, and at last all but one.
	for keep := 1; keep < len(input); keep = min(2*keep, max(len(input)-1, keep+1)) {
		if tryWith(input[:keep]) {
			return true
		}
	}
	for i := 0; i < len(input) && s.budget > 0; i++ {
		// Clear the whole byte, or failing that one bit.
		for _, bits := range []byte{0xff, 0x80, 0x40, 0x20, 0x10, 8, 4, 2, 1} {
			if input[i]&bits == 0 {
				continue
			}
			simpler := slices.Concat(input[:i], []byte{input[i] &^ bits}, input[i+1:])
			if tryWith(simpler) {
				return true
			}
		}
	}
	return false
}
