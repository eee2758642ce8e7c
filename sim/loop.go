package sim

import (
	"iter"
	"slices"
)

// A loop visits the entities that have some components. While it runs, the
// world refuses any change that would alter what it visits.
type loop struct {
	world *World
	// want holds the components that an entity must have. It is empty for
	// [World.All].
	want signature
	// without holds those that it must lack.
	without signature
}

// covers reports whether the loop visits the archetype with a signature.
func (l *loop) covers(s *signature) bool { return s.covers(&l.want) && !s.meets(&l.without) }

// slots yields the slots that the loop covers. It is small and has no defer,
// so that it inlines with the caller's loop body. The engine forgets the loops
// that a panic leaves behind.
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
	// archetype is the index of the one being visited. The zero visit starts
	// after the empty archetype, which no query covers.
	archetype int
	// left counts the archetype's entities that are still to come, so that the
	// search stops at the last one and not at the end of the set.
	left   int
	cursor cursor
}

// next returns the next batch of slots, or none at the end.
func (v *visit) next(l *loop) []uint16 {
	w := l.world
	for v.left == 0 {
		v.archetype++
		if v.archetype >= len(w.archetypes) {
			return nil
		}
		if a := &w.archetypes[v.archetype]; a.count > 0 && l.covers(&a.signature) {
			v.left = a.count
			v.cursor.start(w.members(v.archetype), w.floor)
		}
	}
	batch := v.cursor.next()
	v.left -= len(batch)
	return batch
}

func (l *loop) begin() { l.world.loops = append(l.world.loops, l) }

// end takes l off the running loops. If it is not there, a new phase has
// emptied the list while l ran.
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
		w.allLoop.begin()
		for slot := range w.alive.from(w.floor) {
			if !yield(w.entityAt(slot)) {
				break
			}
		}
		w.allLoop.end()
	}
}

const disturbsLoop = "sim: this change would disturb a running loop; use CreateLater, DestroyLater, SetLater or RemoveLater"

// mustAllowMove panics if a running loop covers the archetype with this signature.
// [World.All] goes by slot, so a move between archetypes does not disturb it.
func (w *World) mustAllowMove(s *signature) {
	for _, l := range w.loops {
		if l != &w.allLoop && l.covers(s) {
			panic(disturbsLoop)
		}
	}
}

// mustAllowCreateOrDestroy panics if the world may not change, or if
// [World.All] is running.
func (w *World) mustAllowCreateOrDestroy() {
	w.mustAllowChange()
	if slices.Contains(w.loops, &w.allLoop) {
		panic(disturbsLoop)
	}
}

// join returns a loop over the entities that all the given loops visit.
func join(loops ...*loop) loop {
	joined := loop{world: loops[0].world}
	for _, l := range loops {
		if l.world != joined.world {
			panic(mixesWorlds)
		}
		joined.want = joined.want.union(&l.want)
	}
	return joined
}

const mixesWorlds = "sim: cannot join components of different worlds; keep handles in Setup, not in package variables"

// excluding returns a loop over l's entities that have none of the components.
func (l loop) excluding(components []AnyComponent) loop {
	for _, c := range components {
		other := c.ownLoop()
		if other.world != l.world {
			panic(mixesWorlds)
		}
		l.without = l.without.union(&other.want)
	}
	return l
}
