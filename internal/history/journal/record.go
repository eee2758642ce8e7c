package journal

import (
	"encoding/binary"
	"math"

	"github.com/laige-go/laige/internal/base/packed"
)

// MaxFailure is how much of a failure's text a record keeps.
const MaxFailure = 4096

// These are the flags of a record. [Tick.Behind] has the bits between the last two.
const (
	ranFlag       = 1
	unwatchedFlag = 2
	unseenFlag    = 4
	behindShift   = 3
	ownStepsFlag  = 128
)

// RecordSize returns a bound on how many bytes [Tick.AppendRecord] appends.
func (t *Tick) RecordSize() int {
	size := 4*binary.MaxVarintLen64 + len(t.Input) + min(len(t.Failure), MaxFailure) + len(t.steps)
	for _, name := range t.OwnSteps {
		size += binary.MaxVarintLen64 + len(name)
	}
	return size
}

// AppendRecord appends the tick without its number: a varint of flags, the input and
// the failure, each after its length, any list of its own steps, and then the steps.
func (t *Tick) AppendRecord(b []byte) []byte {
	flags := t.Behind << behindShift
	for bit, isSet := range [...]bool{t.Ran, t.Unwatched, t.Unseen} {
		if isSet {
			flags |= 1 << bit
		}
	}
	if len(t.OwnSteps) > 0 {
		flags |= ownStepsFlag
	}
	failure := t.Failure[:min(len(t.Failure), MaxFailure)]
	b = append(packed.AppendInt(b, flags, len(t.Input)), t.Input...)
	b = append(packed.AppendInt(b, len(failure)), failure...)
	if len(t.OwnSteps) > 0 {
		b = packed.AppendInt(b, len(t.OwnSteps))
	}
	for _, name := range t.OwnSteps {
		b = append(packed.AppendInt(b, len(name)), name...)
	}
	return append(b, t.steps...)
}

// ParseRecord is the reverse of [Tick.AppendRecord]. The tick goes on using the record's memory.
func ParseRecord(number uint64, record []byte) (t Tick, ok bool) {
	p := packed.Cursor{Rest: record}
	flags := p.Int(math.MaxUint8)
	t = Tick{
		Number: number, Ran: flags&ranFlag != 0, Unwatched: flags&unwatchedFlag != 0, Unseen: flags&unseenFlag != 0,
		Behind: flags &^ ownStepsFlag >> behindShift,
	}
	t.Input = p.Bytes(p.Int(math.MaxInt32))
	t.Failure = string(p.Bytes(p.Int(MaxFailure)))
	if flags&ownStepsFlag != 0 {
		for range p.Int(MaxSteps) {
			t.OwnSteps = append(t.OwnSteps, string(p.Bytes(p.Int(packed.MaxName))))
		}
	}
	t.steps = p.Rest
	return t, !p.Failed()
}
