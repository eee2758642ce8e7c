package resim

import (
	"fmt"
	"time"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/state/canon"
)

// setUp makes a new world, which is from then on the only one that runs.
func (t *test) setUp() (engine.Engine, error) {
	began := time.Now()
	e, err := t.latest.New()
	if err != nil {
		// This error must not wrap the game's, or it would read as a tick that failed.
		return nil, fault.Invalid.Errorf("the check needs a new world, and Setup failed when it ran again in this process: %s; "+
			"do what can be done only once, such as opening the audio device, outside Setup", fault.Detail(err))
	}
	t.setups.add(time.Since(began))
	t.latest = e
	if t.usesOwnSaves {
		return e.OwnSaves(), nil
	}
	return e, nil
}

// setUpAtStart makes a new world in the state that the reference began from.
func (t *test) setUpAtStart() (engine.Engine, error) {
	previous := t.latest
	var before *canon.State
	if t.reference.start != nil {
		before = previous.View().Clone()
	}
	e, err := t.setUp()
	switch {
	case err != nil:
		return nil, err
	case t.Start != nil:
		return e, e.Load(t.Start)
	case before == nil || !previous.Traits().Displaced || !e.View().HasSameTracked(before):
		return e, nil
	}
	// The state is in package variables that Setup takes as it finds them. Such a
	// game plays one match in a process, and may be sound in that.
	if want, err := t.reference.checksums.At(0); err != nil || want == e.View().Checksum() {
		return e, err
	}
	if !t.warnedOfLeftovers {
		t.warnedOfLeftovers = true
		t.Logger.Warn("replay/setup_keeps_state", "why",
			"Setup does not reset the package variables that it tracks, so a second match in one process would start where the first ended")
	}
	return e, e.Load(t.reference.start)
}

// setups says what Setup has cost so far.
type setups struct{ total, least time.Duration }

func (s *setups) add(cost time.Duration) {
	if s.total == 0 || cost < s.least {
		s.least = cost
	}
	s.total += cost
}

// A Setup is costly if it never takes less than costlySetup. Fresh worlds then get
// setupBudget to come on every tick, and as much again for the rest of the run.
// A long run may spend setupShare times what its reference took.
const (
	costlySetup = 2 * time.Millisecond
	setupBudget = 500 * time.Millisecond
	setupShare  = 4
)

// wantsFreshWorld reports whether the current frame should run in a new world.
//
// Little is lost by leaving some out. The rollbacks show any state outside the
// world that comes and goes, and what stays is still there for a later fresh world.
func (t *test) wantsFreshWorld() bool {
	if t.FreshEvery == 0 && !t.diverged && t.setups.least >= costlySetup && t.setups.total >= setupBudget {
		// The choice stands from now on, so that a pass that is run again does the same.
		affordable := uint64(max(setupBudget, setupShare*t.reference.took)/t.setups.least) + 1
		t.FreshEvery = (t.last-t.played)/affordable + 1
		t.freshUntil = t.played
		if t.FreshEvery > 1 {
			t.Logger.Warn("replay/fewer_fresh_worlds", "why",
				fmt.Sprintf("Setup takes %v, so from now on only one tick in %d gets a fresh world", t.setups.least.Round(time.Millisecond), t.FreshEvery))
		}
	}
	return t.FreshEvery == 0 || t.played <= t.freshUntil || (t.played-t.freshUntil)%t.FreshEvery == 0
}
