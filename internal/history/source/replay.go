package source

import (
	"io"
	"iter"

	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/canon"
)

// Replay returns the source of an engine that plays on, with one input for each tick.
func Replay(e engine.Engine, inputs iter.Seq2[[]byte, error]) Source {
	r := &replayed{engine: e}
	r.nextInput, r.stop = iter.Pull2(inputs)
	return r
}

type replayed struct {
	engine    engine.Engine
	nextInput func() ([]byte, error, bool)
	stop      func()

	// The journal starts only when it is needed, because it slows the engine down.
	journal   journal.Journal
	following bool

	failure error
}

func (r *replayed) Narrow(regions []bool)      { r.journal.Regions = regions }
func (r *replayed) Rewind() journal.Transition { return r.journal.Rewound() }
func (r *replayed) Err() error                 { return r.failure }

func (r *replayed) Close() {
	r.journal.Stop()
	r.stop()
}

func (r *replayed) State() *canon.State {
	if r.following && r.journal.Regions == nil {
		// This saves scanning the tracked values again.
		return r.journal.State()
	}
	return r.engine.View()
}

func (r *replayed) SkipTo(tick uint64) error { return skipTo(tick, r.engine.Tick, r.step) }

func (r *replayed) step() error {
	input, err, ok := r.nextInput()
	switch {
	case !ok || r.failure != nil:
		return io.EOF
	case err != nil:
		return err
	}
	return r.engine.Step(input)
}

func (r *replayed) follow() {
	if !r.following {
		r.following = true
		r.journal.Follow(r.engine)
	}
}

func (r *replayed) Next() (*journal.Tick, error) {
	r.follow()
	err := r.step()
	// What a tick changed before it failed is what one most wants to see.
	if engine.IsFailure(err) && r.journal.Latest().Failure != "" {
		r.failure, err = err, nil
	}
	return r.journal.Latest(), err
}

func (r *replayed) Pending() (journal.Transition, error) {
	r.follow()
	r.journal.CatchUp()
	return r.journal.Rewound(), nil
}
