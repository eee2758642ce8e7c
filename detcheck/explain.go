package detcheck

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/history/hashstream"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/internal/state/fields"
)

const (
	// minAttempts bounds the tries at catching a flaky bug in the act. Two
	// loops over a two-key map agree 77% of the time, and 0.77^32 is 0.02%.
	minAttempts = 32

	// reruns is how often each side must repeat itself to count as stable.
	reruns = 5
)

var errUnstable = errors.New("the side did not repeat itself")

// explain steps both sides together, and asks for their state in the very run
// that diverges: a flaky bug strikes at another tick each time.
func (p *pair) explain(ctx context.Context, first Result) explain.Report {
	if first.LengthDiffers() {
		return explain.Report{Unavailable: explain.Length, Advice: "The hashes agree until one side stops: compare how long each was told to run."}
	}
	s := &stepper{pair: p, stderr: p.opts.Stderr, version: 3, divergence: first.Tick, stalls: protocol.NewStallDetector(p.took, p.opts.Timeout)}
	// A bug that took many repeats to show needs more attempts. The cap keeps
	// the product from overflowing.
	attempts := max(minAttempts, 4*min(p.opts.Repeat, 1<<20))
	found, err := s.catch(ctx, attempts)
	var cause explain.Cause
	var errRerun error
	if err == nil {
		cause, errRerun = p.cause(ctx, first.Tick)
	}

	var report explain.Report
	var failure error
	switch {
	case errRerun != nil:
		report.Unavailable = explain.Failed
		failure = fmt.Errorf("the sides part at tick %d in %s, where %s differs. The cause is unknown, because a later run failed: %w",
			found.Tick, text.Word(found.Step), found.First(), errRerun)
	case err == nil:
		situation := p.situation(found)
		situation.Cause = cause
		report = advice.Report(found.Difference, situation)
		oneSided := func(f fields.Pair) bool { return f.Path.Root() == ecs.EntityRoot && f.A.Exists() != f.B.Exists() }
		if !p.opts.filter().IsZero() && report.Step == explain.StepSetup && slices.ContainsFunc(found.Fields(), oneSided) {
			report.Advice += " A field's name has its entity's slot, and the slots move if the capacity changes or Setup makes a new entity or singleton before the others."
		}
		if found.hasCells && found.Count > 0 && found.Tick != first.Tick {
			report.Advice += fmt.Sprintf(" The first run parted at tick %d and this one at tick %d. Watching a run moves its heap, so look for something that depends on addresses.", first.Tick, found.Tick)
		}
		for _, warning := range found.warnings {
			report.Advice += " Warning: " + warning + "."
		}
	case errors.Is(err, errAgreed):
		report.Unavailable = explain.NotReproduced
		failure = fmt.Errorf("the sides agreed in %d stepped runs. The bug is rare or depends on timing: %w", attempts, fault.RaiseRepeat)
	case errors.Is(err, protocol.ErrUnsupported), errors.Is(err, protocol.ErrNoDump):
		report.Unavailable = explain.Unsupported
		report.Advice = fmt.Sprintf("No fields from %v. Use laige.Main or the protocol in docs/formats.md, and let any launcher pass on stdin and %s.", err, protocol.StepVariable)
	case errors.Is(err, proc.ErrSilent):
		report.Unavailable = explain.Failed
		failure = fmt.Errorf("a stepped run reached the timeout: %w", err)
	default:
		report.Unavailable = explain.Failed
		failure = fmt.Errorf("a stepped run broke: %w", err)
	}
	if failure != nil {
		report.Advice = text.Sentence(failure.Error())
		*fault.Carried(&report) = failure
	}
	if ctx.Err() != nil {
		return explain.Report{Unavailable: explain.Interrupted, Advice: "Explaining was interrupted. The verdict stands."}
	}
	return report
}

// cause tells a flaky program from two steady ones that disagree. A run that fails is no
// evidence of either, and is an error.
func (p *pair) cause(ctx context.Context, divergence uint64) (explain.Cause, error) {
	// One command that disagrees with itself needs no more proof.
	if p.sides[0].sameAs(p.sides[1]) {
		return explain.Unstable, nil
	}
	// The reruns would only print the same messages again.
	transcript := proc.NewTranscript()
	defer transcript.Close()
	p.opts.Stderr = transcript.File()
	// The verdict has read both tapes, so there is no error.
	_, hashesDiffer, _ := hashstream.FirstDifference(&p.plain[0].hashes, &p.plain[1].hashes)
	rerun := func(ctx context.Context, side int) error {
		switch {
		case !p.opts.filter().IsZero():
			return p.rerunToEnd(ctx, side, divergence, hashesOf)
		case !hashesDiffer:
			return p.rerunToEnd(ctx, side, divergence, checksumsOf)
		}
		return p.rerunHashes(ctx, side, divergence)
	}
	for range reruns {
		transcript.Reset()
		err := p.both(ctx, rerun)
		if errors.Is(err, errUnstable) {
			return explain.Unstable, nil
		}
		if err != nil {
			return "", transcript.Explain(err)
		}
	}
	return explain.SidesDiffer, nil
}

// rerunHashes checks that a side repeats its first stream up to a tick.
func (p *pair) rerunHashes(ctx context.Context, side int, last uint64) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r, err := p.program(side).StartPlain(ctx)
	if err != nil {
		return err
	}
	defer r.Close()
	for tick := uint64(0); tick <= last; tick++ {
		got, err := r.NextHash()
		if err != nil {
			return unexpected(err)
		}
		want, err := p.plain[side].hashes.At(tick)
		if err != nil {
			return err
		}
		if got != want {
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

func hashesOf(r *recording) *hashstream.Tape    { return &r.hashes }
func checksumsOf(r *recording) *hashstream.Tape { return &r.checksums }

// rerunToEnd is rerunHashes for a run that cannot stop early, because its
// checksums or its misses come at the end.
func (p *pair) rerunToEnd(ctx context.Context, side int, last uint64, tapeOf func(*recording) *hashstream.Tape) error {
	var again recording
	defer again.close()
	if err := p.record(ctx, side, &again); err != nil {
		return err
	}
	tick, differs, err := hashstream.FirstDifference(tapeOf(&p.plain[side]), tapeOf(&again))
	if err == nil && differs && tick <= last {
		return errUnstable
	}
	return err
}
