package page

import (
	"fmt"
	"math"

	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/fields"
)

// A Scene says what to film.
type Scene struct {
	// Sides has one match or two. They are gone through one after the other, so a game's package variables do no harm.
	Sides []source.Match

	// IsFork is set if side b is side a until its own first tick.
	IsFork bool

	// From and To are the ticks that were asked for. Without either, the film is of the ticks around the page's answer.
	From, To *uint64

	Filter fields.Filter

	// Narrow says how to choose other ticks or fields, if there is a way.
	Narrow string
}

// A span is some ticks. It starts at the end of the tick first.
type span struct{ first, last uint64 }

// A film has this many ticks if it can afford them, and two thirds of them before the answer.
const usualTicks = 300

// around returns the span that a page of a desync at a tick wants, of a match that has the ticks after first and up to last.
func around(tick, first, last uint64) (from, to uint64) {
	s := span{first, last}.around(tick, usualTicks)
	return s.first, s.last
}

func (s span) around(tick, ticks uint64) span {
	end := min(tick+ticks/3, s.last)
	first := max(end, s.first+ticks) - ticks
	return span{first, min(first+ticks, s.last)}
}

// common returns the ticks that all sides have.
func (s Scene) common() span {
	all := span{0, math.MaxUint64}
	for side, m := range s.Sides {
		if side == 0 || !s.IsFork {
			all.first = max(all.first, m.First)
		}
		all.last = min(all.last, m.Last)
	}
	return all
}

// choose returns the span to film, which has some number of ticks unless both its ends were asked for.
func (s Scene) choose(p *Page, ticks uint64) span {
	all := s.common()
	if s.To != nil {
		all.last = min(all.last, *s.To)
	}
	switch {
	case s.From != nil:
		first := max(*s.From, all.first+1) - 1
		if s.To == nil {
			all.last = min(all.last, first+ticks)
		}
		return span{first, all.last}
	case s.To != nil:
		return all.around(all.last, ticks)
	case p.Report != nil:
		return all.around(p.Report.Tick, ticks)
	case all.first > 0:
		// This is the window of a box, whose latest ticks matter most.
		return all.around(all.last, ticks)
	}
	return all.around(0, ticks)
}

// String names the ticks that run in the span. The state that the set-up left counts as tick 0.
func (s span) String() string {
	if s.first == 0 || s.first == s.last {
		return fmt.Sprintf("%d to %d", s.first, s.last)
	}
	return fmt.Sprintf("%d to %d", s.first+1, s.last)
}
