package journal

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/laige-go/laige/internal/canon"
	"github.com/laige-go/laige/internal/packed"
)

// Limits on what a file may claim.
const (
	MaxTicks     = 16384
	MaxNotes     = 64
	MaxNoteBytes = 4096
)

// Limits bound the memory and the time that reading a file takes.
type Limits struct {
	// File, State and Record are the bytes of the file, of the state and of one tick's record.
	File, State, Record int

	// Work is the bytes that a reader goes through: the records, what resizing the
	// regions moves, and the tracked values after each tick that changes anything.
	Work int64
}

// StrangerLimits are for a file from anyone, and OwnLimits for the dump of a
// scenario that the user chose to run.
var (
	StrangerLimits = Limits{File: packed.MaxFile, State: canon.MaxBytes, Record: 32 << 20, Work: 8 << 30}
	OwnLimits      = Limits{File: packed.MaxFile, State: math.MaxInt, Record: math.MaxInt, Work: math.MaxInt64}
)

// A budget is what is left of a reader's limits. A nil budget allows anything.
type budget struct{ Limits }

var errTooMuchWork = errors.New("the ticks change more than any black box holds")

func (b *budget) spend(work int) error {
	b.Work -= int64(work)
	if b.Work < 0 {
		return errTooMuchWork
	}
	return nil
}

// allowResize charges for a region that changes its length.
func (b *budget) allowResize(s *canon.State, region, to int) error {
	from := len(s.Regions[region])
	switch {
	case b == nil || from == to:
		return nil
	// Within a step, one region may grow before another shrinks.
	case (to-from)/2 > b.State-s.Size()/2:
		return b.errTooLarge()
	case s.Schema.BySlot(region):
		return b.spend(max(from, to))
	}
	return b.spend(max(from, to) - min(from, to))
}

// checkSize comes after a step.
func (b *budget) checkSize(s *canon.State) error {
	if b != nil && s.Size() > b.State {
		return b.errTooLarge()
	}
	return nil
}

func (b *budget) errTooLarge() error {
	return fmt.Errorf("the state grows past the limit of %d bytes", b.State)
}

// PackLatest returns a file with the ticks that led to a state, or with as many of
// the latest as a reader with these limits accepts. It returns how many those are.
// The last tick may be one that has not run.
func PackLatest(h Header, last *canon.State, ticks []Tick, limits Limits) (file []byte, kept int, err error) {
	for most := len(ticks); ; most = kept / 2 {
		first := last.Clone()
		first.Hints = slices.Clone(last.Hints)
		records := rewind(first, ticks[len(ticks)-most:], limits)
		kept = len(records)
		h.FromSetup = h.FromSetup && kept == len(ticks)
		file = Pack(h, first, records)
		if len(file) <= limits.File || kept == 0 {
			return file, kept, checkStart(file, limits)
		}
	}
}

// rewind takes a state back over as many of the latest ticks as a reader accepts, and returns their records.
func rewind(s *canon.State, ticks []Tick, limits Limits) (records [][]byte) {
	// This budget only counts, so that a tick is never left half undone.
	spent := budget{OwnLimits}
	for _, tick := range slices.Backward(ticks) {
		record := tick.AppendRecord(nil)
		spent.spend(len(record))
		if !tick.IsEmpty() {
			spent.spend(s.TrackedSize())
		}
		undo(s, tick.steps, &spent)
		if OwnLimits.Work-spent.Work > limits.Work || len(record) > limits.Record || !tick.wellFormed(s.Schema) {
			tick.Apply(s)
			break
		}
		s.Tick = tick.Number - 1
		s.Hints = undoHints(s.Hints, tick.HintsChange)
		records = append(records, record)
	}
	slices.Reverse(records)
	return records
}

// checkStart reads a new file up to its first tick, because a reader has rules
// for names and types that no world is held to.
func checkStart(file []byte, limits Limits) error {
	container, err := Format.Check(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return err
	}
	r, err := (&File{packed: container, limits: limits}).Read()
	if err == nil {
		r.Close()
	}
	return err
}
