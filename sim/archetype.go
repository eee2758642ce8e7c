package sim

import (
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/ecs"
)

// An archetype is a set of components, and the entities with exactly that set.
type archetype struct {
	signature signature
	// list[:length] spells out the signature. It is an array so that copying
	// an archetype into a snapshot shares no memory.
	list   [maxPerEntity]uint8
	length int
	// count is the number of entities.
	count int
	// singleton is set if one of the components is.
	singleton bool
}

// emptyArchetype is the index of the archetype without components, where every
// entity starts.
const emptyArchetype = 0

// components returns the component indexes in ascending order.
func (a *archetype) components() []uint8 { return a.list[:a.length] }

// toggle adds component c to a live slot that lacks it, or removes it.
func (w *World) toggle(slot int, c uint8) error {
	from := int(w.archetypeOf[slot])
	have := &w.archetypes[from].signature
	if w.mayRefuse() {
		w.mustAllowChange()
		w.mustAllowMove(have)
		w.mustAllowMove(new(have.toggled(c)))
	}

	// A hint is checked before use, so two keys may share one and a restore
	// need not clear it.
	hint := &w.hints[uint(from*37+int(c))%uint(len(w.hints))]
	if int(*hint) >= len(w.archetypes) || !w.archetypes[*hint].signature.differsOnlyIn(have, c) {
		to, err := w.archetypeFor(have.toggled(c))
		if err != nil {
			return err
		}
		*hint = uint16(to)
	}
	w.removeFromArchetype(slot, from)
	w.addToArchetype(slot, int(*hint))
	w.churn++
	return nil
}

// These two index the membership directly, because slicing out the set first
// takes a good part of a change's time.

func (s *state) addToArchetype(slot, archetype int) {
	s.archetypeOf[slot] = uint16(archetype)
	s.archetypes[archetype].count++
	s.membership[archetype*len(s.alive)+slot>>6] |= 1 << (slot & 63)
}

func (s *state) removeFromArchetype(slot, archetype int) {
	s.archetypes[archetype].count--
	s.membership[archetype*len(s.alive)+slot>>6] &^= 1 << (slot & 63)
}

// archetypeFor finds the archetype with a signature, or brings it into being.
func (s *state) archetypeFor(want signature) (int, error) {
	for i := range s.archetypes {
		if s.archetypes[i].signature == want {
			return i, nil
		}
	}
	// The empty archetype does not count towards the limit.
	if limit := s.edition.MaxArchetypes(); len(s.archetypes) > limit {
		return 0, fault.Budget.Errorf("a world of edition %d can have at most %d combinations of components; add them in one order, or use flags in place of tags%s",
			s.edition, limit, s.upgradeHint())
	}
	return s.addArchetype(want)
}

func (s *schema) upgradeHint() string {
	if s.edition == ecs.Named {
		return ""
	}
	return ", or do without sim.EditionCPP"
}

// addArchetype brings an archetype into being, and returns its index.
func (s *state) addArchetype(want signature) (int, error) {
	a := archetype{signature: want}
	for c := range slotSet(want[:]).from(0) {
		if a.length == maxPerEntity {
			return 0, fault.Budget.Errorf("an entity can have at most %d components; merge some", maxPerEntity)
		}
		a.list[a.length] = uint8(c)
		a.length++
		a.singleton = a.singleton || s.components[c].singleton
	}
	index := len(s.archetypes)
	s.archetypes = append(s.archetypes, a)
	s.reserveMembers(len(s.archetypes))
	// A restore may have dropped an archetype from here and left its members.
	clear(s.members(index))
	rank, _ := slices.BinarySearchFunc(s.sorted, index, func(other uint16, index int) int {
		return slices.Compare(s.archetypes[other].components(), s.archetypes[index].components())
	})
	s.sorted = slices.Insert(s.sorted, rank, uint16(index))
	return index, nil
}
