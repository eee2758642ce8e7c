// Package boxcheck compares a black box with a replay, or with another box.
//
// It may import the public libraries and the mechanisms, but never internal/cli.
package boxcheck

import (
	"errors"
	"io"

	"github.com/laige-go/laige/internal/canon"
	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/journal"
	"github.com/laige-go/laige/internal/spool"
	"github.com/laige-go/laige/sim"
)

// A Box is a black box that has been checked from end to end. Close it.
type Box struct {
	*journal.File
	Path   string
	source spool.Input
}

// Open checks the box in a file, or on standard input for "-".
func Open(path string, pipeCap int64) (*Box, error) {
	source, err := spool.Open(path, pipeCap)
	if err != nil {
		return nil, err
	}
	box, err := Read(path, source)
	if err != nil {
		source.Close()
	}
	return box, err
}

// Read is Open for a file that is open already. Closing the box closes that.
func Read(path string, source spool.Input) (*Box, error) {
	file, err := journal.Open(source, source.Size(), journal.StrangerLimits)
	if err != nil {
		return nil, fault.At(path, err)
	}
	return &Box{File: file, Path: path, source: source}, nil
}

// Close closes the box's file.
func (b *Box) Close() { b.source.Close() }

// Size returns the length of the box's file.
func (b *Box) Size() int64 { return b.source.Size() }

// StateAt returns the state at the end of a tick in the box's window.
func (b *Box) StateAt(tick uint64) (*canon.State, error) {
	t, err := b.timeline()
	if err != nil {
		return nil, err
	}
	defer t.reader.Close()
	if tick == b.First {
		t.state().Hints = b.Hints
	}
	return t.state(), runTo(t, tick)
}

// Snapshot returns a state as a snapshot, from which an engine can go on.
func Snapshot(state *canon.State) (*sim.Snapshot, error) {
	save, err := state.Save()
	if err != nil {
		return nil, err
	}
	snapshot := new(sim.Snapshot)
	return snapshot, snapshot.UnmarshalBinary(save)
}

// A timeline is one side of a comparison.
type timeline interface {
	// state returns the present state.
	state() *canon.State

	// next moves over the next tick, and returns it. At the end it returns one
	// that has not run. A replay without a log takes its input from other.
	next(other *journal.Tick) (*journal.Tick, error)

	// rewound returns the latest tick and the state before it, and ends the timeline.
	rewound() journal.Run
}

func runTo(t timeline, tick uint64) error {
	for t.state().Tick < tick {
		next, err := t.next(nil)
		if err != nil {
			return err
		}
		if !next.Ran {
			return fault.Invalid.Errorf("the run ends at tick %d, before tick %d", next.Number-1, tick)
		}
	}
	return nil
}

// A recorded timeline is what a box holds.
type recorded struct {
	path   string
	reader *journal.Reader

	// end stands for the tick after the last, once that is reached.
	end *journal.Tick
}

func (b *Box) timeline() (*recorded, error) {
	reader, err := b.File.Read()
	return &recorded{path: b.Path, reader: reader}, fault.At(b.Path, err)
}

func (r *recorded) state() *canon.State { return r.reader.State }

func (r *recorded) next(*journal.Tick) (*journal.Tick, error) {
	tick, err := r.reader.Next()
	if err == io.EOF {
		r.end = &journal.Tick{Number: r.reader.State.Tick + 1}
		return r.end, nil
	}
	if err == nil {
		err = r.reader.Apply()
	}
	return tick, fault.At(r.path, err)
}

func (r *recorded) rewound() journal.Run {
	if r.end != nil {
		return journal.Run{State: r.reader.State, Tick: r.end}
	}
	return r.reader.Rewound()
}

// A replayed timeline is what the game does here and now.
type replayed struct {
	journal journal.Journal

	// step runs the next tick, or returns io.EOF.
	step func(other *journal.Tick) error
}

func (r *replayed) state() *canon.State { return r.journal.State() }

func (r *replayed) next(other *journal.Tick) (*journal.Tick, error) {
	err := io.EOF
	if failed := r.journal.Latest().Failure != ""; !failed && (other == nil || other.Ran) {
		err = r.step(other)
	}
	_, failed := errors.AsType[*sim.TickError](err)
	switch {
	case err == io.EOF:
		r.journal.CatchUp()
	case err != nil && !failed:
		return nil, err
	}
	// A failure is in the tick, and may be the very one that the player saw.
	return r.journal.Latest(), nil
}

func (r *replayed) rewound() journal.Run { return r.journal.Rewound() }
