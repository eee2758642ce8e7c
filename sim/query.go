package sim

import "iter"

// A Query2 visits the entities that have two components.
type Query2[A, B any] struct {
	loop loop
	a    []A
	b    []B
}

// A Row2 points to one entity's values.
type Row2[A, B any] struct {
	a *A
	b *B
}

// Get returns the values in the order of the query's components.
func (r Row2[A, B]) Get() (*A, *B) { return r.a, r.b }

// Join2 returns a query for the entities that have both components.
// Make it once, in Setup. It panics if they belong to different worlds.
func Join2[A, B any](a *Component[A], b *Component[B]) *Query2[A, B] {
	return &Query2[A, B]{loop: join(&a.loop, &b.loop), a: a.values, b: b.values}
}

// All yields each entity and its values, in the order of [Component.All].
func (q *Query2[A, B]) All() iter.Seq2[Entity, Row2[A, B]] {
	return func(yield func(Entity, Row2[A, B]) bool) {
		// Equal lengths leave one bounds check for each entity.
		generations := q.loop.world.generations[:len(q.a)]
		a, b := q.a[:len(generations)], q.b[:len(generations)]
		for slot := range q.loop.slots() {
			if !yield(Entity{uint16(slot), generations[slot]}, Row2[A, B]{&a[slot], &b[slot]}) {
				return
			}
		}
	}
}

// A Query3 visits the entities that have three components.
type Query3[A, B, C any] struct {
	loop loop
	a    []A
	b    []B
	c    []C
}

// A Row3 points to one entity's values.
type Row3[A, B, C any] struct {
	a *A
	b *B
	c *C
}

// Get returns the values in the order of the query's components.
func (r Row3[A, B, C]) Get() (*A, *B, *C) { return r.a, r.b, r.c }

// Join3 returns a query for the entities that have all three components.
// Make it once, in Setup.
func Join3[A, B, C any](a *Component[A], b *Component[B], c *Component[C]) *Query3[A, B, C] {
	return &Query3[A, B, C]{loop: join(&a.loop, &b.loop, &c.loop), a: a.values, b: b.values, c: c.values}
}

// All yields each entity and its values, in the order of [Component.All].
func (q *Query3[A, B, C]) All() iter.Seq2[Entity, Row3[A, B, C]] {
	return func(yield func(Entity, Row3[A, B, C]) bool) {
		generations := q.loop.world.generations[:len(q.a)]
		a, b, c := q.a[:len(generations)], q.b[:len(generations)], q.c[:len(generations)]
		for slot := range q.loop.slots() {
			if !yield(Entity{uint16(slot), generations[slot]}, Row3[A, B, C]{&a[slot], &b[slot], &c[slot]}) {
				return
			}
		}
	}
}

// A Query4 visits the entities that have four components.
type Query4[A, B, C, D any] struct {
	loop loop
	a    []A
	b    []B
	c    []C
	d    []D
}

// A Row4 points to one entity's values.
type Row4[A, B, C, D any] struct {
	a *A
	b *B
	c *C
	d *D
}

// Get returns the values in the order of the query's components.
func (r Row4[A, B, C, D]) Get() (*A, *B, *C, *D) { return r.a, r.b, r.c, r.d }

// Join4 returns a query for the entities that have all four components.
// Make it once, in Setup.
func Join4[A, B, C, D any](a *Component[A], b *Component[B], c *Component[C], d *Component[D]) *Query4[A, B, C, D] {
	return &Query4[A, B, C, D]{loop: join(&a.loop, &b.loop, &c.loop, &d.loop), a: a.values, b: b.values, c: c.values, d: d.values}
}

// All yields each entity and its values, in the order of [Component.All].
func (q *Query4[A, B, C, D]) All() iter.Seq2[Entity, Row4[A, B, C, D]] {
	return func(yield func(Entity, Row4[A, B, C, D]) bool) {
		generations := q.loop.world.generations[:len(q.a)]
		a, b, c, d := q.a[:len(generations)], q.b[:len(generations)], q.c[:len(generations)], q.d[:len(generations)]
		for slot := range q.loop.slots() {
			if !yield(Entity{uint16(slot), generations[slot]}, Row4[A, B, C, D]{&a[slot], &b[slot], &c[slot], &d[slot]}) {
				return
			}
		}
	}
}
