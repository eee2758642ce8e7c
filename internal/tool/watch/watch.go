// Package watch follows some fields through a log or a black box.
//
// It may import the public libraries and the mechanisms, but never internal/cli.
package watch

import (
	"errors"
	"io"

	"github.com/laige-go/laige/internal/canon"
	"github.com/laige-go/laige/internal/journal"
	"github.com/laige-go/laige/internal/pattern"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// A Source is a match that can be gone through once. Close it.
type Source interface {
	// State returns the whole state at present. It is valid until the next call of any method.
	State() *canon.State

	// SkipTo goes on to the end of a tick, if that is still to come.
	SkipTo(tick uint64) error

	// Next runs the next tick, and returns at least its changes to the marked
	// regions, which must be the same each time. After the last it returns io.EOF.
	Next(regions []bool) (*journal.Tick, error)

	Close()
}

// Replay returns a source that plays on with a player.
func Replay(p *replay.Player) Source { return &replayed{world: p.Engine().World(), step: p.Step} }

// Rerun returns a source that gives an engine the inputs of another source, which it closes.
func Rerun(e *sim.Engine, inputs Source) Source {
	return &replayed{world: e.World(), inputs: inputs, step: func() error {
		tick, err := inputs.Next(nil)
		if err == nil && !tick.Ran {
			err = io.EOF
		}
		if err != nil {
			return err
		}
		return e.Step(tick.Input)
	}}
}

type replayed struct {
	// inputs is nil for a log.
	inputs Source

	world   *sim.World
	step    func() error
	journal journal.Journal

	// failure is that of the tick which was returned last.
	failure error
}

func (r *replayed) Close() {
	if r.inputs != nil {
		r.inputs.Close()
	}
}

func (r *replayed) State() *canon.State { return journal.PortOf(r.world).View() }

func (r *replayed) SkipTo(tick uint64) error {
	for r.world.Tick() < tick {
		if err := r.step(); err != nil {
			return err
		}
	}
	return nil
}

func (r *replayed) Next(regions []bool) (*journal.Tick, error) {
	if r.failure != nil {
		return nil, r.failure
	}
	if r.journal.Regions == nil {
		r.journal.Regions = regions
		r.journal.Follow(r.world)
	}
	err := r.step()
	// What a tick changed before it failed is what one most wants to see.
	if _, failed := errors.AsType[*sim.TickError](err); failed && r.journal.Latest().Failure != "" {
		r.failure, err = err, nil
	}
	return r.journal.Latest(), err
}

// Recorded returns a source that reads on in a black box.
func Recorded(r *journal.Reader) Source { return recorded{r} }

type recorded struct{ reader *journal.Reader }

func (r recorded) Close() { r.reader.Close() }

func (r recorded) State() *canon.State { return r.reader.State }

func (r recorded) SkipTo(tick uint64) error {
	for r.reader.State.Tick < tick {
		if _, err := r.Next(nil); err != nil {
			return err
		}
	}
	return nil
}

func (r recorded) Next([]bool) (*journal.Tick, error) {
	tick, err := r.reader.Next()
	if err != nil {
		return nil, err
	}
	return tick, r.reader.Apply()
}

// A Watch is a source, and what to look at in it.
type Watch struct {
	Source  Source
	Matcher *pattern.Matcher

	// From and To are the first and the last tick to go through. What was written
	// just before the first comes with it.
	From, To uint64

	// OnStart is given the state before those ticks, OnTick each tick, and OnChange
	// each change. Only the last must be set.
	OnStart  func(*canon.State)
	OnTick   func(*journal.Tick) (more bool)
	OnChange func(journal.Moment, canon.Change)
}

// Run goes through the ticks, and leaves the source open.
func (w Watch) Run() error {
	if err := w.Source.SkipTo(max(w.From, 1) - 1); err != nil {
		return err
	}
	start := w.Source.State()
	selection := start.Schema.Select(w.Matcher)
	follower := journal.NewFollower(start, selection)
	// This tells the matcher of the fields that never change.
	selection.Changes(nil, start, func(canon.Change) {})
	if w.OnStart != nil {
		w.OnStart(start)
	}
	// What is written after the last tick comes with the next, which only a box has to be asked for.
	_, isBox := w.Source.(recorded)
	for last := start.Tick; last < w.To || last == w.To && isBox; last++ {
		tick, err := w.Source.Next(selection.Regions())
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = follower.Follow(tick, func(m journal.Moment, c canon.Change) {
				if m.Tick <= w.To {
					w.OnChange(m, c)
				}
			})
		}
		if err != nil || w.OnTick != nil && tick.Ran && tick.Number <= w.To && !w.OnTick(tick) {
			return err
		}
	}
	if r, ok := w.Source.(*replayed); ok {
		return r.failure
	}
	return nil
}
