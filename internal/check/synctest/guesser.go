package synctest

import (
	"bytes"
	"slices"

	"github.com/laige-go/laige/sim/prng"
)

// A guesser makes up wrong input from the run's own.
type guesser struct {
	last []byte

	// others holds different inputs from all over the run.
	others [][]byte
	rand   prng.Rand
}

// maxOthers bounds the inputs that a guesser keeps.
const maxOthers = 32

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
		if len(g.others) < maxOthers {
			g.others = append(g.others, slices.Clone(input))
		} else if i := g.rand.Uint64() % uint64(seen); i < maxOthers {
			g.others[i] = slices.Clone(input)
		}
	}
	return g, nil
}

func equalTo(input []byte) func([]byte) bool {
	return func(other []byte) bool { return bytes.Equal(input, other) }
}

// wrongGuesses tries the last input, no input and another tick's. It returns the ones that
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
