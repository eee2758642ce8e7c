package fuzz

import (
	"errors"
	"slices"

	"github.com/laige-go/laige/internal/base/mutate"
	"github.com/laige-go/laige/sim"
	"github.com/laige-go/laige/sim/prng"
)

// A style is a way to make a run's input.
type style int

const (
	// botStyle leaves the input as the game's bot plays it.
	botStyle style = iota
	// mutatedStyle often damages, repeats or drops the bot's input.
	mutatedStyle
	// randomStyle plays random bytes, and holds each lot for a while.
	randomStyle

	styleCount
)

// A player supplies a job's input.
type player struct {
	job
	engine *sim.Engine
	rand   prng.Rand
	last   []byte
}

func newPlayer(e *sim.Engine, j job) *player {
	return &player{job: j, engine: e, rand: prng.New(j.StyleSeed)}
}

// next returns the input for a tick. An error means that the bot misbehaved.
func (p *player) next(tick uint64) ([]byte, error) {
	if p.Ticks == 0 {
		// This job plays back the inputs that it was given.
		return p.Inputs[tick-1], nil
	}
	before := p.engine.World().Checksum()
	input, err := p.engine.BotInput()
	if err != nil {
		return nil, err
	}
	if p.engine.World().Checksum() != before {
		return nil, errors.New("the bot changed the world, which a replay will not; change it only in systems")
	}
	roll := p.rand.Index(8)
	switch {
	case p.Style == botStyle:
		// The bot's input stands.
	case roll == 0:
		input = nil
	case roll <= 2:
		input = p.last
	case p.Style == mutatedStyle && roll <= 5:
		input = mutate.Bytes(&p.rand, input, nil)
	case p.Style == randomStyle && roll <= 5 && len(input) > 0:
		// Input of the bot's length is the likeliest to get past a size check.
		input = mutate.Random(&p.rand, len(input))
	case p.Style == randomStyle:
		// The length is from 1 to 32 bytes, and is usually short.
		input = mutate.Random(&p.rand, 1+p.rand.Index(1<<p.rand.Index(6)))
	}
	p.last = slices.Clone(input)
	return input, nil
}
