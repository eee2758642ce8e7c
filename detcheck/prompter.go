package detcheck

import (
	"errors"
	"fmt"
	"time"

	"github.com/laige-go/laige/internal/base/text"
)

// A prompter keeps a scenario that waits on stdin, with its output still in a
// buffer, from costing the whole timeout.
//
// Silence alone cannot tell that from a slow Setup or a busy machine, so the prompter
// kills nothing. After a while it closes the scenario's stdin. One that was waiting
// there exits, and its line comes at once. Either way the run is spoilt, so it is
// started again with more patience. Only a second line that comes at once is proof.
type prompter struct {
	// patience is how long to wait before closing stdin. Past the timeout it has no effect.
	patience, timeout time.Duration

	// cameAtOnce is set if the latest late line did.
	cameAtOnce bool
}

const atOnce = 500 * time.Millisecond

// errLate asks for the run to be started again.
var errLate = errors.New("a line came late")

func newPrompter(plainRun, timeout time.Duration) prompter {
	return prompter{patience: min(2*time.Second+4*plainRun, timeout/4), timeout: timeout}
}

// await reads one line of a run.
func (p *prompter) await(r *run, read func() (line string, err error)) error {
	if p.patience > p.timeout {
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
	return errLate
}
