package synctest

import (
	"errors"
	"slices"

	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/state/fields"
)

// playPlainly does nothing that the reference did not.
func (t *test) playPlainly(e engine.Engine) error {
	for input, err := range t.frames {
		if err != nil {
			return err
		}
		if err := t.step(e, input); err != nil {
			return err
		}
	}
	return nil
}

// playInFreshWorlds moves to a new world again and again, as a late joiner does once.
func (t *test) playInFreshWorlds(e engine.Engine) error {
	var state engine.Snapshot
	for input, err := range t.frames {
		if err != nil {
			return err
		}
		if t.played%t.FreshEvery == 0 {
			state, err = e.Save(state)
			if err != nil {
				return err
			}
			e, err = t.setUp()
			if err != nil {
				return err
			}
			if err := t.restore(e, state); err != nil {
				return err
			}
		}
		if err := t.step(e, input); err != nil {
			return err
		}
	}
	return nil
}

// restore restores an engine that the journal may not have been following, so
// that the journal sees what the AfterRestore hook does.
func (t *test) restore(e engine.Engine, state engine.Snapshot) error {
	t.journal.Follow(e)
	return t.restoreFollowed(e, state)
}

// maxLosses bounds the losses that a report names.
const maxLosses = 4

// restoreFollowed restores the engine that the journal follows, and notes what that loses.
func (t *test) restoreFollowed(e engine.Engine, state engine.Snapshot) error {
	err := e.Load(state)
	for _, lost := range e.Losses() {
		others := slices.DeleteFunc(t.losses, func(other fields.Loss) bool { return other.Kind == lost.Kind })
		t.losses = slices.Insert(others[:min(len(others), maxLosses-1)], 0, lost)
	}
	if err != nil || (!t.usesOwnSaves && !t.hasOwnLoad) {
		return err
	}
	err = t.check(e)
	if d, ok := errors.AsType[*divergence](err); ok {
		d.atLoad = true
	}
	return err
}

// playWithRollbacks goes back after every tick, and runs the same input again.
func (t *test) playWithRollbacks(e engine.Engine) error {
	// These rings hold the state before each of the latest ticks, and its input.
	states, inputs := make([]engine.Snapshot, t.Depth), make([][]byte, t.Depth)
	next := 0
	for input, err := range t.frames {
		if err != nil {
			return err
		}
		newest := next % t.Depth
		states[newest], err = e.Save(states[newest])
		if err != nil {
			return err
		}
		inputs[newest] = append(inputs[newest][:0], input...)
		next++
		if err := t.step(e, input); err != nil {
			return err
		}
		oldest := max(next-t.Depth, 0)
		if err := t.restoreFollowed(e, states[oldest%t.Depth]); err != nil {
			return err
		}
		for again := oldest; again < next; again++ {
			if err := t.step(e, inputs[again%t.Depth]); err != nil {
				return err
			}
		}
	}
	return nil
}

// playWithGuesses runs each tick on wrong input first, as a rollback game does
// while it waits for a peer, and then goes back and runs the true input.
func (t *test) playWithGuesses(e engine.Engine) error {
	g, err := t.newGuesser()
	if err != nil {
		return err
	}
	var confirmed engine.Snapshot
	for input, err := range t.frames {
		if err != nil {
			return err
		}
		guesses := g.wrongGuesses(t.played, input)
		if len(guesses) > 0 {
			confirmed, err = e.Save(confirmed)
		}
		if err != nil {
			return err
		}
		for i, guess := range guesses {
			// Now and then a guess runs as far ahead as a rollback can go back.
			ticks := 1
			if i == 0 && t.played%uint64(t.Depth) == 0 {
				ticks = t.Depth
			}
			t.speculate(e, guess, ticks)
			if err := t.restore(e, confirmed); err != nil {
				return err
			}
		}
		if err := t.step(e, input); err != nil {
			return err
		}
	}
	return nil
}

// speculate runs ticks on a guess. They may fail, because the game never had to
// cope with that input in that state, and that is no divergence.
func (t *test) speculate(e engine.Engine, guess []byte, ticks int) {
	t.journal.Stop()
	for range ticks {
		t.Progress(t.done)
		if e.Step(guess) != nil {
			return
		}
	}
}
