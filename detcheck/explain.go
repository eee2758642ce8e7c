package detcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/fields"
	"github.com/laige-go/laige/internal/step"
)

const (
	// leastAttempts bounds the tries at catching a flaky bug in the act. Two
	// loops over a two-key map agree 77% of the time, and 0.77^32 is 0.02%.
	leastAttempts = 32

	// reruns is how often each side must repeat itself to count as stable.
	reruns = 5
)

var (
	errUnsupported = errors.New("it does not speak the step protocol")
	errAgreed      = errors.New("the sides agreed")
	errUnstable    = errors.New("the side did not repeat itself")
)

// explain steps both sides together, and asks for their state in the very run
// that diverges: a flaky bug strikes at another tick each time.
func (p *pair) explain(ctx context.Context, first Result) explain.Report {
	if first.LengthDiffers() {
		return explain.Report{Unavailable: explain.Length, Advice: "The hashes agree until one side stops: compare how long each was told to run."}
	}
	// A scenario that waits on stdin for its own reasons should not cost the whole timeout.
	p.opts.Timeout = min(p.opts.Timeout, 5*time.Second+10*p.took)
	// A bug that took many repeats to show needs more attempts. The cap keeps
	// the product from overflowing.
	attempts := max(leastAttempts, 4*min(p.opts.Repeat, 1<<20))
	for range attempts {
		tick, finding, err := p.stepTogether(ctx)
		// Later runs would only print the same messages again.
		p.opts.Stderr = nil
		switch {
		case err == nil:
			return finding.Report(tick, p.cause(ctx, first.Tick))
		case errors.Is(err, errUnsupported), errors.Is(err, step.ErrNoDump):
			return explain.Report{Unavailable: explain.Unsupported,
				Advice: fmt.Sprintf("No fields from %v. Use laige.Main or the protocol in docs/formats.md, and let any launcher pass on stdin and %s.", err, step.Variable)}
		case !errors.Is(err, errAgreed):
			return explain.Report{Unavailable: explain.Failed, Advice: fmt.Sprintf("A stepped run broke: %v.", err)}
		}
	}
	return explain.Report{Unavailable: explain.NotReproduced,
		Advice: fmt.Sprintf("The sides agreed in %d stepped runs. The bug is rare or depends on timing: %s also gives more attempts.", attempts, fault.RaiseRepeat)}
}

// stepTogether makes one attempt: it steps both sides to their first differing
// tick and compares their dumps of it. It returns errAgreed if there is none.
func (p *pair) stepTogether(ctx context.Context) (tick uint64, _ fields.Finding, err error) {
	var runs [2]*run
	for side := range runs {
		runs[side], err = p.sides[side].start(ctx, p.opts, stepped)
		if err != nil {
			return 0, fields.Finding{}, onSide(side, err)
		}
		defer runs[side].Close()
		// A failed read gives no greeting either.
		line, _ := runs[side].lines.Next()
		if string(line) != step.Greeting {
			return 0, fields.Finding{}, onSide(side, errUnsupported)
		}
	}
	tick, err = p.stepToDivergence(runs)
	if err != nil {
		return 0, fields.Finding{}, err
	}
	if err := sendBoth(runs, step.Dump); err != nil {
		return 0, fields.Finding{}, err
	}
	a, b := step.DumpReader{Lines: runs[0].lines}, step.DumpReader{Lines: runs[1].lines}
	finding, err := fields.Explain(a.Sections, b.Sections, fields.Limit(p.opts.Entries))
	// A broken dump ends early and so looks like a difference. Its own error
	// therefore comes first.
	return tick, finding, cmp.Or(onSide(0, a.Err), onSide(1, b.Err), err)
}

func (p *pair) stepToDivergence(runs [2]*run) (uint64, error) {
	for tick := uint64(0); ; tick++ {
		var hashes [2]uint64
		for side, r := range runs {
			hash, err := p.next(r, side)
			switch {
			case err == io.EOF && tick == 1 && p.tapes[side].Len() > 1:
				// The side stopped where its plain run went on, so the stdin
				// that it saw end is not our pipe.
				return 0, onSide(side, errUnsupported)
			case err == io.EOF:
				return 0, errAgreed
			case err != nil:
				return 0, onSide(side, err)
			}
			hashes[side] = hash
		}
		if hashes[0] != hashes[1] {
			return tick, nil
		}
		if err := sendBoth(runs, step.Next); err != nil {
			return 0, err
		}
	}
}

func sendBoth(runs [2]*run, command string) error {
	return cmp.Or(onSide(0, runs[0].Send(command)), onSide(1, runs[1].Send(command)))
}

// cause tells a flaky program from two steady ones that disagree.
func (p *pair) cause(ctx context.Context, divergence uint64) explain.Cause {
	// One command that disagrees with itself needs no more proof.
	if p.sides[0].sameAs(p.sides[1]) {
		return explain.Unstable
	}
	rerun := func(ctx context.Context, side int) error { return p.rerun(ctx, side, divergence) }
	for range reruns {
		if err := p.both(ctx, rerun); err != nil {
			return explain.Unstable
		}
	}
	return explain.SidesDiffer
}

// rerun checks that a side repeats its first stream up to a tick.
func (p *pair) rerun(ctx context.Context, side int, last uint64) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r, err := p.sides[side].start(ctx, p.opts, plain)
	if err != nil {
		return err
	}
	defer r.Close()
	for tick := uint64(0); tick <= last; tick++ {
		got, errRun := p.next(r, side)
		want, errTape := p.tapes[side].At(tick)
		if errRun != nil || errTape != nil || got != want {
			return errUnstable
		}
	}
	// Let a short run end by itself, so that it leaves no half-written files.
	grace := min(2*p.took, 5*time.Second) + 250*time.Millisecond
	timer := time.AfterFunc(grace, stop)
	defer timer.Stop()
	io.Copy(io.Discard, r)
	return nil
}
