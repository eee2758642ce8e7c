package sim

import (
	"slices"

	"github.com/laige-go/laige/internal/fault"
)

// An archetype is a set of components, and the entities with exactly that set.
type archetype struct {
	signature signature
	list      [maxPerEntity]uint8
	length    int
	count     int // of entities
}

// components returns the component indexes in ascending order.
func (a *archetype) components() []uint8 { return a.list[:a.length] }

// toggle adds component c to a live slot that lacks it, or removes it.
func (w *World) toggle(slot int, c uint8) error {
	from := int(w.archetypeOf[slot])
	want := w.archetypes[from].signature.toggled(c)
	w.mayChange()
	w.mayMove(&w.archetypes[from].signature)
	w.mayMove(&want)

	// A hint is checked before use, so a restore need not clear it.
	hint := &w.hints[(from*37+int(c))%len(w.hints)]
	if int(*hint) >= len(w.archetypes) || w.archetypes[*hint].signature != want {
		to, err := w.archetypeFor(want)
		if err != nil {
			return err
		}
		*hint = uint16(to)
	}
	w.leave(slot)
	w.join(slot, int(*hint))
	w.churn++
	return nil
}

func (s *state) join(slot, archetype int) {
	s.archetypeOf[slot] = uint16(archetype)
	s.archetypes[archetype].count++
	s.members(archetype).add(slot)
}

func (s *state) leave(slot int) {
	archetype := int(s.archetypeOf[slot])
	s.archetypes[archetype].count--
	s.members(archetype).remove(slot)
}

// archetypeFor finds the archetype with a signature, or brings it into being.
func (s *state) archetypeFor(want signature) (int, error) {
	for i := range s.archetypes {
		if s.archetypes[i].signature == want {
			return i, nil
		}
	}
	a := archetype{signature: want}
	for c := range s.components {
		if !want.has(uint8(c)) {
			continue
		}
		if a.length == maxPerEntity {
			return 0, fault.Budget.Errorf("an entity can have at most %d components; merge some", maxPerEntity)
		}
		a.list[a.length] = uint8(c)
		a.length++
	}
	index := len(s.archetypes)
	if index > maxArchetypes {
		return 0, fault.Budget.Errorf("a world can have at most %d combinations of components; add them in one order, or use flags in place of tags", maxArchetypes)
	}
	s.archetypes = append(s.archetypes, a)
	clear(s.members(index)) // a restore may have dropped an archetype from here
	at := 0
	for at < len(s.sorted) && slices.Compare(s.archetypes[s.sorted[at]].components(), a.components()) < 0 {
		at++
	}
	s.sorted = slices.Insert(s.sorted, at, uint16(index))
	return index, nil
}
