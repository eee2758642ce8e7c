package sim

import (
	"iter"
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/track/snapshot"
)

// A Snapshot is a copy of everything that decides a world's future. The zero
// value is ready for [Engine.Snapshot].
// [Snapshot.MarshalBinary] makes a save of it, for a file or a peer.
//
// Assigning a Snapshot does not copy its contents: once either is filled
// again, [Engine.Restore] refuses the other.
type Snapshot struct {
	_     noCopy
	saved *saved
	// filling is what saved.fillings was when this value last filled it. The
	// two differ once a copy of this value has filled it since.
	filling uint64

	// loaded is the state of a save. A snapshot has either that or saved.
	loaded *canon.State
}

// A saved is the memory behind a Snapshot, which copies of the Snapshot share.
type saved struct {
	state
	tracked  snapshot.Snapshot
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

// canonical returns the contents in canonical form, or says why there are none.
func (s *Snapshot) canonical() (*canon.State, error) {
	if s.loaded != nil {
		return s.loaded, nil
	}
	if err := s.checkFilled(); err != nil {
		return nil, err
	}
	state := new(viewer).view(s.contents(), &s.saved.tracked.Image)
	state.Hints = s.saved.tracked.Hints
	return state, nil
}

func (s *Snapshot) checkFilled() error {
	switch {
	case s.saved == nil:
		return fault.Invalid.Errorf("the snapshot is empty; fill it with Engine.Snapshot")
	case s.contents() == nil:
		return fault.Invalid.Errorf("the snapshot is a copy of one that has been filled again; give each saved tick its own Snapshot")
	}
	return nil
}

// Tick returns the tick at which the snapshot was taken.
func (s *Snapshot) Tick() uint64 {
	if s.loaded != nil {
		return s.loaded.Tick
	}
	if contents := s.contents(); contents != nil {
		return contents.tick
	}
	return 0
}

// Fields is [World.Fields] at the time of the snapshot.
func (s *Snapshot) Fields() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		if contents, err := s.canonical(); err == nil {
			fields.Printed(contents.Fields())(yield)
		}
	}
}

// Snapshot copies the world into s. Reusing s allocates nothing, unless
// tracked values have grown.
// It panics if called from the game's own code.
func (e *Engine) Snapshot(s *Snapshot) {
	e.mustBeIdle("Snapshot")
	e.hasSnapshots = true
	e.world.copyEngineState(s, snapshotRoom(e.world))
	if tracker := e.world.tracker; tracker != nil {
		tracker.Snapshot(&s.saved.tracked)
	}
}

// copyEngineState fills s with all but the tracked values. New memory has room for the given number of archetypes.
func (w *World) copyEngineState(s *Snapshot, archetypes int) {
	old := s.contents()
	if old == nil || !old.sameShape(w.schema) {
		s.saved = &saved{state: newState(w.schema, archetypes)}
		for _, column := range w.columns {
			s.saved.columns = append(s.saved.columns, make([]byte, len(column)))
		}
	}
	s.loaded = nil
	s.saved.fillings++
	s.filling = s.saved.fillings
	// Memory of the same shape may last have held a world with another config.
	s.saved.schema = w.schema
	s.saved.copyFrom(&w.state)
}

// snapshotRoom returns how many archetypes a new snapshot has room for. The
// reserve of a large world takes megabytes, and a rollback game has many snapshots.
func snapshotRoom(w *World) int {
	if w.config.Capacity <= 4096 {
		return reservedArchetypes
	}
	return max(2*len(w.archetypes), 32)
}

// snapshotSize estimates the bytes of the snapshot that was last taken.
func (w *World) snapshotSize() int {
	size := w.engineStateSize(snapshotRoom(w))
	if w.tracker != nil {
		size += w.tracker.SnapshotSize()
	}
	return size
}

// engineStateSize estimates the bytes that copyEngineState takes.
func (w *World) engineStateSize(archetypes int) int {
	const perSlot, perArchetype = 6, 96
	size := perSlot*w.config.Capacity + archetypes*(perArchetype+8*len(w.alive))
	for _, column := range w.columns {
		size += len(column)
	}
	return size
}

