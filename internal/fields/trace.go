package fields

import (
	"cmp"
	"encoding/hex"
	"iter"
	"strconv"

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
func (t *Trace) Sections() iter.Seq[Section] {
	return func(yield func(Section) bool) {
		if !t.setup && !yield(Section{"start", t.inputFields}) {
			return
		}
		for i, label := range t.labels {
			if !yield(Section{label, t.states[i].Fields()}) {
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
