package detcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/compare/blame"
	"github.com/laige-go/laige/internal/compare/differ"
	"github.com/laige-go/laige/internal/compare/step"
	"github.com/laige-go/laige/internal/history/journal"
)

var (
	errUnsupported   = errors.New("it does not speak the step protocol")
	errAgreed        = errors.New("the sides agreed")
	errSkippedTooFar = errors.New("the sides differ where the skip ends")
	errMixed         = errors.New("the sides speak different versions of the step protocol")
)

// A stepper runs a pair under the step protocol.
type stepper struct {
	*pair
	stepping Options

	// version is the highest that both sides may speak.
	version int

	// divergence is the line at which the plain runs parted.
	divergence uint64

	// skipTo is a line before which the sides are expected to agree, or 0.
	skipTo uint64

	prompter prompter
}

// A catch is a divergence that was caught in the act.
type catch struct {
	blame.Difference

	// These are not known in version 1.
	builds   [2]platform.Build
	layouts  []string
	hasCells bool

	// warnings are about dumps in version 1.
	warnings []string
}

// catch makes attempts until the sides diverge. It returns errAgreed if they never do.
func (s *stepper) catch(ctx context.Context, attempts int) (catch, error) {
	transcript := proc.NewTranscript()
	defer transcript.Close()
	for attempt := 1; ; attempt++ {
		transcript.Reset()
		found, err := s.attempt(ctx)
		// Later runs would only print the same messages again.
		s.stepping.Stderr = transcript.File()
		if err == errMixed && s.version > 1 {
			s.version = 1
			continue
		}
		if err == errSkippedTooFar {
			s.skipTo = step.Before(s.skipTo / 2)
		}
		if errors.Is(err, errLate) || err == errSkippedTooFar {
			attempt--
			continue
		}
		if err != errAgreed || attempt >= attempts {
			return found, transcript.Explain(err)
		}
	}
}

// attempt steps both sides to their first differing tick, and compares their dumps of it.
func (s *stepper) attempt(ctx context.Context) (catch, error) {
	var runs [2]*run
	var greetings [2]string
	for side := range runs {
		r, err := s.start(ctx, side, s.stepping, request{stepVersion: s.version, ignoresSigns: s.ignoresSigns()})
		if err != nil {
			return catch{}, onSide(side, err)
		}
		defer r.Close()
		runs[side] = r
		greetings[side], err = s.readGreeting(r)
		if err != nil {
			return catch{}, onSide(side, err)
		}
	}
	if (greetings[0] == step.Greeting1) != (greetings[1] == step.Greeting1) {
		return catch{}, errMixed
	}
	if s.plain[0].isFilteredHere {
		return s.dumpDivergence(runs)
	}
	tick, err := s.stepToDivergence(runs, greetings == [2]string{step.Greeting3, step.Greeting3})
	if err != nil {
		return catch{}, err
	}
	if err := sendBoth(runs, step.Dump); err != nil {
		return catch{}, err
	}
	if greetings[0] != step.Greeting1 {
		return compareJournals(runs, s.opts.comparison())
	}
	return compareText(runs, tick, differ.Limit(s.opts.Entries))
}

// dumpDivergence is for sides whose hashes know nothing of the filter. It can only go to where the plain runs parted.
func (s *stepper) dumpDivergence(runs [2]*run) (catch, error) {
	for side, r := range runs {
		_, err := r.next()
		if err == nil && s.divergence > 0 {
			r.skip(s.divergence)
			err = r.Send(fmt.Sprint(step.Skip, " ", s.divergence))
		}
		if err == nil && s.divergence > 0 {
			_, err = r.next()
		}
		if err := cmp.Or(unexpected(err), r.Send(step.Dump)); err != nil {
			return catch{}, onSide(side, err)
		}
	}
	found, err := compareJournals(runs, s.opts.comparison())
	if err == nil && found.Count == 0 {
		err = errAgreed
	}
	return found, err
}

