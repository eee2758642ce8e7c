package protocol

import (
	"errors"
	"fmt"
	"time"

	"github.com/laige-go/laige/internal/base/text"
)

// A StallDetector keeps a scenario that waits on stdin, with its output still in a
// buffer, from costing the whole timeout.
//
// Silence alone cannot tell that from a slow Setup or a busy machine, so the detector
// kills nothing. After a while it closes the scenario's stdin. One that was waiting
// there exits, and its line comes at once. Either way the run is spoilt, so it is
// started again with more patience. Only a second line that comes at once is proof.
type StallDetector struct {
	// patience is how long to wait before closing stdin. Past the timeout it has no effect.
	patience, timeout time.Duration

	// cameAtOnce is set if the latest late line did.
	cameAtOnce bool
}

const atOnce = 500 * time.Millisecond

// ErrLate asks for the run to be started again.
var ErrLate = errors.New("a line came late")

// NewStallDetector returns one for programs whose plain runs have taken so long.
func NewStallDetector(plainRun, timeout time.Duration) *StallDetector {
	return &StallDetector{patience: min(2*time.Second+4*plainRun, timeout/4), timeout: timeout}
}

// await reads one line of a run. A nil detector only waits.
func (p *StallDetector) await(r *Process, read func() (line string, err error)) error {
	if p == nil || p.patience > p.timeout {
		_, err := read()
		return err
	}
	closedAt := make(chan time.Time, 1)
	timer := time.AfterFunc(p.patience, func() {
		closedAt <- time.Now()
		r.CloseStdin()
	})
	line, err := read()
	if timer.Stop() || err != nil {
		return err
	}
	delay := time.Since(<-closedAt)
	if delay < atOnce && p.cameAtOnce {
		return fmt.Errorf("line %d, %s, came only once stdin was closed; flush stdout after each hash line, as with fflush(stdout)", r.lines.Count, text.Quote(line))
	}
	p.cameAtOnce = delay < atOnce
	p.patience = 2 * (p.patience + delay)
	return ErrLate
}
