package replay

import (
	"errors"
	"io"

	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/hashstream"
	"github.com/laige-go/laige/sim"
)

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
//
// A baseline says what the game is meant to do now. Without one, a replay that is not
// the recorded match likewise plays to the end, and returns a [*DepartureError]. If the game's
// state is laid out otherwise than it was, or differs from the start, that is only a warning.
func Play(game sim.Game, log *Log, opts PlayOptions) error {
	p, err := NewPlayer(game, log)
	if err != nil {
		return err
	}
	p.isQuiet = true
	hashes, err := watchHashes(p.engine, opts.Hashes, opts.Baseline)
	if err != nil {
		return err
	}
	w := p.engine.World()
	var activity advice.Activity
	for {
		if opts.Baseline != nil && !activity.Changed {
			activity.See(w.Checksum(), engine.Of(p.engine).View().IsEmpty())
		}
		opts.Progress.report(w.Tick()-log.firstTick(), log.frames)
		err := p.Step()
		if err == io.EOF {
			break
		}
		if err != nil && hashes.mismatch != nil {
			return errors.Join(hashes.Finish(), err)
		}
		if err != nil {
			// Finish would only add that the run is shorter than the baseline.
			return err
		}
	}
	if err := hashes.Finish(); err != nil {
		return err
	}
	if opts.Hashes != nil {
		hashstream.WriteLeftOut(engine.Of(p.engine).Traits().LeftOut)
	}
	if opts.Baseline == nil {
		return p.judgeDeparture()
	}
	// The game of the C++ tools is empty by design, and scripts compare its stderr.
	if opts.Baseline != nil && game.Name != "empty" {
		warnIfIdle(p.engine.Game().Logger, activity)
		warnIfLeftOut(p.engine)
	}
	return nil
}