func (s *stepper) readGreeting(r *run) (string, error) {
	var greeting string
	err := s.prompter.await(r, func() (string, error) {
		line, err := r.lines.Next()
		greeting = string(line)
		switch {
		case errors.Is(err, proc.ErrSilent):
			return "", r.timedOut(err)
		case greeting != step.Greeting1 && greeting != step.Greeting2 && greeting != step.Greeting3:
			return "", errUnsupported
		}
		return greeting, nil
	})
	return greeting, err
}

func (s *stepper) stepToDivergence(runs [2]*run, canSkip bool) (uint64, error) {
	skips := canSkip && s.skipTo > 0
	for tick := uint64(0); ; tick++ {
		var hashes [2]uint64
		for side, r := range runs {
			hash, err := s.nextHash(r, side, tick)
			if err == io.EOF {
				return 0, errAgreed
			}
			if err != nil {
				return 0, onSide(side, err)
			}
			hashes[side] = hash
		}
		command := step.Next
		switch {
		case hashes[0] != hashes[1] && skips && tick == s.skipTo:
			return 0, errSkippedTooFar
		case hashes[0] != hashes[1]:
			return tick, nil
		case skips && tick == 1:
			command, tick = fmt.Sprint(step.Skip, " ", s.skipTo), s.skipTo-1
			runs[0].skip(s.skipTo)
			runs[1].skip(s.skipTo)
		}
		if err := sendBoth(runs, command); err != nil {
			return 0, err
		}
	}
}

func (s *stepper) nextHash(r *run, side int, tick uint64) (hash uint64, err error) {
	// A scenario that has flushed its first lines flushes the others too.
	if tick > 1 {
		return s.next(r, side)
	}
	err = s.prompter.await(r, func() (string, error) {
		hash, err = s.next(r, side)
		return fmt.Sprintf("%d %016x", tick, hash), err
	})
	if err == io.EOF && tick == 1 && s.plain[side].hashes.Len() > 1 {
		// The side stopped where its plain run went on, so the stdin that it
		// saw end is not our pipe.
		return 0, errUnsupported
	}
	return hash, err
}

func sendBoth(runs [2]*run, command string) error {
	return cmp.Or(onSide(0, runs[0].Send(command)), onSide(1, runs[1].Send(command)))
}

func compareJournals(runs [2]*run, comparison blame.Comparison) (catch, error) {
	var found catch
	var ticks [2]journal.Transition
	for side, r := range runs {
		var err error
		ticks[side], found.builds[side], err = step.ReadJournal(r.lines)
		if err != nil {
			return catch{}, onSide(side, err)
		}
	}
	a, b := ticks[0], ticks[1]
	found.layouts = a.State.Schema.Differences(b.State.Schema, sideNames[0], sideNames[1])
	found.hasCells = a.State.Schema.HasCells && b.State.Schema.HasCells
	var err error
	found.Difference, err = comparison.Blame(a, b)
	return found, err
}

func compareText(runs [2]*run, tick uint64, limit int) (catch, error) {
	dumps := [2]step.DumpReader{{Lines: runs[0].lines}, {Lines: runs[1].lines}}
	name, finding, err := differ.Sections(dumps[0].Sections, dumps[1].Sections, limit)
	// A broken dump ends early and so looks like a difference. Its own error
	// therefore comes first.
	if err := cmp.Or(onSide(0, dumps[0].Err), onSide(1, dumps[1].Err), err); err != nil {
		return catch{}, err
	}
	found := catch{Difference: blame.Difference{Finding: finding, Tick: tick, Step: name}}
	for side, dump := range dumps {
		if dump.Warning != "" {
			found.warnings = append(found.warnings, sideNames[side]+", "+dump.Warning)
			return found, nil
		}
	}
	// Values that start with the same word are more likely the rest of a name.
	for _, f := range differ.Print(finding.Fields()) {
		if word, _, ok := strings.Cut(f.A, " "); ok && strings.HasPrefix(f.B, word+" ") {
			found.warnings = append(found.warnings, fmt.Sprintf("a name ends at the first space, so the line %s has the name %s; write names without spaces",
				text.Quote(f.Name+" "+f.A), text.Quote(f.Name)))
			break
		}
	}
	return found, nil
}
