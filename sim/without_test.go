package sim_test

import (
	"encoding/json"
	"iter"
	"slices"
	"testing"

	"github.com/laige-go/laige/sim"
)

func visited[V any](all iter.Seq2[sim.Entity, V]) (slots []int) {
	for e := range all {
		slots = append(slots, e.Slot())
	}
	return slots
}

func TestWithout(t *testing.T) {
	w := must(sim.NewEngine(game(4, func(w *sim.World) {
		a, b, c, d := sim.Register[int8](w), sim.Register[int16](w), sim.Register[int32](w), sim.Register[int64](w)
		dead, asleep := sim.Register[Tag](w), sim.Register[bool](w)
		for _, more := range [][]sim.Value{nil, {dead.With(Tag{})}, {asleep.With(true)}} {
			must(w.Create(append(more, a.With(1), b.With(2), c.With(3), d.With(4))...))
		}
		both := sim.Join2(a, b)
		for i, got := range [][]int{
			visited(a.Without(dead, asleep).All()),
			visited(both.Without(dead).Without(asleep).All()),
			visited(sim.Join3(a, b, c).Without(dead, asleep).All()),
			visited(sim.Join4(a, b, c, d).Without(dead, asleep).All()),
		} {
			if !slices.Equal(got, []int{3}) {
				t.Errorf("query %d visits %v", i+1, got)
			}
		}
		if len(visited(both.All())) != 3 {
			t.Error("Without has changed the query that it came from")
		}
	}))).World()

	dead := sim.Lookup[Tag](w)
	corpse := slices.Collect(w.All())[1]
	for range sim.Lookup[int8](w).Without(dead).All() {
		// The loop does not cover the corpse, and would if it came to life.
		check(sim.Lookup[int16](w).Remove(corpse))
		wantPanic(t, "disturb a running loop", func() { dead.Remove(corpse) })
	}
	other := must(sim.NewEngine(game(1, func(w *sim.World) { sim.Register[Tag](w) }))).World()
	wantPanic(t, "different worlds", func() { dead.Without(sim.Lookup[Tag](other)) })
}

func TestAnEntityInACommand(t *testing.T) {
	w := must(sim.NewEngine(game(4, func(w *sim.World) { sim.Singleton[int8](w) }))).World()
	live, dead := must(w.Create()), must(w.Create())
	check(w.Destroy(dead))
	command := live.Append([]byte{9})
	if got, ok := w.ReadEntity(command[1:]); !ok || got != live || string(command) != "\x09\x02\x00\x01\x00" {
		t.Errorf("got %v from %x", got, command)
	}
	// These are short, dead, not yet born, never used, out of range, and the singleton.
	for _, forged := range [][]byte{command[2:], dead.Append(nil), {1, 0, 2, 0}, {0, 0, 0, 0}, {255, 255, 1, 0}, {3, 0, 1, 0}} {
		if got, ok := w.ReadEntity(forged); ok || got != (sim.Entity{}) {
			t.Errorf("got %v from %x", got, forged)
		}
	}

	text := must(json.Marshal(map[sim.Entity]sim.Entity{live: dead}))
	var back map[sim.Entity]sim.Entity
	check(json.Unmarshal(text, &back))
	if string(text) != `{"entity[2]#1":"entity[1]#1"}` || back[live] != dead {
		t.Errorf("got %v from %s", back, text)
	}
	for _, bad := range []string{`"entity[65536]#1"`, `"entity[1]#1 "`, `""`, `7`, `[]`} {
		wantError(t, json.Unmarshal([]byte(bad), &dead), sim.ErrMalformedInput, "is not an entity")
	}
	check(json.Unmarshal([]byte("{ }"), &dead))
}
