package boxfile

import (
	"encoding/binary"

	"github.com/laige-go/laige/internal/base/packed"
)

// A Stretch is the part of a match from its start, or from a load, up to the next load.
// The log of the match has its ticks, and this is what the game and the peers said of them.
type Stretch struct {
	// Start is the tick of its first state. IsLoaded is set if the game loaded that.
	Start    uint64
	IsLoaded bool

	// Confirmed is the latest final tick, if the game confirms any.
	Confirmed uint64

	// Agreed is the latest tick of which a peer had the same checksum, or 0.
	Agreed uint64

	// Disputed is the earliest tick of which a peer had another checksum, if IsDisputed is set.
	Disputed   uint64
	IsDisputed bool

	// Rollbacks counts them, and FirstRollback is the earliest tick to which one went back.
	Rollbacks, FirstRollback uint64

	// Redone is the earliest final tick that a rollback has given another outcome, or 0.
	Redone uint64
}

// These are the flags of the section, and of a stretch.
const (
	confirmsFlag = 1

	loadedFlag   = 1
	disputedFlag = 2
)

func flagIf(isSet bool, flag uint64) uint64 {
	if isSet {
		return flag
	}
	return 0
}

// numbers lists a stretch's numbers in the order of the file, where they follow its flags.
func (s *Stretch) numbers() []*uint64 {
	return []*uint64{&s.Start, &s.Confirmed, &s.Agreed, &s.Disputed, &s.Rollbacks, &s.FirstRollback, &s.Redone}
}

func (h *Header) packStretches() []byte {
	if len(h.Stretches) == 0 {
		return nil
	}
	data := binary.AppendUvarint(nil, flagIf(h.Confirms, confirmsFlag))
	for _, s := range h.Stretches {
		data = binary.AppendUvarint(data, flagIf(s.IsLoaded, loadedFlag)|flagIf(s.IsDisputed, disputedFlag))
		for _, number := range s.numbers() {
			data = binary.AppendUvarint(data, *number)
		}
	}
	return data
}

func (h *Header) parseStretches(data []byte) (ok bool) {
	p := packed.Cursor{Rest: data}
	h.Confirms = p.Uint64()&confirmsFlag != 0
	for len(p.Rest) > 0 && len(h.Stretches) < MaxStretches {
		flags := p.Uint64()
		s := Stretch{IsLoaded: flags&loadedFlag != 0, IsDisputed: flags&disputedFlag != 0}
		for _, number := range s.numbers() {
			*number = p.Uint64()
		}
		h.Stretches = append(h.Stretches, s)
	}
	return !p.Failed() && len(p.Rest) == 0 && len(h.Stretches) > 0
}

// guessStretch makes the present stretch for a file without the section, from the rest of its header.
func (h *Header) guessStretch(confirmed uint64, version uint16) {
	// In version 1, a game that never confirms has a confirmed tick too.
	h.Confirms = version > 1 && confirmed != 0
	s := Stretch{Confirmed: confirmed}
	if h.Alarm != nil {
		s.Disputed, s.IsDisputed = h.Alarm.Tick, true
	}
	h.Stretches = []Stretch{s}
}

// confirmed returns the latest final tick, or 0 for a game that does not confirm.
func (h *Header) confirmed() uint64 {
	if !h.Confirms || len(h.Stretches) == 0 {
		return 0
	}
	return h.Stretches[len(h.Stretches)-1].Confirmed
}
