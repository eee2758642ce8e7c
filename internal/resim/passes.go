package resim

import (
	"bytes"
	"slices"

	"github.com/laige-go/laige/internal/track"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

// playPlainly does nothing that the reference did not.
func (t *test) playPlainly(e *sim.Engine) error {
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
func (t *test) playInFreshWorlds(e *sim.Engine) error {
	var state sim.Snapshot
	for input, err := range t.frames {
		if err != nil {
			return err
		}
		if t.wantsFreshWorld() {
			e.Snapshot(&state)
			e, err = t.setUp()
			if err != nil {
				return err
			}
			if err := t.restore(e, &state); err != nil {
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
func (t *test) restore(e *sim.Engine, state *sim.Snapshot) error {
	t.journal.Follow(e.World())
	return t.restoreFollowed(e, state)
}

// mostLosses bounds the losses that a report names.
const mostLosses = 4

// restoreFollowed restores the engine that the journal follows, and notes what that loses.
func (t *test) restoreFollowed(e *sim.Engine, state *sim.Snapshot) error {
	err := e.Restore(state)
	if t.tracker == nil {
		return err
	}
	for _, loss := range t.tracker.Losses() {
		others := slices.DeleteFunc(t.losses, func(other track.Loss) bool { return other.Kind == loss.Kind })
		t.losses = slices.Insert(others[:min(len(others), mostLosses-1)], 0, loss)
	}
	return err
}

// playWithRollbacks goes back after every tick, and runs the same input again.
func (t *test) playWithRollbacks(e *sim.Engine) error {
	// These rings hold the state before each of the latest ticks, and its input.
	states, inputs := make([]sim.Snapshot, t.Depth), make([][]byte, t.Depth)
	next := 0
	for input, err := range t.frames {
		if err != nil {
			return err
		}
		newest := next % t.Depth
		e.Snapshot(&states[newest])
		inputs[newest] = append(inputs[newest][:0], input...)
		next++
		if err := t.step(e, input); err != nil {
			return err
		}
		oldest := max(next-t.Depth, 0)
		if err := t.restoreFollowed(e, &states[oldest%t.Depth]); err != nil {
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
func (t *test) playWithGuesses(e *sim.Engine) error {
	g, err := t.newGuesser()
	if err != nil {
		return err
	}
	var confirmed sim.Snapshot
	for input, err := range t.frames {
		if err != nil {
			return err
		}
		guesses := g.wrongGuesses(t.played, input)
		if len(guesses) > 0 {
			e.Snapshot(&confirmed)
		}
		for i, guess := range guesses {
			// Now and then a guess runs as far ahead as a rollback can go back.
			ticks := 1
			if i == 0 && t.played%uint64(t.Depth) == 0 {
				ticks = t.Depth
			}
			t.speculate(e, guess, ticks)
			if err := t.restore(e, &confirmed); err != nil {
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
func (t *test) speculate(e *sim.Engine, guess []byte, ticks int) {
	t.journal.Stop()
	for range ticks {
		t.Progress(t.done)
		if e.Step(guess) != nil {
			return
		}
	}
}

// A guesser makes up wrong input from the run's own.
type guesser struct {
	last []byte

	// others holds different inputs from all over the run.
	others [][]byte
	rand   prng.Rand
}

// mostOthers bounds the inputs that a guesser keeps.
const mostOthers = 32

func (t *test) newGuesser() (*guesser, error) {
	g := &guesser{rand: prng.New(1)}
	seen := 0
	for input, err := range t.Inputs {
		if err != nil {
			return nil, err
		}
		if len(input) == 0 || slices.ContainsFunc(g.others, equalTo(input)) {
			continue
		}
		seen++
		// A later input replaces an earlier one so rarely that all have the same chance.
		if len(g.others) < mostOthers {
			g.others = append(g.others, slices.Clone(input))
		} else if i := g.rand.Uint64() % uint64(seen); i < mostOthers {
			g.others[i] = slices.Clone(input)
		}
	}
	return g, nil
}

func equalTo(input []byte) func([]byte) bool {
	return func(other []byte) bool { return bytes.Equal(input, other) }
}

// wrongGuesses returns those of the last input, no input and another tick's that
// are not the truth. They take turns at coming first, since a game may remember
// only the first.
func (g *guesser) wrongGuesses(frame uint64, truth []byte) [][]byte {
	candidates := [3][]byte{g.last, nil, nil}
	if len(g.others) > 0 {
		candidates[2] = g.others[g.rand.Index(len(g.others))]
	}
	g.last = slices.Clone(truth)
	var guesses [][]byte
	for i := range uint64(len(candidates)) {
		guess := candidates[(frame+i)%uint64(len(candidates))]
		if !bytes.Equal(guess, truth) && !slices.ContainsFunc(guesses, equalTo(guess)) {
			guesses = append(guesses, guess)
		}
	}
	return guesses
}
