package detcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/protocol"
)

var (
	errAgreed = errors.New("the sides agreed")
	errMixed  = errors.New("the sides speak different versions of the step protocol")
)

// A stepper runs a pair under the step protocol.
type stepper struct {
	*pair
	stderr *os.File
	stalls *protocol.StallDetector

	// version is the highest that both sides may speak.
	version int

	// divergence is the line at which the plain runs parted.
	divergence uint64
}

// A catch is a divergence that was caught in the act.
type catch struct {
	diff.Difference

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
		s.stderr = transcript.File()
		switch {
		case err == errMixed && s.version > 1:
			s.version = 1
		case errors.Is(err, protocol.ErrLate):
			attempt--
		case err != errAgreed || attempt >= attempts:
			return found, transcript.Explain(err)
		}
	}
}

// attempt steps both sides to their first differing tick, and compares their dumps of it.
func (s *stepper) attempt(ctx context.Context) (catch, error) {
	runs, line, err := protocol.Catch(s.divergence, func(uint64) (protocol.Pair, error) { return s.startBoth(ctx) })
	failure, isOfSide := errors.AsType[*protocol.SideError](err)
	switch {
	case isOfSide && failure.Err == io.EOF && failure.Line == 1 && s.plain[failure.Side].hashes.Len() > 1:
		// The side stopped where its plain run went on, so the stdin that it saw end is not our pipe.
		return catch{}, onSide(failure.Side, protocol.ErrUnsupported)
	case isOfSide && failure.Err == io.EOF:
		return catch{}, errAgreed
	case isOfSide:
		return catch{}, onSide(failure.Side, failure.Err)
	case err != nil:
		return catch{}, err
	case runs[0].Version == 1:
		return compareText(runs, line, diff.Limit(s.opts.Entries))
	}
	defer runs.Close()
	return compareJournals(runs, s.opts.comparison())
}

func (s *stepper) startBoth(ctx context.Context) (runs protocol.Pair, err error) {
	for side := range runs {
		program := s.program(side)
		program.Stderr, program.Stalls, program.Filter = s.stderr, s.stalls, s.opts.filter()
		if s.ignoresSigns() {
			program = program.With(protocol.SignlessVariable + "=1")
		}
		if runs[side], err = program.StartStepped(ctx, side, s.version); err != nil {
			return runs, onSide(side, err)
		}
	}
	if runs[0].Version != runs[1].Version {
		return runs, errMixed
	}
	for side, r := range runs {
		if _, err := r.NextHash(); err != nil {
			return runs, onSide(side, err)
		}
	}
	return runs, nil
}

func compareJournals(runs protocol.Pair, comparison diff.Comparison) (catch, error) {
	var found catch
	var ticks [2]journal.Transition
	for side, r := range runs {
		var err error
		if ticks[side], found.builds[side], err = r.Dump(); err != nil {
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

func compareText(runs protocol.Pair, tick uint64, limit int) (catch, error) {
	var dumps [2]*protocol.DumpReader
	for side, r := range runs {
		var err error
		if dumps[side], err = r.DumpText(); err != nil {
			return catch{}, onSide(side, err)
		}
	}
	name, finding, err := diff.Sections(dumps[0].Sections, dumps[1].Sections, limit)
	// A broken dump ends early and so looks like a difference. Its own error
	// therefore comes first.
	if err := cmp.Or(onSide(0, dumps[0].Err), onSide(1, dumps[1].Err), err); err != nil {
		return catch{}, err
	}
	found := catch{Difference: diff.Difference{Finding: finding, Tick: tick, Step: name}}
	// Values that start with the same word are more likely the rest of a name.
	for _, f := range diff.Print(finding.Fields()) {
		if word, _, ok := strings.Cut(f.A, " "); ok && strings.HasPrefix(f.B, word+" ") {
			found.warnings = append(found.warnings, fmt.Sprintf("a name ends at the first space, so the line %s has the name %s; write names without spaces",
				text.Quote(f.Name+" "+f.A), text.Quote(f.Name)))
			break
		}
	}
	return found, nil
}
