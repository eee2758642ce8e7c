package source

import (
	"io"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/canon"
)

// OfBox returns the match that a black box holds.
func OfBox(box *boxfile.File) Match {
	return Match{First: box.First, Last: box.Last, Open: func() (Source, error) {
		reader, err := box.Read()
		if err != nil {
			return nil, fault.At(box.Path, err)
		}
		return &recorded{box: box, reader: reader}, nil
	}}
}

// StateAt returns the state at the end of one of a box's ticks.
func StateAt(box *boxfile.File, tick uint64) (*canon.State, error) {
	if box.Unseen[tick] {
		return nil, fault.Invalid.Errorf("the box did not look at tick %d, to keep within its budget; choose a tick that 8 divides", tick)
	}
	s, err := OfBox(box).Open()
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if tick == box.First {
		s.State().Hints = box.Hints
	}
	return s.State(), s.SkipTo(tick)
}

type recorded struct {
	box    *boxfile.File
	reader *boxfile.Reader
	latest *journal.Tick
}

func (r *recorded) State() *canon.State { return r.reader.State }
func (r *recorded) Narrow([]bool)       {}
func (r *recorded) Err() error          { return nil }
func (r *recorded) Close()              { r.reader.Close() }

func (r *recorded) SkipTo(tick uint64) error {
	return skipTo(tick, func() uint64 { return r.State().Tick }, func() error {
		_, err := r.Next()
		return err
	})
}

func (r *recorded) Next() (_ *journal.Tick, err error) {
	if r.State().Tick == r.box.Last {
		return nil, io.EOF
	}
	r.latest, err = r.reader.Next()
	if err == nil {
		err = r.reader.Apply()
	}
	return r.latest, fault.At(r.box.Path, err)
}

func (r *recorded) Rewind() journal.Transition {
	r.latest.Undo(r.State(), nil)
	return journal.Transition{State: r.State(), Tick: r.latest}
}

func (r *recorded) Pending() (journal.Transition, error) {
	tick, err := r.reader.Next()
	if err == io.EOF {
		return journal.At(r.State()), nil
	}
	return journal.Transition{State: r.State(), Tick: tick}, fault.At(r.box.Path, err)
}
