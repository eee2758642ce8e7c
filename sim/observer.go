package sim

import (
	"slices"

	"github.com/laige-go/laige/internal/fault"
)

// An Observer follows a run from outside, as a recorder does. An error from
// either method comes back from [Engine.Step].
type Observer interface {
	// BeforeTick is called before the tick runs. An error keeps it from running.
	BeforeTick(tick uint64, input []byte) error

	// AfterTick is called after the tick, with its failure if it had one.
	AfterTick(w *World, failure error) error
}

type attached struct {
	Observer
	name string
}

// Attach adds an observer under a name, which must not be in use. An engine
// with observers refuses [Engine.Restore], because they expect each tick once,
// and its world panics if it is changed between ticks.
func (e *Engine) Attach(name string, o Observer) error {
	if slices.ContainsFunc(e.observers, func(a attached) bool { return a.name == name }) {
		return fault.Invalid.Errorf("the engine already has a %s attached", name)
	}
	e.observers = append(e.observers, attached{Observer: o, name: name})
	e.world.observed = true
	return nil
}

// Detach removes the observer with that name, if there is one.
func (e *Engine) Detach(name string) {
	// A step may be ranging over the old slice.
	e.observers = slices.DeleteFunc(slices.Clone(e.observers), func(a attached) bool { return a.name == name })
	e.world.observed = len(e.observers) > 0
}

// Trace calls f after each system and its deferred changes, in place of any
// earlier f; nil stops it. f may hash the world or take a snapshot.
func (e *Engine) Trace(f func(system string)) { e.trace = f }
