package detcheck

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/laige-go/laige/internal/compare/census"
	"github.com/laige-go/laige/internal/compare/step"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
)

// A CensusResult lists each kind of difference between two runs once.
type CensusResult struct {
	// Entries are in the order of their first ticks.
	Entries []CensusEntry

	// First and Last are the ticks that both sides have. Longer is "a" or "b" if that side has more.
	First, Last uint64
	Longer      string
}

// A CensusEntry is a field of one type that differs, or a type of which only one side has some objects.
type CensusEntry struct {
	// Name is Type.Field, or that of the type.
	Name   string
	IsType bool

	// Skip is the text with which sim.Skip leaves it out, or "" if that cannot.
	Skip string

	// FirstTick is the first of so many ticks that show it.
	FirstTick, Ticks uint64
}

var errNoCensus = errors.New("it does not speak version 3 of the step protocol, which a census needs; build it with this release")

// Census runs both scenarios to their end, and compares their states after each
// tick. Between a client and a server that play alike, it lists what is cosmetic.
// Of the options, MaxTicks, Timeout, Stderr and Progress apply.
func Census(ctx context.Context, a, b Scenario, opts Options) (CensusResult, error) {
	p := pair{sides: [2]Scenario{a, b}, opts: Options{
		MaxTicks: cmp.Or(opts.MaxTicks, DefaultMaxTicks), Timeout: cmp.Or(opts.Timeout, DefaultTimeout), Stderr: opts.Stderr, Progress: opts.Progress,
	}}
	var sides [2]source.Source
	for side := range sides {
		r, greeting, err := p.greet(ctx, side, 3)
		if err == errNoFields {
			err = errNoCensus
		}
		if err != nil {
			return CensusResult{}, onSide(side, err)
		}
		defer r.Close()
		stream, err := r.stream(greeting)
		if err != nil {
			return CensusResult{}, onSide(side, err)
		}
		sides[side] = &sideSource{stream, r, side}
	}
	found, err := census.Take(sides[0], sides[1], func(tick uint64) {
		if opts.Progress != nil {
			opts.Progress(tick)
		}
	})
	result := CensusResult{First: found.First, Last: found.Last, Longer: found.Longer}
	for _, entry := range found.Entries {
		result.Entries = append(result.Entries, CensusEntry(entry))
	}
	return result, cmp.Or(ctx.Err(), err)
}

// stream asks a run that has just greeted for all its states.
func (r *run) stream(greeting string) (source.Source, error) {
	if greeting != step.Greeting3 {
		return nil, errNoCensus
	}
	if _, err := r.next(); err != nil {
		return nil, err
	}
	if err := r.Send(step.Stream); err != nil {
		return nil, err
	}
	return step.ReadStream(r.lines)
}

// A sideSource holds a stream to the limits of its run, and names its side in an error.
type sideSource struct {
	source.Source
	run  *run
	side int
}

func (s *sideSource) Next() (*journal.Tick, error) {
	tick, err := s.Source.Next()
	if _, err = s.run.count(0, err); err == io.EOF {
		return nil, err
	}
	return tick, onSide(s.side, err)
}
