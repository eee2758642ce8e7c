package blackbox

import (
	"time"

	"github.com/laige-go/laige/internal/history/journal"
)

// maxStepWork bounds what a box may add to a tick by looking after each step, and not only after the
// last. That is under 1% of a frame. It counts work, so all peers choose alike.
const maxStepWork = 4 << 20

// A pacer chooses how closely a box looks: by the size of the state, and by the game's budget if it has one.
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
	p.chooseSteps(j)
	j.Every = levels[p.level].every
	j.IsTimed, j.Spent = p.budget > 0, 0
	p.ticks = 0
}

// chooseSteps says whether the next tick is looked at as a whole.
func (p *pacer) chooseSteps(j *journal.Journal) {
	j.WholeTicks = levels[p.level].wholeTicks
	if state := j.State(); state.Schema != nil && int64(len(state.Schema.Steps)-1)*int64(state.Work()) > maxStepWork {
		j.WholeTicks = true
	}
}

// afterTick reports, only once, that even the coarsest level is over the budget.
func (p *pacer) afterTick(j *journal.Journal) (givesUp bool) {
	p.ticks++
	p.chooseSteps(j)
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
