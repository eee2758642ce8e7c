package boxcheck

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/canon"
)

// A course is the way of a replay through a match, so that another engine can go it too.
type course struct {
	// start returns the state to load first. It is nil for a course from Setup.
	start func() (*canon.State, error)

	moves iter.Seq2[move, error]
}

// A move is one tick, and the write to make before it, if there is one.
type move struct {
	write *write
	input []byte
}

func (m move) make(e engine.Engine) error {
	m.prepare(e)
	return e.Step(m.input)
}

// prepare makes the write. It has worked once, so if it fails now the engine has
// gone another way, and the next checksum shows that.
func (m move) prepare(e engine.Engine) {
	if m.write != nil {
		m.write.repeat(e)
	}
}

// course returns the one that leads through the stretch.
func (s *stretch) course() course {
	switch {
	case !s.isResumed:
		return course{moves: s.movesFromSetup}
	case s.isOnlyWindow:
		return course{moves: s.ownMoves, start: func() (*canon.State, error) { return source.StateAt(s.box, s.box.First) }}
	}
	return course{moves: s.ownMoves, start: func() (*canon.State, error) { return s.Start.State(s.box.Schema) }}
}

func (s *stretch) movesFromSetup(yield func(move, error) bool) {
	if left := s.Start.Tick; left > 0 && s.parent != nil {
		for m, err := range s.parent.movesFromSetup {
			if !yield(m, err) {
				return
			}
			if left--; left == 0 {
				break
			}
		}
	}
	s.ownMoves(yield)
}

func (s *stretch) ownMoves(yield func(move, error) bool) {
	for entry := range s.Entries {
		if s.hasWindow && entry.Tick > s.box.First {
			break
		}
		if entry.Origin == 0 && !yield(move{s.repeated[entry.Tick], entry.Input}, nil) {
			return
		}
	}
	if s.hasWindow {
		s.withWrites(s.box.Inputs, s.box.First)(yield)
	}
}

// withWrites returns the moves for the inputs that follow a tick.
func (s *stretch) withWrites(inputs iter.Seq2[[]byte, error], after uint64) iter.Seq2[move, error] {
	return func(yield func(move, error) bool) {
		tick := after
		for input, err := range inputs {
			tick++
			if !yield(move{s.repeated[tick], input}, err) {
				return
			}
		}
	}
}

// errCannotLoad marks the error of a replay that could not take a state of the box.
var errCannotLoad = errors.New("cannot load")

type loadError struct{ error }

func (e loadError) Unwrap() []error { return []error{e.error, errCannotLoad} }

// A player takes an engine along a course. Stop it.
type player struct {
	engine   engine.Engine
	next     func() (move, error, bool)
	stop     func()
	progress func(done, total uint64)
}

// begin takes an engine that is as Setup left it.
func (c course) begin(e engine.Engine, progress func(done, total uint64)) (*player, error) {
	if c.start != nil {
		state, err := c.start()
		if err != nil {
			return nil, err
		}
		if err := e.LoadState(state); err != nil {
			return nil, loadError{err}
		}
	}
	p := &player{engine: e, progress: progress}
	p.next, p.stop = iter.Pull2(c.moves)
	return p, nil
}

func (p *player) take() (move, error) {
	m, err, ok := p.next()
	if !ok {
		return m, fault.Invalid.Errorf("the box has no tick after %d", p.engine.Tick())
	}
	return m, err
}

func (p *player) playTo(tick uint64) error {
	for p.engine.Tick() < tick {
		p.progress(p.engine.Tick(), tick)
		m, err := p.take()
		if err == nil {
			err = m.make(p.engine)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// takeUpTo returns the moves that lead to a tick, and does not make them.
func (p *player) takeUpTo(tick uint64) (moves []move, err error) {
	for now := p.engine.Tick(); now < tick; now++ {
		m, err := p.take()
		if err != nil {
			return nil, err
		}
		moves = append(moves, move{m.write, slices.Clone(m.input)})
	}
	return moves, nil
}

func noProgress(_, _ uint64) {}

// ReplayTo takes a new engine the way of the replay that has made the result, up to the end of a tick.
func (r Result) ReplayTo(e engine.Engine, tick uint64) error {
	p, err := r.course.begin(e, noProgress)
	if err != nil {
		return err
	}
	defer p.stop()
	return p.playTo(tick)
}

// ReplayWindow returns what a new engine makes of the ticks in the window of the box that was checked.
func (r Result) ReplayWindow(e engine.Engine, first uint64) (source.Source, error) {
	p, err := r.windowCourse.begin(e, noProgress)
	if err != nil {
		return nil, err
	}
	p.stop()
	window := source.Replay(e, func(yield func([]byte, error) bool) {
		for m, err := range r.windowCourse.moves {
			m.prepare(e)
			if !yield(m.input, err) {
				return
			}
		}
	})
	if err := window.SkipTo(first); err != nil {
		window.Close()
		return nil, fmt.Errorf("on the way to the box's window: %w", err)
	}
	return window, nil
}
