package sim

import "iter"

// A Component is one world's handle to its values of type T.
type Component[T any] struct {
	loop loop
	// index is the component's ID minus 1, and its bit in a signature.
	index uint8
	// values is indexed by slot, so a value stays put when its entity changes
	// archetype. It is never reallocated, so queries can share it.
	values []T
	// staged holds the values given to With until the phase ends. Keeping them
	// here saves a Value from boxing one.
	staged []T
}

// A handle is a Component of any type.
type handle interface {
	owner() *World
	setStaged(e Entity, i int) error
	dropStaged()
	Remove(Entity) error
}

func (c *Component[T]) owner() *World { return c.loop.world }

// Has reports whether e is alive and has the component.
func (c *Component[T]) Has(e Entity) bool {
	w := c.loop.world
	return w.Alive(e) && w.archetypeAt(e.Slot()).signature.has(c.index)
}

// Get returns e's value, or nil if e is dead or lacks one. The pointer is
// valid until the component is removed or the world restored.
func (c *Component[T]) Get(e Entity) *T {
	if !c.Has(e) {
		return nil
	}
	return &c.values[e.slot]
}

// Set gives e the value, in place of any it has. If e is dead, it returns
// [ErrInvalidArgument]. Adding the component panics if a running loop covers
// e or would come to; see [Component.SetLater].
func (c *Component[T]) Set(e Entity, value T) error {
	w := c.loop.world
	if !w.Alive(e) {
		return errDead("set "+w.components[c.index].name+" on", e)
	}
	if w.mayRefuse() {
		w.mustAllowChange()
	}
	if !w.archetypeAt(e.Slot()).signature.has(c.index) {
		if err := w.toggle(e.Slot(), c.index); err != nil {
			return err
		}
	}
	c.values[e.slot] = value
	return nil
}

// Remove takes the component from e, if e has it. If e is dead, it returns
// [ErrInvalidArgument]. It panics if a running loop covers e; see
// [Component.RemoveLater].
func (c *Component[T]) Remove(e Entity) error {
	w := c.loop.world
	if !w.Alive(e) {
		return errDead("remove "+w.components[c.index].name+" from", e)
	}
	if !w.archetypeAt(e.Slot()).signature.has(c.index) {
		return nil
	}
	return w.toggle(e.Slot(), c.index)
}

// Len returns the number of entities that have the component.
func (c *Component[T]) Len() int {
	archetypes := c.loop.world.archetypes
	n := 0
	for i := range archetypes {
		if archetypes[i].signature.has(c.index) {
			n += archetypes[i].count
		}
	}
	return n
}

// All yields each entity that has the component, with its value: archetypes
// in the order they came into being, and each by ascending slot. Loops may nest.
func (c *Component[T]) All() iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		values := c.values
		// Equal lengths leave one bounds check for each entity.
		generations := c.loop.world.generations[:len(values)]
		for slot := range c.loop.slots() {
			if !yield(Entity{uint16(slot), generations[slot]}, &values[slot]) {
				return
			}
		}
	}
}
