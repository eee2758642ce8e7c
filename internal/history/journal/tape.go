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

// Transition returns a tick that the tape has, with the state that it began from. For
// the tick of the first state, it returns that state and a tick that has not found.
func (t *Tape) Transition(number uint64) (Transition, error) {
	found := At(t.first.Clone())
	in := bufio.NewReader(io.NewSectionReader(&t.store, 0, t.store.Size()))
	var record []byte
	for found.State.Tick < number {
		length, err := binary.ReadUvarint(in)
		if err == nil {
			t.compressed = slices.Grow(t.compressed[:0], int(length))[:length]
			_, err = io.ReadFull(in, t.compressed)
		}
		if err == nil {
			record, err = s2.Decode(record[:cap(record)], t.compressed)
		}
		if err != nil {
			return Transition{}, fault.IO.Errorf("cannot read a temporary file: %w", err)
		}
		*found.Tick, _ = ParseRecord(found.State.Tick+1, record)
		if found.Tick.Number == number {
			break
		}
		found.Tick.Apply(found.State)
	}
	return found, nil
}

// Close deletes the temporary file.
func (t *Tape) Close() { t.store.Close() }
