package journal

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/internal/state/graph"
)

// A scribble is a world whose regions are any bytes at all.
type scribble struct {
	canon.State
	feed Feed
}

func newScribble() *scribble {
	schema := &canon.Schema{ECS: &ecs.Schema{Config: ecs.Config{Capacity: 5000}}, Tracked: []string{"v"}}
	schema.Seal()
	return &scribble{State: canon.State{Schema: schema, Regions: make([][]byte, schema.RegionCount())}}
}

func (s *scribble) View() *canon.State          { return &s.State }
func (s *scribble) Peek() (*canon.State, error) { return &s.State, nil }
func (s *scribble) AppendHints(b []byte) []byte { return b }
func (s *scribble) TickID() TickID              { return TickID{} }
func (s *scribble) Feed() *Feed                 { return &s.feed }

// edit resizes a region, or changes some of its bytes.
func (s *scribble) edit(r *rand.Rand) {
	region := []int{ecs.Generations, ecs.FirstColumn + graph.Data}[r.IntN(2)]
	b := s.Regions[region]
	if len(b) == 0 || r.IntN(3) == 0 {
		b = resize(b, r.IntN(10000), r.IntN(2) == 0)
	}
	for range min(r.IntN(40), len(b)) {
		b[r.IntN(len(b))] = byte(r.Uint32())
	}
	s.Regions[region] = b
}

func sameRegions(a, b *canon.State) bool { return slices.EqualFunc(a.Regions, b.Regions, bytes.Equal) }

func TestATickCanBeMadeUnmadeAndStored(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	world := newScribble()
	var j Journal
	j.Follow(world)
	tape := NewTape(j.State())
	defer tape.Close()
	for range 100 {
		before := world.Clone()
		world.edit(r)
		world.feed.BeginTick([]byte("input"))
		for step := range r.IntN(4) {
			world.edit(r)
			world.feed.EndStep(step)
		}
		world.Tick++
		world.feed.EndTick(nil)

		tick, ok := ParseRecord(world.Tick, j.Latest().AppendRecord(nil))
		state := before.Clone()
		tick.Apply(state)
		if !ok || string(tick.Input) != "input" || !sameRegions(state, &world.State) || !sameRegions(j.State(), state) {
			t.Fatalf("tick %d does not lead to the world", world.Tick)
		}
		tick.Undo(state, nil)
		tape.Append(&tick)
		taped, err := tape.Transition(world.Tick)
		if err != nil || !sameRegions(state, before) || !sameRegions(taped.State, before) || state.Tick != before.Tick {
			t.Fatalf("tick %d does not lead back (%v)", world.Tick, err)
		}
	}
}

func TestAChangeMustFit(t *testing.T) {
	const data = ecs.FirstColumn + graph.Data
	// The region has the bytes 1, 2, 3.
	for name, c := range map[string]struct {
		change []byte
		fits   bool
	}{
		"a patch":                    {[]byte{data, 3, 3, 1, 1, 9, 0}, true},
		"dropping a cleared byte":    {[]byte{data, 3, 2, 1, 2, 0xfd, 0}, true},
		"dropping another byte":      {[]byte{data, 3, 2, 0}, false},
		"a wrong old length":         {[]byte{data, 2, 2, 0}, false},
		"a patch past the end":       {[]byte{data, 3, 3, 1, 3, 9, 0}, false},
		"a patch that is cut off":    {[]byte{data, 3, 3, 2, 0, 9}, false},
		"a region that comes twice":  {[]byte{data, 3, 3, 0, data, 3, 3, 0}, false},
		"a region that is not there": {[]byte{99, 0, 0, 0}, false},
		"growing past the budget":    {[]byte{data, 3, 101, 0}, false},
	} {
		world := newScribble()
		world.Regions[data] = []byte{1, 2, 3}
		if err := apply(&world.State, c.change, forward, &Budget{StateBytes: 100, Work: 1000}); (err == nil) != c.fits {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestStepsMustComeInOrder(t *testing.T) {
	schema := &canon.Schema{Steps: []string{"move"}}
	for want, lists := range map[bool][][]Label{
		true:  {{}, {BetweenTicks, AfterRestore, BetweenTicks, FirstSystem, FirstSystem + 1}},
		false: {{FirstSystem, BetweenTicks}, {FirstSystem, FirstSystem}, {FirstSystem + 2}},
	} {
		for _, labels := range lists {
			tick := Tick{Ran: true}
			for _, l := range labels {
				tick.steps = appendStepHead(tick.steps, l)
			}
			if tick.IsWellFormed(schema) != want {
				t.Errorf("%v should give %t", labels, want)
			}
		}
	}
}
