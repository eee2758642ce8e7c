package journal

import (
	"errors"
	"fmt"

	"github.com/laige-go/laige/internal/state/canon"
)

// A Budget limits the work that the steps of an untrusted file can cause. A nil budget allows anything.
type Budget struct {
	// StateBytes is the size of the largest state, and Work how many more bytes may be moved.
	StateBytes int
	Work       int64
}

var errTooMuchWork = errors.New("the ticks change more than any black box holds")

// Spend charges for work, which it counts in bytes.
func (b *Budget) Spend(work int) error {
	b.Work -= int64(work)
	if b.Work < 0 {
		return errTooMuchWork
	}
	return nil
}

// allowResize charges for a region that changes its length.
func (b *Budget) allowResize(s *canon.State, region, to int) error {
	from := len(s.Regions[region])
	switch {
	case b == nil || from == to:
		return nil
	// Within a step, one region may grow before another shrinks.
	case (to-from)/2 > b.StateBytes-s.Size()/2:
		return b.errTooLarge()
	case s.Schema.GrowsAtStart(region):
		return b.Spend(max(from, to))
	}
	return b.Spend(max(from, to) - min(from, to))
}

// checkSize comes after a step.
func (b *Budget) checkSize(s *canon.State) error {
	if b != nil && s.Size() > b.StateBytes {
		return b.errTooLarge()
	}
	return nil
}

func (b *Budget) errTooLarge() error {
	return fmt.Errorf("the state grows past the limit of %d bytes", b.StateBytes)
}
