package sim

import (
	"iter"
	"reflect"

	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/state/layout"
	"github.com/laige-go/laige/sim/prng"
)

// Checksum returns a number that is equal for two worlds of one game exactly
// when their [World.Fields] are, barring a chance of 1 in 2^64. It is the same
// on every target and in every release, so peers can exchange it and games can
// store it.
//
// Unlike the hash of the C++ engine it sees which entity has which components.
// It does not cover the tick.
func (w *World) Checksum() uint64 { return w.checksummer.Checksum(w.view(), nil) }

// Fields yields the whole state as names and readable values. Names have no
// spaces, and values whose bits differ never print alike:
//
//	entity[62].generation   1
//	entity[62].Velocity.X   -0.25
//	rng[spawn].draws        17
//	free[0]                 entity[61]#2
//	archetype[0]            Position+Velocity
//	game.Units[3].Name      "ann"
//
// free is the stack of freed slots from the bottom, each as the entity it
// will become; archetype is the order in which loops visit them. In edition 2
// a system's generator is listed from its first draw on, and the values of
// [Track] come last.
func (w *World) Fields() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		// The loop's body may use the world's viewer and its tracker.
		var image graph.Image
		if tracker := w.tracker; tracker != nil {
			image.CopyFrom(tracker.View())
		}
		fields.Printed(new(viewer).view(&w.state, &image).Fields())(yield)
	}
}

// view returns the world in canonical form. It is valid until the next call.
func (w *World) view() *canon.State {
	var image *graph.Image
	if tracker := w.tracker; tracker != nil {
		image = tracker.View()
	}
	return w.viewer.view(&w.state, image)
}

// A viewer shows a state in canonical form. Where that is how Go has the bytes
// anyway, as it mostly is, the view shares them.
type viewer struct {
	result canon.State

	// scratch holds, for each region, the bytes that had to be encoded.
	scratch [][]byte

	// signatures gathers the archetypes' signatures, and bot holds the bot's generator.
	signatures []signature
	bot        [1]prng.Rand
}

// The layouts of the regions that are not columns.
var (
	generatorLayout = mustLayout[prng.Rand]()
	signatureLayout = mustLayout[signature]()
	slotLayout      = mustLayout[uint16]()
)

func mustLayout[T any]() *layout.Layout {
	l, err := layout.Of(reflect.TypeFor[T]())
	if err != nil {
		panic(err)
	}
	return l
}

// view takes the image of the tracked values, if the state has any.
func (v *viewer) view(s *state, image *graph.Image) *canon.State {
	schema := s.inCanonicalForm()
	if len(v.scratch) != schema.RegionCount() {
		v.scratch = make([][]byte, schema.RegionCount())
		v.result.Regions = make([][]byte, schema.RegionCount())
		v.signatures = make([]signature, 0, cap(s.archetypes))
	}
	show := func(region int, l *layout.Layout, memory []byte) {
		v.result.Regions[region] = l.Canonical(memory, &v.scratch[region])
	}
	v.result.Schema, v.result.Revision = schema, nil
	v.result.Tick = s.tick
	v.bot[0] = s.botRand
	show(ecs.Generators, generatorLayout, layout.Memory(v.bot[:]))
	copy(v.result.Bot[:], v.result.Regions[ecs.Generators])

	v.signatures = v.signatures[:0]
	for i := range s.archetypes {
		v.signatures = append(v.signatures, s.archetypes[i].signature)
	}
	show(ecs.Generators, generatorLayout, layout.Memory(s.rands))
	show(ecs.Archetypes, signatureLayout, layout.Memory(v.signatures))
	show(ecs.FreeStack, slotLayout, layout.Memory(s.freed))
	show(ecs.Generations, slotLayout, layout.Memory(s.generations[s.floor:s.config.Capacity]))
	show(ecs.ArchetypeOf, slotLayout, layout.Memory(s.archetypeOf[s.floor:s.config.Capacity]))
	for c := range s.components {
		show(ecs.FirstColumn+c, s.components[c].Layout, s.usedColumn(c))
	}
	if schema.HasImage() {
		*v.result.Image() = *image
	}
	return &v.result
}

// inCanonicalForm is describe, but does that work only while Setup may still add to the schema.
func (s *schema) inCanonicalForm() *canon.Schema {
	if s.canonical == nil {
		return s.describe()
	}
	return s.canonical
}

// describe returns the schema in canonical form.
func (s *schema) describe() *canon.Schema {
	entities := &ecs.Schema{Edition: s.edition, Config: s.config.canonical(), Systems: s.systemNames, Order: s.order}
	for _, c := range s.components {
		entities.Components = append(entities.Components, ecs.Component{Name: c.name, Type: c.Type, Singleton: c.singleton})
	}
	described := &canon.Schema{Game: s.game, ECS: entities, Tracked: s.trackedNames}
	return described.Seal()
}

func (c Config) canonical() ecs.Config {
	return ecs.Config{
		TickRate: c.TickRate, Capacity: c.Capacity, ChurnBudget: c.ChurnBudget,
		Seed: c.Seed, Backend: uint32(c.Backend), Nondeterministic: c.Nondeterministic,
	}
}
