// Package fake is an engine without package sim, for the tests of code that must
// work with any engine. Its state is four numbers, v[0] to v[3], and has no entities.
package fake

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/marks"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/state/layout"
)

// A Step is one part of every tick.
type Step struct {
	Name string
	Run  func(e *Engine, input []byte) error
}

// An Engine implements [engine.Engine].
type Engine struct {
	V [4]int64

	// Hidden is what a faulty game keeps outside its state.
	Hidden int64

	// NewErr is what New returns.
	NewErr error

	steps  []Step
	schema *canon.Schema
	tick   uint64
	id     journal.TickID
	feed   journal.Feed
}

// New returns an engine at tick 0.
func New(steps ...Step) *Engine {
	schema := &canon.Schema{Game: "fake", Tracked: []string{"v"}}
	for _, step := range steps {
		schema.Steps = append(schema.Steps, step.Name)
	}
	return &Engine{steps: steps, schema: schema.Seal(), id: journal.NewTickID()}
}

// Add returns a step that adds to one of the numbers.
func Add(name string, index int, amount int64) Step {
	return Step{name, func(e *Engine, _ []byte) error {
		e.V[index] += amount
		return nil
	}}
}

// Inputs yields an input for each tick: the low byte of its number.
func Inputs(ticks int) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for tick := 1; tick <= ticks && yield([]byte{byte(tick)}, nil); tick++ {
		}
	}
}

var (
	le       = binary.LittleEndian
	number   = &graph.Type{Kind: graph.Number, Name: "int64", Number: layout.Int64}
	numbers  = &graph.Type{Kind: graph.Array, Name: "[4]int64", Len: 4, Elem: number}
	pointer  = &graph.Type{Kind: graph.Pointer, Name: "*[4]int64", Elem: numbers}
	rootList = &graph.Type{Kind: graph.Struct, Name: "tracked", Fields: []graph.Field{{Name: "v", Type: pointer}}}

	types, typeIndexes = graph.AppendTypes(nil, []*graph.Type{rootList})
)

// View returns a new state each time.
func (e *Engine) View() *canon.State {
	const one = 1 << 32
	blocks := le.AppendUint64(le.AppendUint64(nil, one), one+uint64(typeIndexes[numbers]))
	// The data starts with the pointer to block 1.
	data, _ := binary.Append(le.AppendUint64(nil, 1), le, e.V)
	return &canon.State{Schema: e.schema, Tick: e.tick, Regions: [][]byte{slices.Clone(types), blocks, data, nil}}
}

func (e *Engine) Peek() (*canon.State, error) { return e.View(), nil }
func (e *Engine) AppendHints(b []byte) []byte { return b }
func (e *Engine) TickID() journal.TickID      { return e.id }
func (e *Engine) Feed() *journal.Feed         { return &e.feed }
func (e *Engine) Tick() uint64                { return e.tick }
func (e *Engine) Losses() []fields.Loss       { return nil }
func (e *Engine) Members() []string           { return nil }

func (e *Engine) Traits() engine.Traits       { return engine.Traits{} }
func (e *Engine) New() (engine.Engine, error) { return New(e.steps...), e.NewErr }

func (e *Engine) Marks() *marks.Log            { return nil }
func (e *Engine) OwnSaves() engine.Engine      { return nil }
func (e *Engine) ChangedConstant() fields.Thaw { return fields.Thaw{} }

func (e *Engine) Step(input []byte) (failure error) {
	e.feed.BeginTick(input)
	e.tick++
	e.id = journal.NewTickID()
	for i := 0; i < len(e.steps) && failure == nil; i++ {
		if err := e.steps[i].Run(e, input); err != nil {
			failure = &engine.Failure{Tick: e.tick, Step: e.steps[i].Name, Err: err}
		}
		e.feed.EndStep(i)
	}
	e.feed.EndTick(failure)
	return failure
}

type snapshot struct{ state *canon.State }

func (s snapshot) Tick() uint64 { return s.state.Tick }

func (e *Engine) Save(engine.Snapshot) (engine.Snapshot, error) { return snapshot{e.View()}, nil }
func (e *Engine) Load(s engine.Snapshot) error                  { return e.LoadState(s.(snapshot).state) }

func (e *Engine) LoadState(s *canon.State) error {
	e.tick = s.Tick
	_, err := binary.Decode(s.Image()[graph.Data][8:], le, &e.V)
	e.feed.Restored(e.tick)
	return err
}

func (e *Engine) Rewrite(s *canon.State) error {
	_, err := binary.Decode(s.Image()[graph.Data][8:], le, &e.V)
	return err
}

// Box plays some ticks, and returns a black box of them. It calls after, if that is set, after each.
func (e *Engine) Box(ticks int, after func()) *boxfile.File {
	var j journal.Journal
	var records [][]byte
	j.Follow(e)
	defer j.Stop()
	first := j.State().Clone()
	j.OnTick = func(t *journal.Tick) { records = append(records, t.AppendRecord(nil)) }
	for input := range Inputs(ticks) {
		if e.Step(input) != nil {
			break
		}
		if after != nil {
			after()
		}
	}
	if j.CatchUp(); !j.Latest().IsEmpty() {
		j.OnTick(j.Latest())
	}
	data := boxfile.Pack(boxfile.Header{FromSetup: first.Tick == 0}, first, records)
	file, err := boxfile.Check(bytes.NewReader(data), int64(len(data)), boxfile.UntrustedLimits)
	if err != nil {
		panic(err)
	}
	return file
}
