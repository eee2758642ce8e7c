package sim

import (
	"iter"
	"slices"
)

// A loop visits the entities that have some components. While it runs, the
// world refuses any change that would alter what it visits.
type loop struct {
	world *World
	want  signature // empty for World.All
}

// slots is small and has no defer, so that it inlines with the caller's loop
// body. The engine forgets the loops that a panic leaves behind.
func (l *loop) slots() iter.Seq[int] {
	return func(yield func(int) bool) {
		l.begin()
		var v visit
	batches:
		for batch := v.next(l); len(batch) > 0; batch = v.next(l) {
			for _, slot := range batch {
				if !yield(int(slot)) {
					break batches
				}
			}
		}
		l.end()
	}
}

// A visit is a running loop's place.
type visit struct {
	archetype int
	left      int // of its entities
	members   cursor
}

func (v *visit) next(l *loop) []uint16 {
	for w := l.world; v.left == 0; {
		if v.archetype++; v.archetype >= len(w.archetypes) {
			return nil
		}
		if a := &w.archetypes[v.archetype]; a.signature.covers(&l.want) {
			v.left = a.count
			v.members.start(w.members(v.archetype), w.floor)
		}
	}
	batch := v.members.next()
	v.left -= len(batch)
	return batch
}

func (l *loop) begin() { l.world.loops = append(l.world.loops, l) }

func (l *loop) end() {
	w := l.world
	for i, running := range slices.Backward(w.loops) {
		if running == l {
			w.loops = slices.Delete(w.loops, i, i+1)
			return
		}
	}
	panic("sim: the engine stepped or restored inside a loop over its world; do that after the loop")
}

// All yields every live entity by ascending slot, singletons included.
func (w *World) All() iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		w.everything.begin()
		for slot := range w.alive.from(w.floor) {
			if !yield(w.entityAt(slot)) {
				break
			}
		}
		w.everything.end()
	}
}

const disturbs = "sim: this change would disturb a running loop; use CreateLater, DestroyLater, SetLater or RemoveLater"

// mayMove panics if a running loop covers the archetype with this signature.
func (w *World) mayMove(s *signature) {
	for _, l := range w.loops {
		if l != &w.everything && s.covers(&l.want) {
			panic(disturbs)
		}
	}
}

func (w *World) mayCreateOrDestroy() {
	w.mayChange()
	if slices.Contains(w.loops, &w.everything) {
		panic(disturbs)
	}
}

func join(loops ...*loop) loop {
	joined := loop{world: loops[0].world}
	for _, l := range loops {
		if l.world != joined.world {
			panic("sim: cannot join components of different worlds; keep handles in Setup, not in package variables")
		}
		joined.want = joined.want.union(&l.want)
	}
	return joined
}
