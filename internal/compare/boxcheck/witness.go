package boxcheck

import (
	"iter"
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/matchlog"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/loss"
)

// A witness is side A, as far as it can be held against the whole match in a box.
type witness interface {
	// at goes on to the end of an entry of side B, and returns what side A had there.
	// It need not give a checksum if the entry has none.
	at(b matchlog.Entry) (a matchlog.Entry, err error)

	// state returns the present state, or nil if the witness has none.
	state() *canon.State
}

// A replayer plays the match of the box itself.
type replayer struct {
	engine engine.Engine
	schema *canon.Schema

	// isUsed is set once the engine is no longer as Setup left it.
	isUsed bool

	// losses has what the latest load did not bring back.
	losses []loss.Loss
}

func (r *replayer) state() *canon.State { return r.engine.View() }

func (r *replayer) at(b matchlog.Entry) (a matchlog.Entry, err error) {
	a.Input = b.Input
	switch b.Origin {
	case 0:
		err = r.engine.Step(b.Input)
	case matchlog.Setup:
		err = r.renew()
	default:
		state, err := b.State(r.schema)
		if err != nil {
			return a, err
		}
		// The AfterRestore hook may change the state, so the next tick is the first to compare.
		return a, r.load(state)
	}
	r.isUsed = true
	if err == nil && b.Checksum != 0 {
		a.Checksum = r.state().Checksum()
	}
	return a, err
}

// renew puts the engine in the state that Setup leaves.
func (r *replayer) renew() error {
	if !r.isUsed {
		return nil
	}
	e, err := r.engine.New()
	if err != nil {
		return fault.Invalid.Errorf("Setup failed when it ran again in this process: %s", fault.Detail(err))
	}
	r.engine, r.losses, r.isUsed = e, nil, false
	return nil
}

func (r *replayer) load(state *canon.State) error {
	err := r.renew()
	if err == nil {
		err = r.engine.LoadState(state)
	}
	r.isUsed, r.losses = true, r.engine.Losses()
	return err
}

// goTo plays the last part of a box's match that has a tick, up to that tick. It is not after the window's first.
func (r *replayer) goTo(box *boxfile.File, tick uint64) error {
	_, reachesWindow := lastPart(box)
	if box.FromSetup {
		return nil
	}
	if tick == box.First && !reachesWindow {
		return r.loadWindow(box)
	}
	for _, part := range slices.Backward(box.Match.Parts) {
		if tick < part.Start.Tick || tick > part.Last {
			continue
		}
		for entry := range part.Entries {
			entry.Checksum = 0
			if _, err := r.at(entry); err != nil || entry.Tick == tick {
				return err
			}
		}
	}
	return fault.Invalid.Errorf("the box does not have tick %d", tick)
}

// loadWindow takes the first state of a box's window on trust.
func (r *replayer) loadWindow(box *boxfile.File) error {
	first, err := source.StateAt(box, box.First)
	if err != nil {
		return err
	}
	return r.load(first)
}

// A logPlayer plays a log of the same match.
type logPlayer struct {
	source source.Source
	engine engine.Engine

	// input is that of the latest tick.
	input []byte
}

func newLogPlayer(e engine.Engine, inputs iter.Seq2[[]byte, error]) *logPlayer {
	p := &logPlayer{engine: e}
	p.source = source.Replay(e, func(yield func([]byte, error) bool) {
		for input, err := range inputs {
			p.input = input
			if !yield(input, err) {
				return
			}
		}
	})
	return p
}

func (p *logPlayer) state() *canon.State { return p.source.State() }

func (p *logPlayer) at(b matchlog.Entry) (matchlog.Entry, error) {
	a, before := matchlog.Entry{Input: b.Input}, p.engine.Tick()
	if err := p.source.SkipTo(b.Tick); err != nil || b.Tick < before {
		return a, err
	}
	if b.Origin == 0 && b.Tick > before {
		a.Input = p.input
	}
	if b.Checksum != 0 {
		a.Checksum = p.state().Checksum()
	}
	return a, nil
}

// A peer is another player's box.
type peer struct {
	next   func() (matchlog.Entry, bool)
	latest matchlog.Entry
}

func (*peer) state() *canon.State { return nil }

func (p *peer) at(b matchlog.Entry) (matchlog.Entry, error) {
	for p.latest.Tick < b.Tick {
		next, ok := p.next()
		if !ok {
			break
		}
		p.latest = next
	}
	a := p.latest
	if a.Tick != b.Tick {
		a = matchlog.Entry{}
	}
	if a.Tick != b.Tick || a.Origin != 0 || b.Origin != 0 {
		a.Input, a.Wrote = b.Input, false
	}
	return a, nil
}
