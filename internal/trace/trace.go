// Package trace keeps the state after each system of a tick.
package trace

import (
	"cmp"
	"encoding/hex"
	"iter"
	"strconv"

	"github.com/laige-go/laige/internal/fields"
	"github.com/laige-go/laige/sim"
)

// A Trace keeps the state after each system of the latest tick. Running the
// tick again to find out would reroll a flaky bug. The zero value is ready.
type Trace struct {
	setup  bool
	input  []byte
	labels []string
	states []*sim.Snapshot // at least as many as labels

	engine *sim.Engine
	keep   func(label string) // t.record, bound once
}

// Setup keeps the state of an engine at tick 0.
func (t *Trace) Setup(e *sim.Engine) {
	t.engine, t.setup, t.labels = e, true, t.labels[:0]
	t.record("setup")
}

// Step runs a tick and keeps its states.
func (t *Trace) Step(e *sim.Engine, input []byte) error {
	t.engine, t.setup, t.labels = e, false, t.labels[:0]
	t.input = append(t.input[:0], input...)
	if t.keep == nil {
		t.keep = t.record
	}
	e.Trace(t.keep)
	defer e.Trace(nil)
	return e.Step(input)
}

func (t *Trace) record(label string) {
	if len(t.labels) == len(t.states) {
		t.states = append(t.states, new(sim.Snapshot))
	}
	t.engine.Snapshot(t.states[len(t.labels)])
	t.labels = append(t.labels, label)
}

// Sections yields "start" with the input and then a section for each system,
// or "setup" alone.
func (t *Trace) Sections() iter.Seq[fields.Section] {
	return func(yield func(fields.Section) bool) {
		if !t.setup && !yield(fields.Section{Label: "start", Fields: t.inputFields}) {
			return
		}
		for i, label := range t.labels {
			if !yield(fields.Section{Label: label, Fields: t.states[i].Fields()}) {
				return
			}
		}
	}
}

// inputFields splits a long input, to keep lines short.
func (t *Trace) inputFields(yield func(name, value string) bool) {
	const chunk = 32
	for at := 0; at == 0 || at < len(t.input); at += chunk {
		name := "input"
		if at > 0 {
			name += "+" + strconv.Itoa(at)
		}
		if !yield(name, cmp.Or(hex.EncodeToString(t.input[at:min(at+chunk, len(t.input))]), "empty")) {
			return
		}
	}
}

// A Scenario is an engine that a checker steps.
type Scenario struct {
	trace Trace
	input func() ([]byte, error)
}

// NewScenario returns the scenario of an engine and its source of input.
func NewScenario(e *sim.Engine, input func() ([]byte, error)) *Scenario {
	s := &Scenario{input: input}
	s.trace.Setup(e)
	return s
}

// Hash returns the hash that the step protocol sends.
func (s *Scenario) Hash() uint64 { return s.trace.engine.World().DeepHash() }

// Sections yields the state after each step of the latest tick.
func (s *Scenario) Sections() iter.Seq[fields.Section] { return s.trace.Sections() }

// Step runs the next tick.
func (s *Scenario) Step() error {
	input, err := s.input()
	if err != nil {
		return err
	}
	return s.trace.Step(s.trace.engine, input)
}
