// Package source goes through a match step by step, whether a black box holds it
// or an engine plays it. Watching, dumping, the page and the comparison of boxes
// take a [Source], and never ask which kind it is.
package source

import (
	"io"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/canon"
)

// A Source is a match that can be gone through once. Close it.
type Source interface {
	// State returns the present state. It is valid until the next call of any method.
	State() *canon.State

	// SkipTo goes on to the end of a tick, if that is still to come.
	SkipTo(tick uint64) error

	// Narrow says that only the changes of the marked regions are wanted. Call it before Next.
	Narrow(regions []bool)

	// Next moves over the next tick, and returns it. It returns io.EOF after the
	// last, and a tick that has failed is the last.
	Next() (*journal.Tick, error)

	// Rewind ends the source, and returns the tick that Next has just returned.
	Rewind() journal.Transition

	// Pending ends the source, and returns as much of the next tick as is known
	// without running it. That includes what has been written since the latest.
	Pending() (journal.Transition, error)

	// Err returns the failure of the latest tick, if that ran in this process.
	Err() error

	Close()
}

// A Match is some ticks that can be gone through any number of times.
type Match struct {
	// First is the tick of the first state, and Last is the last tick that ran.
	First, Last uint64

	Open func() (Source, error)
}

// skipTo calls next until the given function returns a tick.
func skipTo(tick uint64, now func() uint64, next func() error) error {
	for now() < tick {
		if err := next(); err == io.EOF {
			return fault.Invalid.Errorf("the run ends at tick %d, before tick %d", now(), tick)
		} else if err != nil {
			return err
		}
	}
	return nil
}
