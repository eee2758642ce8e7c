package detcheck

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/hashstream"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/internal/state/fields"
)

// A pair is one run of each side.
type pair struct {
	sides  [2]Scenario
	limits [2]*protocol.Limit
	opts   Options

	// plain holds the plain runs, and took is how long those lasted together.
	// An explanation scales its waits by that.
	plain [2]recording
	took  time.Duration
}

// A recording is what one plain run gave. Close it.
type recording struct {
	hashes hashstream.Tape

	// checksums is empty unless the scenario is a Go game that left them.
	checksums hashstream.Tape

	// signless is empty unless the scenario uses laige.h, and left its hashes without the signs of types.
	signless hashstream.Tape

	// leftOut says what a Go game leaves out of its state.
	leftOut string

	// start is the tick of the first line, for a Go game that has loaded a save.
	start uint64

	// misses are the patterns that matched none of its fields.
	misses []fields.Miss
}

func (r *recording) close() {
	r.hashes.Close()
	r.checksums.Close()
	r.signless.Close()
}

// check records both sides and compares them. It also explains a divergence,
// if the options ask for that, while the tapes are still open.
func (p *pair) check(ctx context.Context, runs int) (Result, error) {
	defer p.plain[0].close()
	defer p.plain[1].close()
	start := time.Now()
	err := p.recordBoth(ctx)
	if errors.Is(err, errNoFilter) {
		return p.checkByDumps(ctx, runs)
	}
	if refused, ok := errors.AsType[patternError](err); ok {
		return Result{}, refused.error
	}
	p.took = time.Since(start)
	if err != nil {
		p.addDivergence(ctx, err, runs)
		return Result{}, err
	}
	if a, b := p.plain[0].start, p.plain[1].start; a != b {
		return Result{}, fault.Invalid.Errorf("run-a starts at tick %d and run-b at tick %d, so their lines are of different ticks; "+
			"give both the same save, or test a load with the sync test", a, b)
	}
	result, err := p.judge()
	if err == nil && !result.Diverged {
		err = fields.RefuseMisses(missedByBoth(p.plain[0].misses, p.plain[1].misses))
	}
	if err != nil {
		return Result{}, err
	}
	return p.finish(ctx, result, runs), nil
}

// finish turns a verdict on lines into one on ticks, and explains it if that is wanted.
func (p *pair) finish(ctx context.Context, result Result, runs int) Result {
	result.Runs = runs
	byLine := result
	if result.Start = p.plain[0].start; result.Diverged {
		result.Tick += result.Start
	}
	if result.Diverged && p.opts.Explain {
		if p.opts.BeforeExplain != nil {
			p.opts.BeforeExplain(result)
		}
		result.Explanation = new(p.explain(ctx, byLine))
	}
	return result
}

func (p *pair) recordBoth(ctx context.Context) error {
	err := p.both(ctx, func(ctx context.Context, side int) error { return p.record(ctx, side, &p.plain[side]) })
	return cmp.Or(ctx.Err(), err)
}

// judge goes by the hashes, as the C++ tool does. Only if they agree to the end
// does it ask the checksums, which see more.
func (p *pair) judge() (Result, error) {
	a, b := &p.plain[0], &p.plain[1]
	result, err := p.compareHashes()
	if err != nil || result.Diverged {
		return result, err
	}
	hasA, hasB := a.checksums.Len() > 0, b.checksums.Len() > 0
	switch {
	case hasA && hasB:
		result, err = compare(&a.checksums, &b.checksums)
		if result.Diverged {
			result.Warning = "the hashes agree, but the checksums, which are shown in their place, do not: " +
				"the sides differ in which entity has which components, or in the order of free slots or archetypes"
		}
	case hasA != hasB:
		result.Warning = cmp.Or(result.Warning, "only one side gave its checksums, so this goes by the hashes, which cannot see which entity has which components")
	}
	if what := cmp.Or(b.leftOut, a.leftOut); what != "" && !result.Diverged {
		result.Warning = cmp.Or(result.Warning, advice.LeftOut(what))
	}
	return result, err
}

// ignoresSigns reports whether both sides have left hashes that do not depend on their compilers.
func (p *pair) ignoresSigns() bool {
	return p.plain[0].signless.Len() > 0 && p.plain[1].signless.Len() > 0
}

// compareHashes goes by those hashes if it can. The result has the ones that were printed.
func (p *pair) compareHashes() (Result, error) {
	a, b := &p.plain[0], &p.plain[1]
	if !p.ignoresSigns() {
		return compare(&a.hashes, &b.hashes)
	}
	result, err := compare(&a.signless, &b.signless)
	if err == nil && result.Diverged && !result.LengthDiffers() {
		var errA, errB error
		result.A.Hash, errA = a.hashes.At(result.Tick)
		result.B.Hash, errB = b.hashes.At(result.Tick)
		err = cmp.Or(errA, errB)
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

// record runs a side to its end.
func (p *pair) record(ctx context.Context, side int, into *recording) error {
	if !p.opts.filter().IsZero() {
		return p.recordKept(ctx, side, into)
	}
	// Without a temporary directory, the hashes still give a verdict.
	dir, _ := os.MkdirTemp("", "laige-checksums-")
	defer os.RemoveAll(dir)
	r, err := p.program(side).With(hashstream.ChecksumsVariable + "=" + dir).StartPlain(ctx)
	if err != nil {
		return err
	}
	defer r.Close()
	for {
		hash, err := r.NextHash()
		if err != nil {
			into.start = hashstream.ReadStart(dir)
			err = cmp.Or(hashstream.LoadSignless(dir, &into.hashes, &into.signless), err)
		}
		if err == io.EOF {
			into.leftOut = hashstream.ReadLeftOut(dir)
			return hashstream.LoadChecksums(dir, &into.hashes, &into.checksums)
		}
		if err != nil {
			return err
		}
		if err := into.hashes.Append(hash); err != nil {
			return err
		}
	}
}
