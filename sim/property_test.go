package sim_test

import (
	"errors"
	"flag"
	"iter"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/laige-go/laige/sim"
)

type D uint32

// A twin is a world and its model.
type twin struct {
	*sim.Engine
	*model
}

func newTwin(capacity int) *twin {
	return &twin{must(sim.NewEngine(game(capacity, func(w *sim.World) {
		sim.Register[A](w)
		sim.Register[B](w)
		sim.Register[C](w)
		sim.Register[D](w)
	}))), newModel(capacity)}
}

// change sets a component, or removes it for a value of 0.
func change[T ~uint32](w *sim.World, e sim.Entity, value uint32) {
	if c := sim.Lookup[T](w); value == 0 {
		check(c.Remove(e))
	} else {
		check(c.Set(e, T(value)))
	}
}

func (tw *twin) change(e sim.Entity, id int, value uint32) {
	[]func(*sim.World, sim.Entity, uint32){change[A], change[B], change[C], change[D]}[id-1](tw.World(), e, value)
	if value == 0 {
		tw.remove(e.Slot(), id)
	} else {
		tw.set(e.Slot(), id, value)
	}
}

func (tw *twin) pick(t *rapid.T) sim.Entity {
	live := slices.Collect(tw.World().All())
	if len(live) == 0 {
		t.Skip("no entities")
	}
	return rapid.SampledFrom(live).Draw(t, "entity")
}

func (tw *twin) spawn(t *rapid.T, id int) {
	e, err := tw.World().Create()
	if full := len(tw.free) == 0; full != errors.Is(err, sim.ErrBudgetExhausted) {
		t.Fatalf("Create in a world with %d free slots: %v", len(tw.free), err)
	} else if full {
		return
	}
	if slot := tw.create(); e.Slot() != slot || e.Generation() != tw.generations[slot]+1 {
		t.Fatalf("created %v, want slot %d", e, slot)
	}
	if id > 0 {
		tw.change(e, id, uint32(e.Slot()+1))
	}
}

func slotsOf[T any](rows iter.Seq2[sim.Entity, T]) (slots []int) {
	for e := range rows {
		slots = append(slots, e.Slot())
	}
	return slots
}

func (tw *twin) compare(t *rapid.T) {
	w := tw.World()
	if got, want := w.Hash(), tw.hash(); got != want || w.Len() != len(tw.entities) {
		t.Fatalf("hash %016x with %d entities, want %016x with %d", got, w.Len(), want, len(tw.entities))
	}
	a, b, c, d := sim.Lookup[A](w), sim.Lookup[B](w), sim.Lookup[C](w), sim.Lookup[D](w)
	for i, order := range [][2][]int{
		{slotsOf(a.All()), tw.query(1)},
		{slotsOf(sim.Join2(d, b).All()), tw.query(2, 4)},
		{slotsOf(sim.Join3(a, b, c).All()), tw.query(1, 2, 3)},
		{slotsOf(sim.Join4(a, b, c, d).All()), tw.query(1, 2, 3, 4)},
	} {
		if !slices.Equal(order[0], order[1]) {
			t.Fatalf("a query of %d components visits %v, want %v", i+1, order[0], order[1])
		}
	}
	for e, row := range sim.Join2(d, b).All() {
		if d, b := row.Get(); uint32(*d) != tw.entities[e.Slot()][4] || uint32(*b) != tw.entities[e.Slot()][2] {
			t.Fatalf("%v has the wrong values", e)
		}
	}
}

func TestWorldAgainstModel(t *testing.T) {
	// A fixed seed, unless one is given to explore further.
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		check(flag.Set("rapid.seed", "1"))
	}
	type saved struct {
		snapshot *sim.Snapshot
		model    *model
	}
	rapid.Check(t, func(t *rapid.T) {
		capacity := rapid.SampledFrom([]int{3, 70, 300}).Draw(t, "capacity")
		tw, other := newTwin(capacity), newTwin(capacity)
		var saves []saved
		t.Repeat(map[string]func(*rapid.T){
			"create": func(t *rapid.T) {
				id := rapid.IntRange(0, 4).Draw(t, "component")
				for range rapid.SampledFrom([]int{1, 2, 140}).Draw(t, "count") {
					tw.spawn(t, id)
				}
			},
			"destroy": func(t *rapid.T) {
				e := tw.pick(t)
				check(tw.World().Destroy(e))
				tw.destroy(e.Slot())
			},
			"change": func(t *rapid.T) {
				e := tw.pick(t)
				for range rapid.IntRange(1, 5).Draw(t, "changes") {
					tw.change(e, rapid.IntRange(1, 4).Draw(t, "component"), rapid.Uint32Range(0, 3).Draw(t, "value"))
				}
			},
			"clear": func(*rapid.T) {
				tw.World().Clear()
				for _, slot := range tw.slots() {
					tw.destroy(slot)
				}
			},
			"step": func(t *rapid.T) {
				// Enough ticks on a still world for its caches to be hit.
				for range 40 {
					check(tw.Step(nil))
					tw.tick++
					tw.World().Hash()
				}
			},
			"snapshot": func(t *rapid.T) {
				i := rapid.IntRange(0, len(saves)).Draw(t, "into")
				if i == len(saves) {
					saves = append(saves, saved{snapshot: new(sim.Snapshot)})
				}
				tw.Snapshot(saves[i].snapshot)
				saves[i].model = tw.clone()
			},
			"restore": func(t *rapid.T) {
				if len(saves) == 0 {
					t.Skip("no snapshots")
				}
				if rapid.Bool().Draw(t, "fresh") {
					tw = newTwin(capacity)
				}
				s := saves[rapid.IntRange(0, len(saves)-1).Draw(t, "from")]
				check(tw.Restore(s.snapshot))
				tw.model = s.model.clone()
			},
			"swap": func(*rapid.T) { tw, other = other, tw },
			"": func(t *rapid.T) {
				tw.compare(t)
				got, want := sim.Diff(tw.World(), other.World(), 20), tw.diff(other.model, capacity)
				if got.Count != len(want) || !reflect.DeepEqual(got.Items, want[:min(len(want), 20)]) {
					t.Fatalf("diff = %v, want %v", got, want)
				}
			},
		})
	})
}