// Restore puts the world back as it was in s, and calls the AfterRestore hook.
// The snapshot may come from another engine with the same game and config, or
// from a save. For a save of other names, types or config, the error says which
// differ, and the world is left alone. If a load cannot bring back a part of the
// tracked values, such as a function, it logs the warning sim/load_incomplete.
//
// Restore clears a failed tick. But if s was taken part way through a tick or
// after a failed one, the engine is failed again, and Restore returns that
// [*TickError]. Restore panics if called from the game's own code.
func (e *Engine) Restore(s *Snapshot) error {
	e.mustBeIdle("Restore")
	w := e.world
	if err := w.checkUnobserved(); err != nil {
		return err
	}
	if err := e.copySnapshot(s); err != nil {
		return err
	}
	e.forgetOtherPast()
	var importErr error
	if tracker := w.tracker; tracker != nil {
		importErr = e.guard(inHook, "after restore", tracker.Import)
	}
	e.feed.Restored(w.tick)
	return e.finishRestore(importErr)
}

func (w *World) checkUnobserved() error {
	if observers := w.observers.all(); len(observers) > 0 {
		return fault.Invalid.Errorf("cannot restore while a %s is attached; a rollback game records confirmed frames itself", observers[0].name)
	}
	return nil
}

// finishRestore takes the error of the game's code that has taken the state in, if that failed.
func (e *Engine) finishRestore(failure error) error {
	w := e.world
	if failure != nil {
		e.failure = failure
		return failure
	}
	// The guard runs even without a hook, because it also drops the running loops
	// and staged values of the state that was replaced.
	e.failure = e.guard(inHook, "after restore", func() error {
		if w.unfinished {
			return errUnfinished
		}
		if w.hooks.AfterRestore != nil {
			defer e.feed.EndRestoreHook()
			w.hooks.AfterRestore()
		}
		return nil
	})
	e.logLosses()
	return e.failure
}

var errUnfinished = fault.Invalid.Errorf("the snapshot is of a tick that did not finish, so no game can go on from it; use an earlier one")

func (e *Engine) copySnapshot(s *Snapshot) error {
	w := e.world
	if s.loaded != nil {
		return w.load(s.loaded, e.schemaFor(s.loaded.Schema.Edition()))
	}
	if err := s.checkFilled(); err != nil {
		return err
	}
	src := s.contents()
	schema := e.schemaFor(src.edition)
	if !src.sameShape(schema) || src.config != w.config || src.edition != schema.edition {
		return fault.Invalid.Errorf("the snapshot is of another game or config")
	}
	// This comes first, because it can fail.
	if tracker := w.tracker; tracker != nil {
		if err := tracker.Restore(&s.saved.tracked); err != nil {
			return err
		}
	}
	w.schema = schema
	w.copyFrom(src)
	return nil
}

// sameShape reports whether two schemas have the same capacity, systems, tracked
// values and components, so that their states can be copied and compared slot by slot.
func (s *schema) sameShape(t *schema) bool {
	return s == t || (s.config.Capacity == t.config.Capacity && slices.Equal(s.systemNames, t.systemNames) &&
		slices.Equal(s.trackedNames, t.trackedNames) &&
		slices.EqualFunc(s.components, t.components, func(a, b componentType) bool {
			return a.typ == b.typ && a.singleton == b.singleton
		}))
}

// copyFrom copies a state of the same shape. Columns keep their addresses, so
// handles and singletons stay valid.
func (s *state) copyFrom(src *state) {
	// Below both floors, both states' sets are empty already.
	word := min(s.floor, src.floor) >> 6
	copy(s.alive[word:], src.alive[word:])
	s.reserveMembers(len(src.archetypes))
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
	s.tickID = src.tickID
	s.unfinished = src.unfinished
	s.live = src.live
	s.floor = src.floor
	s.freed = append(s.freed[:0], src.freed...)
	copy(s.generations[s.floor:], src.generations[s.floor:])
	copy(s.archetypeOf[s.floor:], src.archetypeOf[s.floor:])
	for c := range s.components {
		copy(s.usedColumn(c), src.usedColumn(c))
	}
	s.rands = append(s.rands[:0], src.rands...)
	s.botRand = src.botRand
}
