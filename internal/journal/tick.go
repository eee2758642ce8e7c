package journal

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/laige-go/laige/internal/canon"
)

// A Tick is all that happened to a world from the end of one tick to the end
// of the next.
type Tick struct {
	Number uint64

	// Ran is false if the tick has not begun. It then holds only what was
	// written to the world after the one before it.
	Ran   bool
	Input []byte

	// Failure is the error of a tick that failed part way.
	Failure string

	// HintsChange says how the hints at the end of the tick differ from those
	// before, in the form of a region's change. It is no part of the tick's record.
	HintsChange []byte

	// steps holds, for each step that changed something, its label as a varint,
	// a u32 length, and its changes.
	steps []byte

	// fromFile is set for a tick that a stranger may have made.
	fromFile bool
}

// A label says whose step it is. Files store these numbers.
type label int

const (
	// The first two come before the tick's input, any number of times.
	betweenTicks label = iota
	afterRestore

	wholeTick

	// The system at position i of the running order is firstSystem + i. The
	// Check hook comes after the last.
	firstSystem
)

func (l label) beforeInput() bool { return l < wholeTick }

// appendStepHead leaves the length for the caller to fill in.
func appendStepHead(b []byte, l label) []byte {
	return le.AppendUint32(binary.AppendUvarint(b, uint64(l)), 0)
}

// A step is one label with its changes.
type step struct {
	label   label
	changes []byte
}

// cutStep returns the first step in b and what follows it.
func cutStep(b []byte) (first step, rest []byte, ok bool) {
	p := parser{rest: b}
	first.label = label(p.number(int(firstSystem) + canon.MaxSystems))
	if length := p.bytes(4); !p.bad {
		first.changes = p.bytes(int(le.Uint32(length)))
	}
	return first, p.rest, !p.bad
}

// all yields the steps in order.
func (t *Tick) all() iter.Seq[step] {
	return func(yield func(step) bool) {
		for rest := t.steps; len(rest) > 0; {
			first, after, ok := cutStep(rest)
			if !ok || !yield(first) {
				return
			}
			rest = after
		}
	}
}

// IsEmpty reports whether the tick changed nothing.
func (t *Tick) IsEmpty() bool { return len(t.steps) == 0 }

// WroteBefore reports whether anything wrote to the world before the tick began.
func (t *Tick) WroteBefore() bool {
	first, _, ok := cutStep(t.steps)
	return ok && first.label.beforeInput()
}

// Apply takes a state from before the tick to after it.
func (t *Tick) Apply(s *canon.State) {
	for st := range t.all() {
		mustApply(s, st, forward)
	}
	if t.Ran {
		s.Tick = t.Number
	}
}

// Undo takes a state from after the tick to before it.
func (t *Tick) Undo(s *canon.State) {
	undo(s, t.steps, nil)
	s.Tick = t.Number - 1
}

// undo unmakes steps from the last to the first. They can only be read from
// the first, and recursion finds the last without allocating a list.
// The budget may be nil, and must not run out.
func undo(s *canon.State, steps []byte, budget *budget) {
	if first, rest, ok := cutStep(steps); ok {
		undo(s, rest, budget)
		if err := apply(s, first.changes, backward, budget); err != nil {
			panic("journal: " + err.Error())
		}
	}
}

// mustApply is for steps that this process recorded, or has checked in a file.
func mustApply(s *canon.State, st step, d direction) {
	if err := apply(s, st.changes, d, nil); err != nil {
		panic("journal: " + err.Error())
	}
}

// Clone returns a copy that shares nothing.
func (t *Tick) Clone() *Tick {
	clone := *t
	clone.Input = slices.Clone(t.Input)
	clone.steps = slices.Clone(t.steps)
	clone.HintsChange = slices.Clone(t.HintsChange)
	return &clone
}

// maxFailure is how much of a failure's text a record keeps.
const maxFailure = 4096

// RecordSize returns a bound on how many bytes [Tick.AppendRecord] appends.
func (t *Tick) RecordSize() int {
	return 3*binary.MaxVarintLen64 + len(t.Input) + min(len(t.Failure), maxFailure) + len(t.steps)
}

// AppendRecord appends the tick without its number: a varint for Ran, the
// input and the failure, each after its length, and then the steps.
func (t *Tick) AppendRecord(b []byte) []byte {
	ran := 0
	if t.Ran {
		ran = 1
	}
	failure := t.Failure[:min(len(t.Failure), maxFailure)]
	b = append(appendNumbers(b, ran, len(t.Input)), t.Input...)
	b = append(appendNumbers(b, len(failure)), failure...)
	return append(b, t.steps...)
}

// ParseRecord is the reverse of [Tick.AppendRecord]. The tick goes on using the record's memory.
func ParseRecord(number uint64, record []byte) (t Tick, ok bool) {
	p := parser{rest: record}
	t.Number = number
	t.Ran = p.number(1) == 1
	t.Input = p.bytes(p.number(math.MaxInt32))
	t.Failure = string(p.bytes(p.number(maxFailure)))
	t.steps = p.rest
	return t, !p.bad
}
