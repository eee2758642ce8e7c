package sim

import (
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/sim/prng"
)

// These are the limits of the C++ engine.
const (
	maxCapacity   = ecs.MaxCapacity
	maxComponents = ecs.MaxComponents
	maxPerEntity  = ecs.MaxPerEntity
	maxSystems    = ecs.MaxSystems
)

// reservedArchetypes is how many archetypes a world has room for from the
// start, with the empty one. Only edition 2 can need more, and then allocates.
const reservedArchetypes = 257

// A state is everything but the tracked values that decides a world's future. It
// holds no pointers into other states, so copying its slices is a complete snapshot.
//
// Slots are handed out from the top, so those below floor have never been
// used: they are in no slotSet, and nothing else stored for them matters.
type state struct {
	*schema

	tick uint64
	// tickID identifies the execution of that tick which led here.
	tickID journal.TickID
	// unfinished is set if that execution failed, or has systems left to run.
	unfinished bool

	// live is the number of entities.
	live  int
	floor int
	// freed is the top of the stack of free slots. The slots below floor lie
	// under it, and need no listing.
	freed []uint16

	alive slotSet
	// generations and archetypeOf are indexed by slot. A freed slot already has
	// the generation of its next entity, and the archetype ecs.FreeSlot.
	generations []uint16
	archetypeOf []uint16

	// archetypes are in the order they came into being, after the one for
	// entities without components. Loops visit them in this order.
	archetypes []archetype
	// sorted holds the indexes of all but the empty archetype, ordered by their
	// lists of components. The hash visits them in this order.
	sorted []uint16
	// membership holds a slotSet for each archetype, end to end. The sets past
	// the last archetype may hold stale bits from before a restore.
	membership []uint64

	// columns holds the memory behind each component's values, so that code
	// that is not generic can copy and hash them.
	columns [][]byte

	// rands holds each system's generator, in the order the systems were added.
	rands   []prng.Rand
	botRand prng.Rand
}

// A schema is what Setup fixes for good. Worlds and their snapshots share it.
type schema struct {
	game       string
	edition    ecs.Edition
	config     Config
	components []componentType
	// systemNames is in the order the systems were added, so an index is an id - 1.
	systemNames []string
	// order holds the indexes of the systems in the order they run.
	order []int
	// trackedNames is sorted, and empty until Setup has returned.
	trackedNames []string

	// canonical is all of the above in canonical form. It is nil during Setup.
	canonical *canon.Schema
}

// newState returns an empty state with room for the given number of archetypes.
func newState(s *schema, archetypes int) state {
	capacity := s.config.Capacity
	// The hash reads whole pages, so the tables are rounded up to them.
	slots := (capacity + pageSlots - 1) / pageSlots * pageSlots
	return state{
		schema:      s,
		floor:       capacity,
		freed:       make([]uint16, 0, capacity),
		alive:       make(slotSet, slots/64),
		generations: make([]uint16, slots),
		archetypeOf: make([]uint16, slots),
		archetypes:  make([]archetype, 1, archetypes),
		sorted:      make([]uint16, 0, archetypes),
		membership:  make([]uint64, archetypes*slots/64),
	}
}

// members returns the slots in an archetype.
func (s *state) members(archetype int) slotSet {
	return s.membership[archetype*len(s.alive):][:len(s.alive)]
}

// reserveMembers makes sure that there is a slotSet for the given number of archetypes. A
// running loop keeps the old memory, which is safe: nothing may change its set.
func (s *state) reserveMembers(archetypes int) {
	if missing := archetypes*len(s.alive) - len(s.membership); missing > 0 {
		s.membership = append(s.membership, make([]uint64, missing)...)
	}
}

// usedColumn returns the memory of a component's values in the slots that have ever been used.
func (s *state) usedColumn(c int) []byte {
	t := &s.components[c]
	if t.singleton {
		return s.columns[c]
	}
	return s.columns[c][s.floor*t.Stride:]
}

// archetypeAt returns the archetype of a live slot.
func (s *state) archetypeAt(slot int) *archetype { return &s.archetypes[s.archetypeOf[slot]] }

// encode returns the canonical bytes of a slot's component, in buf if they fit.
func (s *state) encode(buf []byte, c uint8, slot int) []byte {
	t := &s.components[c]
	if cap(buf) < t.Size {
		buf = make([]byte, t.Size)
	}
	t.Encode(buf[:t.Size], s.memory(c, slot))
	return buf[:t.Size]
}

// memory returns a slot's component as Go stores it.
func (s *state) memory(c uint8, slot int) []byte {
	t := &s.components[c]
	if t.singleton {
		return s.columns[c]
	}
	return s.columns[c][slot*t.Stride:][:t.Stride]
}
