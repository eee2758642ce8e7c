package sim

import (
	"bytes"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/internal/state/layout"
	"github.com/laige-go/laige/sim/prng"
)

// MarshalBinary returns the snapshot as a save: a compact form with a version
// and a checksum, which loads on every target. It names its own
// components and fields, so laige-replay can print it without the game.
//
// It refuses a snapshot of a tick that did not finish, and one whose used slots
// and tracked values take over 64 MiB.
func (s *Snapshot) MarshalBinary() ([]byte, error) {
	contents, err := s.canonical()
	if err != nil {
		return nil, err
	}
	if s.loaded == nil && s.contents().unfinished {
		return nil, errUnfinished
	}
	if s.loaded == nil && s.saved.tracked.Err != nil {
		return nil, s.saved.tracked.Err
	}
	return contents.Save()
}

// UnmarshalBinary fills the snapshot from a save, for [Engine.Restore].
//
// The save may come from anyone. If it is damaged, or describes a world that no
// game could be in, the error is [ErrMalformedInput] and the snapshot is left
// alone. The values of the game's own components are not checked.
func (s *Snapshot) UnmarshalBinary(data []byte) error {
	loaded, err := canon.ReadSave(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	s.saved, s.loaded = nil, loaded.State
	return nil
}

// Config returns the config of the world that the snapshot was taken of. To
// resume a save whose seed it does not know, a game sets up its engine with this.
func (s *Snapshot) Config() Config {
	if s.loaded == nil {
		if contents := s.contents(); contents != nil {
			return contents.config
		}
		return Config{}
	}
	c := s.loaded.Schema.Config()
	return Config{
		TickRate: c.TickRate, Capacity: c.Capacity, ChurnBudget: c.ChurnBudget,
		Seed: c.Seed, Backend: Backend(c.Backend), Nondeterministic: c.Nondeterministic,
	}
}

// load puts the world in a state from a save, which its reader has checked. The
// schema is the world's, in the save's edition if it may have that.
func (w *World) load(src *canon.State, s *schema) error {
	differences := append(src.Schema.Differences(s.canonical, "the save", "this game"),
		src.Schema.Config().Differences(s.canonical.Config(), "the save", "this game")...)
	if len(differences) > 0 {
		return fault.Invalid.Errorf("the save does not fit: %s; load it with the build and the config that made it", strings.Join(differences, "; "))
	}
	// This comes first, because it can fail.
	if tracker := w.tracker; tracker != nil {
		if err := tracker.Load(*src.Image(), src.Hints); err != nil {
			return err
		}
	}
	w.schema = s
	w.tick = src.Tick
	w.tickID = journal.NewTickID()
	w.unfinished = false
	var bot [1]prng.Rand
	generatorLayout.Decode(layout.Memory(bot[:]), src.Bot[:])
	w.botRand = bot[0]
	w.loadEntities(src)
	return nil
}

// loadEntities takes the entities and the systems' generators of a state.
func (w *World) loadEntities(src *canon.State) {
	w.floor = src.Entities().Floor()
	w.live = src.EntityCount()
	generatorLayout.Decode(layout.Memory(w.rands), src.Regions[ecs.Generators])
	w.freed = w.freed[:len(src.Regions[ecs.FreeStack])/2]
	slotLayout.Decode(layout.Memory(w.freed), src.Regions[ecs.FreeStack])
	slotLayout.Decode(layout.Memory(w.generations[w.floor:]), src.Regions[ecs.Generations])
	slotLayout.Decode(layout.Memory(w.archetypeOf[w.floor:]), src.Regions[ecs.ArchetypeOf])
	for c := range w.components {
		w.components[c].Decode(w.usedColumn(c), src.Regions[ecs.FirstColumn+c])
	}
	w.loadArchetypes(src.Regions[ecs.Archetypes])
}

// loadArchetypes rebuilds what a save leaves out because it follows from the
// rest: each archetype's list and members, and which slots are alive.
func (s *state) loadArchetypes(region []byte) {
	signatures := make([]signature, len(region)/ecs.ArchetypeSize)
	signatureLayout.Decode(layout.Memory(signatures), region)
	s.archetypes = append(s.archetypes[:0], archetype{})
	s.sorted = s.sorted[:0]
	clear(s.members(emptyArchetype))
	for _, want := range signatures[1:] {
		s.addArchetype(want) // The reader has refused any that is too large.
	}
	clear(s.alive)
	for slot := s.floor; slot < s.config.Capacity; slot++ {
		if index := s.archetypeOf[slot]; index != ecs.FreeSlot {
			s.alive.add(slot)
			s.addToArchetype(slot, int(index))
		}
	}
}
