package detcheck

import (
	"context"
	"errors"
	"time"

	"github.com/laige-go/laige/internal/base/proc"
)

// A desync often ends in a crash or a hang, long after the tick that matters.

// addDivergence looks for a divergence before a side's crash or hang, and adds it to that error.
func (p *pair) addDivergence(ctx context.Context, err error, runs int) {
	failure, isOfSide := errors.AsType[*ScenarioError](err)
	_, exited := errors.AsType[*proc.ExitError](err)
	if !isOfSide || (!exited && !errors.Is(err, proc.ErrSilent)) {
		return
	}
	a, b := &p.plain[0], &p.plain[1]
	if failure.Side == sideNames[0] && b.hashes.Len() < a.hashes.Len() {
		p.catchUp(ctx)
	}
	result, err := p.compareHashes()
	if err == nil && result.Diverged && !result.LengthDiffers() && a.start == b.start {
		failure.Divergence = new(p.finish(ctx, result, runs))
	}
}

// catchUp runs side B again, because A's failure has stopped it early. Unless an
// explanation is wanted, B has little time, so that a broken A is still reported at once.
func (p *pair) catchUp(ctx context.Context) {
	if !p.opts.Explain {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeout(ctx, 2*p.took+time.Second)
		defer stop()
	}
	p.plain[1].close()
	p.plain[1] = recording{}
	// However this run ends, the ticks that it gave can be compared.
	p.record(ctx, 1, &p.plain[1])
}
