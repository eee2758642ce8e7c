package source

import (
	"io"

	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/canon"
)

// maxClip bounds the bytes of a clip's ticks.
const maxClip = 64 << 20

// Clip keeps the ticks after first and up to last in memory, for a source that can be had only
// once. If they are too large, it keeps the latest. It ends the source, but does not close it.
func Clip(s Source, first, last uint64) (Match, error) {
	if err := s.SkipTo(first); err != nil {
		return Match{}, err
	}
	start := s.State().Clone()
	var ticks []*journal.Tick
	for size := 0; start.Tick+uint64(len(ticks)) < last; {
		tick, err := s.Next()
		if err == io.EOF {
			break
		}
		if err != nil {
			return Match{}, err
		}
		ticks = append(ticks, tick.Clone())
		for size += tick.RecordSize(); size > maxClip && len(ticks) > 1; ticks = ticks[1:] {
			ticks[0].Apply(start)
			size -= ticks[0].RecordSize()
		}
	}
	pending, err := s.Pending()
	if err != nil {
		return Match{}, err
	}
	return ofClip(start, ticks, pending.Tick.Clone()), nil
}

// OfTransition returns a copy of one tick as a match. A tick that has not run has only the writes before it.
func OfTransition(t journal.Transition) Match {
	if !t.Tick.Ran {
		return ofClip(t.State.Clone(), nil, t.Tick.Clone())
	}
	return ofClip(t.State.Clone(), []*journal.Tick{t.Tick.Clone()}, &journal.Tick{Number: t.Tick.Number + 1})
}

func ofClip(start *canon.State, ticks []*journal.Tick, pending *journal.Tick) Match {
	last := start.Tick + uint64(len(ticks))
	next := func(number uint64) (*journal.Tick, error) {
		if number > last {
			return nil, io.EOF
		}
		return ticks[number-start.Tick-1], nil
	}
	return Match{First: start.Tick, Last: last, Open: func() (Source, error) {
		return &clip{streamed{state: start.Clone(), next: next}, pending}, nil
	}}
}

type clip struct {
	streamed

	// pending has what was written after the last tick.
	pending *journal.Tick
}

func (c *clip) Pending() (journal.Transition, error) {
	tick, err := c.next(c.state.Tick + 1)
	if err == io.EOF {
		tick = c.pending
	}
	return journal.Transition{State: c.state, Tick: tick}, nil
}
