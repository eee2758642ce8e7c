package replay

import (
	"errors"
	"io"

	"github.com/laige-go/laige/sim"
)

// A Player steps a game through a log, for a viewer or a test.
type Player struct {
	engine *sim.Engine
	reader *Reader
}

// NewPlayer sets up the game for the log, at tick 0.
func NewPlayer(game sim.Game, log *Log) (*Player, error) { return newPlayer(game, log, "the log") }

// newPlayer is [NewPlayer] with the name that an [*IdentityError] gives the log.
func newPlayer(game sim.Game, log *Log, name string) (*Player, error) {
	engine, err := log.engine(log.seeded(game), name)
	if err != nil {
		return nil, err
	}
	reader, err := log.reader()
	if err != nil {
		return nil, err
	}
	return &Player{engine: engine, reader: reader}, nil
}

// Engine returns the engine that the player steps.
func (p *Player) Engine() *sim.Engine { return p.engine }

// Step runs the next tick. After the last it returns io.EOF.
func (p *Player) Step() error {
	input, err := p.reader.Next()
	if err != nil {
		return err
	}
	return p.engine.Step(input)
}

// RunTo steps until the world is at a tick, or returns io.EOF if the log is
// shorter. [sim.World.Fields] then gives the state by name.
func (p *Player) RunTo(tick uint64) error {
	for p.engine.World().Tick() < tick {
		if err := p.Step(); err != nil {
			return err
		}
	}
	return nil
}

// A Progress function is called after each tick of a long job, with the work
// done and the work in all. Ticks that are run again do not add to the work done.
type Progress func(done, total uint64)

func (p Progress) report(done, total uint64) {
	if p != nil {
		p(done, total)
	}
}

// PlayOptions configure [Play]. All are optional.
type PlayOptions struct {
	// Hashes receives the hash stream.
	Hashes io.Writer

	// Baseline holds the hashes to expect.
	Baseline *Baseline

	Progress Progress
}

// Play replays a whole log. If the hashes differ from the baseline it still
// plays to the end, and returns a [*MismatchError]. If a tick fails it returns
// the [*sim.TickError], joined with any mismatch before it.
func Play(game sim.Game, log *Log, opts PlayOptions) error {
	p, err := NewPlayer(game, log)
	if err != nil {
		return err
	}
	hashes, err := WatchHashes(p.engine, opts.Hashes, opts.Baseline)
	if err != nil {
		return err
	}
	for {
		opts.Progress.report(p.engine.World().Tick(), log.frames)
		err := p.Step()
		switch {
		case err == io.EOF:
			return hashes.Finish()
		case err != nil && hashes.mismatch != nil:
			return errors.Join(hashes.Finish(), err)
		case err != nil:
			// Finish would only add that the run is shorter than the baseline.
			return err
		}
	}
}
