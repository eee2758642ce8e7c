package blackbox

import (
	"time"

	"github.com/laige-go/laige/internal/history/journal"
)

// A pacer keeps a box within its budget, by choosing how closely it looks.
type pacer struct {
	budget time.Duration

	// level indexes levels. It is never below finest.
	level, finest int

	// ticks counts those since the journal's time was last reset.
	ticks int

	warned bool
}

// levels go from the finest to the coarsest. Peers at any two have ticks in common.
var levels = []struct {
	wholeTicks bool
	every      uint64
}{{false, 1}, {true, 1}, {true, 2}, {true, 4}, {true, 8}}

// A box gets coarser after few ticks, and finer only after many.
const (
	shortSpan = 8
	longSpan  = 128
)

func newPacer(opts Options) pacer {
	p := pacer{budget: opts.Budget}
	if opts.WholeTicks {
		p.level, p.finest = 1, 1
	}
	return p
}

// apply sets the journal to the level, and starts a new measurement.
func (p *pacer) apply(j *journal.Journal) {
	j.WholeTicks, j.Every = levels[p.level].wholeTicks, levels[p.level].every
	j.IsTimed, j.Spent = p.budget > 0, 0
	p.ticks = 0
}

// afterTick reports, only once, that even the coarsest level is over the budget.
func (p *pacer) afterTick(j *journal.Journal) (givesUp bool) {
	p.ticks++
	if p.budget == 0 || p.ticks%shortSpan != 0 {
		return false
	}
	mean := j.Spent / time.Duration(p.ticks)
	// The next finer level costs about twice as much, or once for each step.
	finer := 3 * mean
	if p.level == 1 {
		finer = time.Duration(len(j.State().Schema.Steps)+1) * mean
	}
	switch isOver := mean > p.budget; {
	case isOver && p.level < len(levels)-1:
		p.level++
	case p.ticks < longSpan:
		return false
	case isOver:
		givesUp, p.warned = !p.warned, true
	case finer < p.budget && p.level > p.finest:
		p.level--
	}
	p.apply(j)
	return givesUp
}
