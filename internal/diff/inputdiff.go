package diff

import (
	"bytes"
	"cmp"
	"iter"
)

// This file finds the first tick at which two recordings have different input.

// A Recording is the input of consecutive ticks.
type Recording struct {
	// Start is the tick before the first input: 0, or the tick of a save.
	Start uint64

	// Inputs yields each tick's input, which is valid until the next.
	Inputs iter.Seq2[[]byte, error]
}

// A InputDifference is a tick, with the input that each side has for it.
type InputDifference struct {
	Tick uint64
	A, B []byte
}

// FirstInputDifference compares the ticks that both recordings have. It returns nil if those agree.
func FirstInputDifference(a, b Recording) (*InputDifference, error) {
	start := max(a.Start, b.Start)
	nextA, stopA := iter.Pull2(a.after(start))
	defer stopA()
	nextB, stopB := iter.Pull2(b.after(start))
	defer stopB()
	for tick := start + 1; ; tick++ {
		inputA, errA, hasA := nextA()
		inputB, errB, hasB := nextB()
		if err := cmp.Or(errA, errB); err != nil || !hasA || !hasB {
			return nil, err
		}
		if !bytes.Equal(inputA, inputB) {
			return &InputDifference{Tick: tick, A: bytes.Clone(inputA), B: bytes.Clone(inputB)}, nil
		}
	}
}

// after yields the inputs of the ticks after start, and any error.
func (r Recording) after(start uint64) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		tick := r.Start
		for input, err := range r.Inputs {
			tick++
			if (tick > start || err != nil) && !yield(input, err) {
				return
			}
		}
	}
}
