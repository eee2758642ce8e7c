package sim

import (
	"iter"
	"math/bits"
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
	visit:
		for a := l.next(0); a != 0; a = l.next(a) {
			members := l.world.members(a)
			for i := l.world.floor >> 6; i < len(members); i++ {
				for word := members[i]; word != 0; word &= word - 1 {
					if !yield(i<<6 | bits.TrailingZeros64(word)) {
						break visit
					}
				}
			}
		}
		l.end()
	}
}

// next returns the first archetype after a that has entities to visit, or 0.
func (l *loop) next(a int) int {
	archetypes := l.world.archetypes
	for a++; a < len(archetypes); a++ {
		if archetypes[a].count > 0 && archetypes[a].signature.covers(&l.want) {
			return a
		}
	}
	return 0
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
