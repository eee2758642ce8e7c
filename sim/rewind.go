package sim

import (
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/engine"
)

// An engine whose game has saves of its own keeps its part of the latest states.
// These bound how many.
const (
	maxRewind    = 256
	minRewind    = 16
	rewindMemory = 32 << 20
)

// Rewind is [Engine.Restore] for a game that rolls back with its own saves. Call it
// in place of your load function, with a save from the end of a tick. It takes the
// tick, the generators and the entities back there, and gives the save to Hooks.Load.
// A black box then sees a rollback, and not a write between ticks.
//
// It can go back 256 ticks, or fewer if the entities of 256 ticks would take over
// 32 MiB, but always 16. It panics if called from the game's own code.
func (e *Engine) Rewind(tick uint64, save []byte) error {
	e.mustBeIdle("Rewind")
	w := e.world
	if w.hooks.Load == nil {
		return fault.Invalid.Errorf("Rewind needs Hooks.Save and Hooks.Load; use Restore for a snapshot")
	}
	if tick == w.tick && !w.unfinished {
		e.remember()
	}
	if tick <= w.tick && len(e.past) > 0 {
		if state := e.past[tick%uint64(len(e.past))].contents(); state != nil && state.tick == tick {
			return e.loadOwn(state, save)
		}
	}
	return fault.Invalid.Errorf("cannot rewind from tick %d to tick %d, which is not among this engine's latest; use Restore for a state from elsewhere", w.tick, tick)
}

// remember keeps the engine's part of the present state, for Rewind.
func (e *Engine) remember() {
	w := e.world
	if e.past == nil {
		e.past = make([]Snapshot, min(max(rewindMemory/(w.engineStateSize(len(w.archetypes))+1), minRewind), maxRewind)+1)
	}
	w.copyEngineState(&e.past[w.tick%uint64(len(e.past))], len(w.archetypes))
}

// forgetOtherPast comes after a restore. The remembered states stay only if the restored one is among them.
func (e *Engine) forgetOtherPast() {
	if len(e.past) == 0 {
		return
	}
	if state := e.past[e.world.tick%uint64(len(e.past))].contents(); state == nil || state.tickID != e.world.tickID {
		clear(e.past)
	}
}

// loadOwn restores the engine's part of a state, and lets the game load the rest.
func (e *Engine) loadOwn(state *state, save []byte) error {
	w := e.world
	if err := w.checkUnobserved(); err != nil {
		return err
	}
	w.copyFrom(state)
	if w.tracker != nil {
		w.tracker.Reclaim()
	}
	err := e.guard(inHook, "load", func() error { return w.hooks.Load(save) })
	e.feed.Loaded(w.tick)
	return e.finishRestore(err)
}

// An ownSaves is a driver that saves and loads through the game's hooks.
type ownSaves struct{ *driver }

type ownSnapshot struct {
	Snapshot
	save []byte
}

func (d *driver) OwnSaves() engine.Engine {
	if d.world.hooks.Save == nil {
		return nil
	}
	return ownSaves{d}
}

func (o ownSaves) Save(reuse engine.Snapshot) (engine.Snapshot, error) {
	s, _ := reuse.(*ownSnapshot)
	if s == nil {
		s = new(ownSnapshot)
	}
	o.world.copyEngineState(&s.Snapshot, len(o.world.archetypes))
	// A rollback library keeps the bytes without a copy, so a save whose buffer is used again must go wrong here too.
	return s, asFailure(o.engine.guard(inHook, "save", func() (err error) {
		s.save, err = o.world.hooks.Save()
		return err
	}))
}

func (o ownSaves) Load(s engine.Snapshot) error {
	own, ok := s.(*ownSnapshot)
	if !ok {
		return o.driver.Load(s)
	}
	return asFailure(o.engine.loadOwn(own.contents(), own.save))
}
