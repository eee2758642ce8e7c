package journal

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/packed"
	"github.com/laige-go/laige/internal/history/marks"
	"github.com/laige-go/laige/internal/state/canon"
)

// A Tick is all that happened to a world from the end of one tick to the end
// of the next.
type Tick struct {
	Number uint64

	// Ran is false if the tick has not begun. It then holds only what was
	// written to the world after the one before it.
	Ran   bool
	Input []byte

	// OwnSteps names the tick's steps in their order, for an engine whose schema does
	// not. A name may repeat.
	OwnSteps []string

	// Failure is the error of a tick that failed part way.
	Failure string

	// Unwatched is set if nobody looked for writes before the tick, and Unseen if nobody
	// looked at its end. Behind counts the unseen ticks just before it. The next tick
	// that is seen has their changes too.
	Unwatched, Unseen bool
	Behind            int

	// StartChecksum covers the state after the writes before the tick, if a guest
	// has seen any. It is no part of the tick's record.
	StartChecksum uint64

	// HintsChange says how the hints at the end of the tick differ from those
	// before, in the form of a region's change. It is no part of the tick's record.
	HintsChange []byte

	// Marks are those of the tick and of the time before it, if a box has added them. They are no part of its record.
	Marks marks.Tick

	// steps holds, for each step that changed something, its label as a varint,
	// a u32 length, and its changes.
	steps []byte

	// Untrusted is set for a tick from a file.
	Untrusted bool
}

// MaxSteps is the most steps that a tick can have.
const MaxSteps = 1024

// A Label says whose step it is. Files store these numbers.
type Label int

const (
	// The first two come before the tick's input, any number of times.
	BetweenTicks Label = iota
	AfterRestore

	WholeTick

	// The system at position i of the running order is FirstSystem + i. The
	// Check hook comes after the last.
	FirstSystem
)

func (l Label) beforeInput() bool { return l < WholeTick }

// appendStepHead leaves the length for the caller to fill in.
func appendStepHead(b []byte, l Label) []byte {
	return le.AppendUint32(binary.AppendUvarint(b, uint64(l)), 0)
}

// A Step is one label with its changes.
type Step struct {
	Label   Label
	changes []byte
}

// Apply takes a state over the step, which must be known to fit it.
func (st Step) Apply(s *canon.State) { must(apply(s, st.changes, forward, nil)) }

// TryApply is Apply for a step from another process.
func (st Step) TryApply(s *canon.State) error { return apply(s, st.changes, forward, nil) }

// cutStep returns the first step in b and what follows it.
func cutStep(b []byte) (first Step, rest []byte, ok bool) {
	p := packed.Cursor{Rest: b}
	first.Label = Label(p.Int(int(FirstSystem) + MaxSteps))
	if length := p.Bytes(4); !p.Failed() {
		first.changes = p.Bytes(int(le.Uint32(length)))
	}
	return first, p.Rest, !p.Failed()
}

// Steps yields the steps that changed something, in order.
func (t *Tick) Steps() iter.Seq[Step] {
	return func(yield func(Step) bool) {
		for rest := t.steps; len(rest) > 0; {
			first, after, ok := cutStep(rest)
			if !ok || !yield(first) {
				return
			}
			rest = after
		}
	}
}

// StepNames names the steps that the tick has run, from [FirstSystem] on.
func (t *Tick) StepNames(schema *canon.Schema) []string {
	if len(t.OwnSteps) > 0 {
		return t.OwnSteps
	}
	return schema.Steps
}

// Repeats counts the steps before a position that have the same name.
func Repeats(names []string, position int) (count int) {
	for _, name := range names[:position] {
		if name == names[position] {
			count++
		}
	}
	return count
}

// IsEmpty reports whether the tick changed nothing.
func (t *Tick) IsEmpty() bool { return len(t.steps) == 0 }

// WroteBefore reports whether anything wrote to the world before the tick began.
func (t *Tick) WroteBefore() bool {
	first, _, ok := cutStep(t.steps)
	return ok && first.Label.beforeInput()
}

