package journal

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/state/canon"
)

// A Tape keeps every tick of a run that cannot be repeated, in a temporary
// file once it is long. Close it.
type Tape struct {
	first *canon.State
	store safefile.SpoolBuffer

	// record and compressed are scratch space.
	record, compressed []byte
}

// NewTape returns a tape that starts with a copy of a state.
func NewTape(first *canon.State) *Tape { return &Tape{first: first.Clone()} }

// Append adds the next tick.
func (t *Tape) Append(tick *Tick) error {
	t.record = tick.AppendRecord(t.record[:0])
	t.compressed = s2.Encode(t.compressed[:cap(t.compressed)], t.record)
	var length [binary.MaxVarintLen64]byte
	if _, err := t.store.Write(binary.AppendUvarint(length[:0], uint64(len(t.compressed)))); err != nil {
		return err
	}
	_, err := t.store.Write(t.compressed)
	return err
}

// Read returns a copy of the first state, and a function that returns each later tick in turn, and then io.EOF.
// A tick is valid until the next.
func (t *Tape) Read() (first *canon.State, next func(number uint64) (*Tick, error)) {
	in := bufio.NewReader(io.NewSectionReader(&t.store, 0, t.store.Size()))
	var record []byte
	return t.first.Clone(), func(number uint64) (*Tick, error) {
		length, err := binary.ReadUvarint(in)
		if err == io.EOF {
			return nil, err
		}
		if err == nil {
			t.compressed = slices.Grow(t.compressed[:0], int(length))[:length]
			_, err = io.ReadFull(in, t.compressed)
		}
		if err == nil {
			record, err = s2.Decode(record[:cap(record)], t.compressed)
		}
		if err != nil {
			return nil, fault.IO.Errorf("cannot read a temporary file: %w", err)
		}
		tick, _ := ParseRecord(number, record)
		return &tick, nil
	}
}

// Transition returns a tick that the tape has, with the state that it began from. For
// the tick of the first state, it returns that state and a tick that has not run.
func (t *Tape) Transition(number uint64) (Transition, error) {
	state, next := t.Read()
	for state.Tick < number {
		tick, err := next(state.Tick + 1)
		if err != nil || tick.Number == number {
			return Transition{state, tick}, err
		}
		tick.Apply(state)
	}
	return At(state), nil
}

// Close deletes the temporary file.
func (t *Tape) Close() { t.store.Close() }
