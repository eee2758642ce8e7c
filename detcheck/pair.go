package detcheck

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/laige-go/laige/internal/hashstream"
)

// A pair is one run of each side.
type pair struct {
	sides [2]Scenario
	opts  Options

	// tapes hold the hashes of the plain runs, and took is how long those
	// lasted together. An explanation scales its waits by that.
	tapes [2]hashstream.Tape
	took  time.Duration
}

// check records both sides and compares them. It also explains a divergence,
// if the options ask for that, while the tapes are still open.
func (p *pair) check(ctx context.Context) (Result, error) {
	defer p.tapes[0].Close()
	defer p.tapes[1].Close()
	start := time.Now()
	if err := p.both(ctx, p.record); err != nil {
		return Result{}, err
	}
	p.took = time.Since(start)
	result, err := compare(&p.tapes[0], &p.tapes[1])
	if result.Diverged && p.opts.Explain {
		result.Explanation = new(p.explain(ctx, result))
	}
	return result, err
}

// both does a job for each side, at once unless the options say otherwise.
// A's fault outranks B's, so A stops B but B never stops A.
func (p *pair) both(ctx context.Context, job func(ctx context.Context, side int) error) error {
	if p.opts.Serial {
		if err := job(ctx, 0); err != nil {
			return onSide(0, err)
		}
		return onSide(1, job(ctx, 1))
	}
	ctxB, stopB := context.WithCancel(ctx)
	defer stopB()
	errB := make(chan error)
	go func() { errB <- job(ctxB, 1) }()
	errA := job(ctx, 0)
	if errA != nil {
		stopB()
	}
	return cmp.Or(onSide(0, errA), onSide(1, <-errB))
}

// record runs a side to its end, onto its tape.
func (p *pair) record(ctx context.Context, side int) error {
	r, err := p.sides[side].start(ctx, p.opts, plain)
	if err != nil {
		return err
	}
	defer r.Close()
	for {
		hash, err := p.next(r, side)
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		if err := p.tapes[side].Append(hash); err != nil {
			return err
		}
	}
}

// next reads a side's next hash, and reports progress for side A.
func (p *pair) next(r *run, side int) (uint64, error) {
	if side == 0 && p.opts.Progress != nil {
		p.opts.Progress(r.ticks)
	}
	return r.next()
}
