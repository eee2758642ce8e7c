package source

import (
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/canon"
)

// OfTicks returns the source of a state and the ticks after it. The function next
// returns the one with a number, or io.EOF. They may come from anyone.
func OfTicks(first *canon.State, next func(number uint64) (*journal.Tick, error)) Source {
	return &streamed{state: first, next: next}
}

type streamed struct {
	state  *canon.State
	next   func(uint64) (*journal.Tick, error)
	latest *journal.Tick
}

func (s *streamed) State() *canon.State { return s.state }
func (s *streamed) Narrow([]bool)       {}
func (s *streamed) Err() error          { return nil }
func (s *streamed) Close()              {}

func (s *streamed) Pending() (journal.Transition, error) { return journal.At(s.state), nil }

func (s *streamed) SkipTo(tick uint64) error {
	return skipTo(tick, func() uint64 { return s.state.Tick }, func() error {
		_, err := s.Next()
		return err
	})
}

func (s *streamed) Next() (*journal.Tick, error) {
	tick, err := s.next(s.state.Tick + 1)
	if err != nil {
		return nil, err
	}
	s.latest, tick.Untrusted = tick, true
	err = tick.ApplyWithin(s.state, nil)
	if err == nil {
		err = s.state.CheckStructure()
	}
	return tick, fault.Malformed.Wrap(err)
}

func (s *streamed) Rewind() journal.Transition {
	s.latest.Undo(s.state, nil)
	return journal.Transition{State: s.state, Tick: s.latest}
}
