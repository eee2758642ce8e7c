package replay

import (
	"fmt"
	"io"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/hashstream"
	"github.com/laige-go/laige/sim"
)

// A Baseline is a saved hash stream: one line for each tick from 0, with the
// tick and its hash as 16 hex digits.
type Baseline struct{ tape *hashstream.Tape }

// OpenBaseline checks the baseline in a file, of any length. From a pipe, or
// "-" for standard input, it takes at most maxBytes (0 for [DefaultMaxBytes]).
func OpenBaseline(path string, maxBytes int64) (*Baseline, error) {
	tape, err := hashstream.Load(path, maxBytes)
	if err != nil {
		return nil, err
	}
	return &Baseline{tape}, nil
}

// Close frees the baseline.
func (b *Baseline) Close() error { return b.tape.Close() }

// A MismatchError is the earliest difference between a run and its baseline.
type MismatchError struct {
	// Tick counts from the start of the run, as the lines of a baseline do.
	Tick uint64

	// Length is true if the hashes agree until one side ends, at Tick.
	// Otherwise Want and Got are the hashes of that tick.
	Length    bool
	Want, Got uint64

	// WantLines and GotLines are the lengths of the baseline and of the run.
	WantLines, GotLines uint64
}

func (e *MismatchError) Error() string {
	if e.Length {
		return fmt.Sprintf("baseline stream length mismatch: the baseline has %d lines, the replay produces %d (first missing/extra at tick %d)",
			e.WantLines, e.GotLines, e.Tick)
	}
	return fmt.Sprintf("hash mismatch at tick %d (first divergence)\n  baseline: %[1]d %016x\n  replay:   %[1]d %016[3]x", e.Tick, e.Want, e.Got)
}

// A HashStream takes the hash of each tick of a run.
type HashStream struct {
	// engine is nil once the stream has been detached from it.
	engine   *sim.Engine
	out      io.Writer
	baseline *Baseline

	// buf has room for one line, so that a tick allocates nothing.
	buf []byte

	// lines counts the hashes so far, so it is also the next tick.
	lines uint64

	// mismatch is the earliest one, or nil.
	mismatch *MismatchError
}

const hashStreamName = "hash stream"

// WatchHashes hashes an engine now and after each step. It writes each line to
// out and compares it with baseline; either may be nil. The lines count from 0,
// whatever tick the world is at.
//
// A game that has set no edition and has not begun takes on the rules that the baseline
// was made with. So call this before [Record].
func WatchHashes(e *sim.Engine, out io.Writer, baseline *Baseline) (*HashStream, error) {
	if baseline != nil {
		first, err := baseline.tape.At(0)
		if err != nil {
			return nil, err
		}
		engine.Of(e).TryEditionCPP(func() bool { return e.World().Hash() == first })
	}
	return watchHashes(e, out, baseline)
}

// watchHashes is [WatchHashes] under the rules that the engine has.
func watchHashes(e *sim.Engine, out io.Writer, baseline *Baseline) (*HashStream, error) {
	s := &HashStream{engine: e, out: out, baseline: baseline, buf: make([]byte, 0, hashstream.MaxLine)}
	if err := e.Attach(hashStreamName, hashObserver{s}); err != nil {
		return nil, err
	}
	if err := s.add(e.World().Hash()); err != nil {
		e.Detach(hashStreamName)
		return nil, err
	}
	return s, nil
}

// Finish stops watching. It returns a [*MismatchError] if the run differs
// from the baseline.
func (s *HashStream) Finish() error {
	if s.engine != nil {
		s.engine.Detach(hashStreamName)
		s.engine = nil
	}
	if s.baseline == nil {
		return nil
	}
	want := s.baseline.tape.Len()
	if s.mismatch == nil {
		if want == s.lines {
			return nil
		}
		s.mismatch = &MismatchError{Tick: min(want, s.lines), Length: true}
	}
	s.mismatch.WantLines, s.mismatch.GotLines = want, s.lines
	return s.mismatch
}

func (s *HashStream) add(hash uint64) error {
	tick := s.lines
	s.lines++
	if s.baseline != nil && s.mismatch == nil && tick < s.baseline.tape.Len() {
		want, err := s.baseline.tape.At(tick)
		if err != nil {
			return err
		}
		if want != hash {
			s.mismatch = &MismatchError{Tick: tick, Want: want, Got: hash}
		}
	}
	if s.out == nil {
		return nil
	}
	_, err := s.out.Write(hashstream.AppendLine(s.buf, tick, hash))
	return fault.IO.Wrap(err)
}

// A hashObserver keeps the engine's callbacks out of HashStream's exported methods.
type hashObserver struct{ *HashStream }

func (hashObserver) BeforeTick(uint64, []byte) error { return nil }

func (o hashObserver) AfterTick(w *sim.World, failure error) error {
	if failure != nil {
		// Half a tick has no hash.
		return nil
	}
	return o.add(w.Hash())
}