// Writes returns the steps that came before the tick began, as [OfWrites] takes them.
func (t *Tick) Writes() []byte {
	rest := t.steps
	for {
		first, after, ok := cutStep(rest)
		if !ok || !first.Label.beforeInput() {
			return t.steps[:len(t.steps)-len(rest)]
		}
		rest = after
	}
}

// OfWrites returns a tick that has not run, with writes that may come from anyone.
func OfWrites(number uint64, writes []byte) *Tick {
	return &Tick{Number: number, steps: writes, Untrusted: true}
}

// Apply takes a state from before the tick to after it. The tick must be one that
// this process has recorded, or has checked with [Tick.ApplyWithin].
func (t *Tick) Apply(s *canon.State) { must(t.ApplyWithin(s, nil)) }

// ApplyWithin is Apply for a tick that may come from anyone.
func (t *Tick) ApplyWithin(s *canon.State, budget *Budget) error {
	for st := range t.Steps() {
		if err := apply(s, st.changes, forward, budget); err != nil {
			return err
		}
	}
	if t.Ran {
		s.Tick = t.Number
	}
	return nil
}

// ApplyStep takes a state over one of the tick's steps. A file is checked only at
// the ends of its ticks, so this checks the states in between.
func (t *Tick) ApplyStep(s *canon.State, st Step) error {
	st.Apply(s)
	if !t.Untrusted {
		return nil
	}
	if err := s.CheckStructure(); err != nil {
		return fault.Malformed.Errorf("offset %d: the world during tick %d is impossible: %w; the black box is not valid", packed.HeaderSize, t.Number, err)
	}
	return nil
}

// Undo takes a state from after the tick to before it. The budget may be nil, and must not run out.
func (t *Tick) Undo(s *canon.State, budget *Budget) {
	undo(s, t.steps, budget)
	s.Tick = t.Number - 1
}

// undo unmakes steps from the last to the first. They can only be read from
// the first, and recursion finds the last without allocating a list.
func undo(s *canon.State, steps []byte, budget *Budget) {
	if first, rest, ok := cutStep(steps); ok {
		undo(s, rest, budget)
		must(apply(s, first.changes, backward, budget))
	}
}

func must(err error) {
	if err != nil {
		panic("journal: " + err.Error())
	}
}

// maxStepsBeforeInput bounds the writes that a file may list between two ticks.
// A journal has one for each call of CatchUp that found something.
const maxStepsBeforeInput = 1 << 16

// IsWellFormed reports whether a tick could have these steps.
func (t *Tick) IsWellFormed(schema *canon.Schema) bool {
	last, count := BetweenTicks, 0
	for rest := t.steps; len(rest) > 0; count++ {
		st, after, ok := cutStep(rest)
		inOrder := st.Label > last || (st.Label.beforeInput() && last.beforeInput() && count < maxStepsBeforeInput)
		if !ok || !inOrder || st.Label > FirstSystem+Label(len(t.StepNames(schema))) || (!t.Ran && !st.Label.beforeInput()) {
			return false
		}
		last, rest = st.Label, after
	}
	return (t.Ran || t.Failure == "") && (!t.Unseen || (t.Ran && t.Failure == "" && last.beforeInput()))
}

// A Transition is a tick with the state that it began from.
type Transition struct {
	State *canon.State
	Tick  *Tick
}

// At returns the transition of a state to which nothing has happened yet.
func At(s *canon.State) Transition { return Transition{s, &Tick{Number: s.Tick + 1}} }

// Clone returns a copy that shares nothing.
func (t *Tick) Clone() *Tick {
	clone := *t
	clone.Input = slices.Clone(t.Input)
	clone.steps = slices.Clone(t.steps)
	clone.Marks = slices.Clone(t.Marks)
	clone.HintsChange = slices.Clone(t.HintsChange)
	return &clone
}
