package synctest

import (
	"fmt"
	"time"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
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
	t.noteSetupTime(time.Since(began))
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

// Each fresh world costs a Setup, whose work is taken to be the bytes of its state and its
// constants. A new process counts as processWork more. The clock has no say, because the
// same game and input must get the same verdict on any machine.
const (
	freshWork    = 1 << 30
	leastWork    = 4 << 10
	processWork  = 1 << 20
	fewestWorlds = 64
)

// freshEvery returns how many ticks must lie between fresh worlds, for a pass to stay within freshWork.
func (r *Reference) freshEvery() uint64 {
	traits := r.engine.Traits()
	work := max(uint64(r.setupSize)+uint64(traits.ConstSize), leastWork)
	if traits.HasOwnLoad {
		work += processWork
	}
	affordable := max(freshWork/work, fewestWorlds)
	return max((r.frames()+affordable-1)/affordable, 1)
}

// slowSetups is the time in Setup after which a person is told how to wait less.
const slowSetups = 20 * time.Second

func (t *test) noteSetupTime(took time.Duration) {
	before := t.setupTime
	t.setupTime += took
	if before < slowSetups && t.setupTime >= slowSetups {
		t.Logger.Warn("replay/slow_setup", "why", fmt.Sprintf("Setup takes %v, and runs again after every %s; "+
			"the option for fresh worlds makes that rarer", took.Round(time.Millisecond), text.Plural(int(t.FreshEvery), "tick")))
	}
}
