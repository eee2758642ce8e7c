package replay

import (
	"cmp"
	"errors"
	"io"
	"log/slog"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/hashstream"
	"github.com/laige-go/laige/internal/trace"
	"github.com/laige-go/laige/sim"
)

// How many ticks a sync test rolls back.
const (
	DefaultDepth = 8
	MaxDepth     = 256
)

// SyncOptions configure [SyncTest].
type SyncOptions struct {
	Depth    int // of each rollback, at most [MaxDepth]; 0 means [DefaultDepth]
	Entries  int // as in [DiffOptions]
	Progress Progress
}

// SyncTest finds state that a snapshot misses, which is what breaks rollback
// and late joining. It plays the log once plainly, for reference; again,
// restoring into a fresh world before every tick; and again, rolling back and
// replaying after every tick.
//
// It returns nil if every tick matches the reference. Otherwise side A of the
// report is another run of that tick, and side B the one that was restored. A tick that
// fails in the reference pass is an error.
func SyncTest(game sim.Game, log *Log, opts SyncOptions) (*explain.Report, error) {
	if opts.Depth = cmp.Or(opts.Depth, DefaultDepth); opts.Depth < 1 || opts.Depth > MaxDepth {
		return nil, fault.Invalid.Errorf("the rollback depth must be in 1..%d", MaxDepth)
	}
	s := &syncTest{game: log.seeded(game), log: log, opts: opts}
	defer s.reference.Close()
	if err := s.playReference(); err != nil {
		return nil, err
	}
	s.game.Logger = slog.New(slog.DiscardHandler) // it has said all it has to say

	cause, err := explain.FreshWorld, s.playInFreshWorlds()
	if err == nil {
		cause, err = explain.Rollback, s.playWithRollbacks()
	}
	if errors.Is(err, errDiverged) {
		return s.explain(cause), nil
	}
	if failure, ok := errors.AsType[*sim.TickError](err); ok {
		return &explain.Report{
			Tick: s.tick, Step: failure.System, Cause: cause, Unavailable: explain.Failed,
			Advice: "The game failed only after a restore, so it relies on something that a snapshot does not hold: " + failure.Error(),
		}, nil
	}
	return nil, err
}

var errDiverged = errors.New("diverged")

type syncTest struct {
	game      sim.Game
	log       *Log
	opts      SyncOptions
	reference hashstream.Tape
	trace     trace.Trace   // of the latest tick checked
	tick      uint64        // which that is
	before    *sim.Snapshot // the state that it started from
	input     []byte
	hash      uint64 // that it arrived at
	done      uint64 // ticks of all passes, for progress
}

func (s *syncTest) advance() {
	s.done++
	s.report()
}

// report comes with every tick that runs, so that a caller can tell slow from hung.
func (s *syncTest) report() { s.opts.Progress.report(s.done, 3*s.log.frames) }

func (s *syncTest) playReference() error {
	p, err := NewPlayer(s.game, s.log)
	for err == nil {
		if err = s.reference.Append(p.engine.World().DeepHash()); err != nil {
			return err
		}
		if err = p.Step(); err == nil {
			s.advance()
		}
	}
	if err == io.EOF {
		return nil
	}
	return err
}

func (s *syncTest) playInFreshWorlds() error {
	e, err := s.start()
	if err != nil {
		return err
	}
	var state sim.Snapshot
	for input, err := range s.log.Inputs() {
		if err != nil {
			return err
		}
		e.Snapshot(&state)
		if e, err = sim.NewEngine(s.game); err != nil {
			return err
		}
		if err := e.Restore(&state); err != nil {
			return err
		}
		if err := s.step(e, &state, input); err != nil {
			return err
		}
		s.advance()
	}
	return nil
}

func (s *syncTest) playWithRollbacks() error {
	e, err := s.start()
	if err != nil {
		return err
	}
	// The state before each of the latest ticks, and that tick's input.
	states, inputs := make([]sim.Snapshot, s.opts.Depth), make([][]byte, s.opts.Depth)
	played := 0
	for input, err := range s.log.Inputs() {
		if err != nil {
			return err
		}
		newest := played % len(states)
		e.Snapshot(&states[newest])
		inputs[newest] = append(inputs[newest][:0], input...)
		played++
		oldest := max(played-len(states), 0)
		if err = s.step(e, &states[newest], input); err == nil {
			err = e.Restore(&states[oldest%len(states)])
		}
		for again := oldest; again < played && err == nil; again++ {
			err = s.step(e, &states[again%len(states)], inputs[again%len(states)])
		}
		if err != nil {
			return err
		}
		s.advance()
	}
	return nil
}

// start sets up a world, which must match the reference too.
func (s *syncTest) start() (*sim.Engine, error) {
	s.tick = 0
	e, err := sim.NewEngine(s.game)
	if err != nil {
		return nil, err
	}
	s.trace.Setup(e)
	return e, s.check(e)
}

func (s *syncTest) step(e *sim.Engine, before *sim.Snapshot, input []byte) error {
	s.report()
	s.tick, s.before, s.input = e.World().Tick()+1, before, input
	if err := s.trace.Step(e, input); err != nil {
		return err
	}
	return s.check(e)
}

func (s *syncTest) check(e *sim.Engine) error {
	s.hash = e.World().DeepHash()
	want, err := s.reference.At(s.tick)
	if err == nil && want != s.hash {
		return errDiverged
	}
	return err
}
