package sim

import (
	"cmp"
	"slices"

	"github.com/laige-go/laige/internal/fault"
)

// A Snapshot is a copy of everything that decides a world's future. The zero
// value is ready for [Engine.Snapshot]. It lives in one process only.
//
// Assigning a Snapshot does not copy its contents: once either is filled
// again, [Engine.Restore] refuses the other.
type Snapshot struct {
	_     noCopy
	saved *saved
	// filling is what saved.fillings was when this value last filled it. The
	// two differ once a copy of this value has filled it since.
	filling uint64
}

// A saved is the memory behind a Snapshot, which copies of the Snapshot share.
type saved struct {
	state
	fillings uint64
}

// contents returns the state, or nil if there is none or it has been replaced.
func (s *Snapshot) contents() *state {
	if s.saved == nil || s.saved.fillings != s.filling {
		return nil
	}
	return &s.saved.state
}

// noCopy makes go vet report copies, which would share memory.
type noCopy struct{}

func (*noCopy) Lock()   {}
func (*noCopy) Unlock() {}

// Tick returns the tick at which the snapshot was taken.
func (s *Snapshot) Tick() uint64 { return cmp.Or(s.contents(), &state{}).tick }

// Snapshot copies the world into s. Reusing s allocates nothing.
// It panics if called from the game's own code.
func (e *Engine) Snapshot(s *Snapshot) {
	e.mustBeIdle("Snapshot")
	w := e.world
	old := s.contents()
	if old == nil || !old.sameShape(w.schema) {
		s.saved = &saved{state: newState(w.schema)}
		for _, column := range w.columns {
			s.saved.columns = append(s.saved.columns, make([]byte, len(column)))
		}
	}
	s.saved.fillings++
	s.filling = s.saved.fillings
	// Memory of the same shape may last have held a world with another config.
	s.saved.schema = w.schema
	s.saved.copyFrom(&w.state)
}

// Restore puts the world back as it was in s, which may come from another
// engine with the same game and config, and calls the AfterRestore hook. It
// also clears a failed tick. It panics if called from the game's own code.
func (e *Engine) Restore(s *Snapshot) error {
	e.mustBeIdle("Restore")
	w := e.world
	src := s.contents()
	observers := w.observers.all()
	switch {
	case len(observers) > 0:
		return fault.Invalid.Errorf("cannot restore while a %s is attached; a rollback game records confirmed frames itself", observers[0].name)
	case s.saved == nil:
		return fault.Invalid.Errorf("the snapshot is empty; fill it with Engine.Snapshot")
	case src == nil:
		return fault.Invalid.Errorf("the snapshot is a copy of one that has been filled again; give each saved tick its own Snapshot")
	case !src.sameShape(w.schema) || src.config != w.config:
		return fault.Invalid.Errorf("the snapshot is of another game or config")
	}
	w.copyFrom(src)
	// The guard runs even without a hook, because it also drops the running loops
	// and staged values of the state that was replaced.
	e.failure = e.guard(inHook, "after restore", func() error {
		if w.hooks.AfterRestore != nil {
			w.hooks.AfterRestore()
		}
		return nil
	})
	return e.failure
}

// sameShape reports whether two schemas have the same capacity, systems and
// components, so that their states can be copied and compared slot by slot.
func (s *schema) sameShape(t *schema) bool {
	return s == t || s.config.Capacity == t.config.Capacity && slices.Equal(s.systemNames, t.systemNames) &&
		slices.EqualFunc(s.components, t.components, func(a, b componentType) bool {
			return a.typ == b.typ && a.singleton == b.singleton
		})
}

// copyFrom copies a state of the same shape. Columns keep their addresses, so
// handles and singletons stay valid.
func (s *state) copyFrom(src *state) {
	// Below both floors, both states' sets are empty already.
	word := min(s.floor, src.floor) >> 6
	copy(s.alive[word:], src.alive[word:])
	for a := range src.archetypes {
		if a >= len(s.archetypes) {
			// This set is not in use, so the floor says nothing about it: an
			// earlier copy may have dropped its archetype and left its members.
			clear(s.members(a)[:word])
		}
		copy(s.members(a)[word:], src.members(a)[word:])
	}
	s.archetypes = append(s.archetypes[:0], src.archetypes...)
	s.sorted = append(s.sorted[:0], src.sorted...)

	s.tick = src.tick
	s.live = src.live
	s.floor = src.floor
	s.freed = append(s.freed[:0], src.freed...)
	copy(s.generations[s.floor:], src.generations[s.floor:])
	copy(s.archetypeOf[s.floor:], src.archetypeOf[s.floor:])
	for c, t := range s.components {
		start := s.floor * t.Stride
		if t.singleton {
			start = 0
		}
		copy(s.columns[c][start:], src.columns[c][start:])
	}
	s.rands = append(s.rands[:0], src.rands...)
	s.botRand = src.botRand
}
