package sim

import "iter"

// An AnyComponent is a [*Component] of any type.
type AnyComponent interface{ ownLoop() *loop }

func (c *Component[T]) ownLoop() *loop { return &c.loop }

// A Query1 visits some of the entities that have one component.
type Query1[A any] struct{ component Component[A] }

// All yields each entity and its value, in the order of [Component.All].
func (q *Query1[A]) All() iter.Seq2[Entity, *A] { return q.component.All() }

// Without returns a query for the entities that have c and none of the others.
// Make it once, in Setup. It panics if they belong to different worlds.
func (c *Component[T]) Without(others ...AnyComponent) *Query1[T] {
	return &Query1[T]{Component[T]{loop: c.loop.excluding(others), values: c.values}}
}

// Without returns a query like q that passes over entities with any of the components.
func (q Query2[A, B]) Without(components ...AnyComponent) *Query2[A, B] {
	q.loop = q.loop.excluding(components)
	return &q
}

// Without returns a query like q that passes over entities with any of the components.
func (q Query3[A, B, C]) Without(components ...AnyComponent) *Query3[A, B, C] {
	q.loop = q.loop.excluding(components)
	return &q
}

// Without returns a query like q that passes over entities with any of the components.
func (q Query4[A, B, C, D]) Without(components ...AnyComponent) *Query4[A, B, C, D] {
	q.loop = q.loop.excluding(components)
	return &q
}
