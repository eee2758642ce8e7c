package sim

import (
	"fmt"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/state/ecs"
)

// An Entity identifies one thing in a world. It is plain data, so a component
// may hold one. The zero Entity is never alive.
type Entity struct{ slot, generation uint16 }

// Slot returns the entity's position in the world, which reports print as
// entity[slot]. The first entity gets the highest slot.
func (e Entity) Slot() int { return int(e.slot) }

// Generation tells apart the entities that have held one slot. It counts from
// 1 and wraps after 65535.
func (e Entity) Generation() int { return int(e.generation) }

func (e Entity) String() string { return fmt.Sprintf("entity[%d]#%d", e.slot, e.generation) }

// Len returns the number of live entities.
func (w *World) Len() int { return w.live }

// Alive reports whether e was created and has not been destroyed.
func (w *World) Alive(e Entity) bool {
	return int(e.slot) < len(w.generations) && w.generations[e.slot] == e.generation && w.alive.has(int(e.slot))
}

// Create makes an entity and gives it the values, in order. In a full world
// it returns [ErrBudgetExhausted]. It panics if a running loop would visit
// the entity; see [World.CreateLater].
func (w *World) Create(values ...Value) (Entity, error) {
	if w.mayRefuse() {
		w.mustAllowCreateOrDestroy()
	}
	var slot int
	top := len(w.freed) - 1
	switch {
	case top >= 0:
		slot = int(w.freed[top])
		w.freed = w.freed[:top]
	case w.floor > 0:
		w.floor--
		slot = w.floor
		w.generations[slot] = 1
	default:
		return Entity{}, fault.Budget.Errorf("the world is full at %d entities; raise Config.Capacity (entity_budget in a config file)", w.live)
	}
	w.live++
	w.alive.add(slot)
	w.addToArchetype(slot, emptyArchetype)
	e := w.entityAt(slot)
	for _, v := range values {
		if err := w.mustBeCurrent(v).set(e); err != nil {
			w.free(slot)
			return Entity{}, err
		}
	}
	return e, nil
}

// Destroy removes an entity and its components. If the entity is dead or a
// singleton, it returns [ErrInvalidArgument]. It panics if a running loop
// covers the entity; see [World.DestroyLater].
func (w *World) Destroy(e Entity) error {
	if !w.Alive(e) {
		return errDead("destroy", e)
	}
	if w.isSingleton(e.Slot()) {
		return fault.Invalid.Errorf("cannot destroy %v: a singleton lives as long as its world", e)
	}
	w.free(e.Slot())
	return nil
}

// Clear destroys every entity but the singletons, by ascending slot.
// It panics where [World.Destroy] would.
func (w *World) Clear() {
	for slot := range w.alive.from(w.floor) {
		if !w.isSingleton(slot) {
			w.free(slot)
		}
	}
}

// free destroys the entity in a live slot, and makes that slot the next to be used.
func (w *World) free(slot int) {
	if w.mayRefuse() {
		w.mustAllowCreateOrDestroy()
		w.mustAllowMove(&w.archetypeAt(slot).signature)
	}
	w.removeFromArchetype(slot, int(w.archetypeOf[slot]))
	w.archetypeOf[slot] = ecs.FreeSlot
	w.alive.remove(slot)
	w.live--
	// The generation skips 0 when it wraps, so the zero Entity is never alive.
	w.generations[slot] = max(w.generations[slot]+1, 1)
	w.freed = append(w.freed, uint16(slot))
}

func (s *state) entityAt(slot int) Entity { return Entity{uint16(slot), s.generations[slot]} }

func (s *state) isSingleton(slot int) bool { return s.archetypeAt(slot).singleton }

func errDead(verb string, e Entity) error {
	return fault.Invalid.Errorf("cannot %s %v: it is not alive; test World.Alive first", verb, e)
}
