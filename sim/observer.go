package sim

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/laige-go/laige/internal/base/fault"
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
	list := &e.world.observers
	list.mu.Lock()
	defer list.mu.Unlock()
	if slices.ContainsFunc(list.all(), func(a attached) bool { return a.name == name }) {
		return fault.Invalid.Errorf("the engine already has a %s attached", name)
	}
	list.current.Store(new(append(slices.Clip(list.all()), attached{Observer: o, name: name})))
	return nil
}

// Detach removes the observer with that name, if there is one. Unlike the
// engine's other methods it may be called from any goroutine, so that a
// watchdog can close the recording of a tick that hangs.
func (e *Engine) Detach(name string) {
	list := &e.world.observers
	list.mu.Lock()
	defer list.mu.Unlock()
	list.current.Store(new(slices.DeleteFunc(slices.Clone(list.all()), func(a attached) bool { return a.name == name })))
}

// An observerList is replaced and never changed, so a step reads it without a lock.
type observerList struct {
	mu      sync.Mutex
	current atomic.Pointer[[]attached]
}

func (l *observerList) all() []attached {
	if list := l.current.Load(); list != nil {
		return *list
	}
	return nil
}

// Trace calls f after each system and its deferred changes, in place of any
// earlier f; nil stops it. f may hash the world or take a snapshot.
func (e *Engine) Trace(f func(system string)) { e.trace = f }
