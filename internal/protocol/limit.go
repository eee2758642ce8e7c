package protocol

import (
	"context"
	"fmt"
	"sync"

	"github.com/laige-go/laige/internal/base/fault"
)

// DefaultMaxLines is the C++ tool's bound on a hash stream. It holds for a program
// that does not say how long it runs.
const DefaultMaxLines = 65536

// A Limit stops a program that would never end. It counts the lines of a hash stream:
// one for the first state, and one for each tick.
type Limit struct {
	// lines is the bound, until length is known.
	lines uint64

	// length returns the ticks that the program says it will play, or 0. It is nil if the user has set the bound.
	length func() uint64
}

// Limit returns a limit on the number of lines. For 0 it is the program's own length, which is
// asked of another process once a run has passed [DefaultMaxLines].
func (p Program) Limit(ctx context.Context, lines uint64) *Limit {
	if lines != 0 {
		return &Limit{lines: lines}
	}
	p.Stderr = nil
	return &Limit{lines: DefaultMaxLines, length: sync.OnceValue(func() (length uint64) {
		// A program that cannot be driven says nothing.
		p.Run(ctx, func(e Player) error {
			length = e.Traits().Length
			return nil
		})
		return length
	})}
}

// Check returns an error if a run's number of lines is past the limit. A nil limit has none.
func (l *Limit) Check(lines uint64) error {
	if l == nil {
		return nil
	}
	most := l.lines
	if lines > most && l.length != nil {
		most = max(most, l.length()+1)
	}
	if lines > most {
		return fmt.Errorf("unbounded stream, over %d ticks; bound the scenario or %w", most, fault.RaiseMaxTicks)
	}
	return nil
}
