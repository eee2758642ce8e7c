package sim

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
)

// An Engine advances one world, a tick at a time.
type Engine struct {
	game      Game
	world     *World
	order     []int // of the systems
	observers []attached
	trace     func(system string)

	tick     Tick   // reused, so that a step allocates nothing
	input    []byte // the systems' copy
	botInput []byte
	failure  error
	warned   bool // of churn
}

// NewEngine sets up a world for the game. The world is then at tick 0.
func NewEngine(game Game) (*Engine, error) {
	if err := game.validate(); err != nil {
		return nil, err
	}
	game.Logger = cmp.Or(game.Logger, slog.Default())
	w := newWorld(game.Config)
	e := &Engine{game: game, world: w, input: make([]byte, 0, 256), botInput: make([]byte, 0, 256)}
	err := e.guard(inSetup, "setup", func() (err error) {
		if err = game.Setup(w); err != nil {
			return err
		}
		if e.order, err = w.schedule(); err != nil {
			return err
		}
		return w.applyDeferred()
	})
	if err == nil {
		err = e.check()
	}
	if err != nil {
		return nil, err
	}
	return e, nil
}

// Game returns the game that the engine runs, with its Logger filled in.
func (e *Engine) Game() Game { return e.game }

// World returns the engine's world, for drawing and hashing. Change it only
// from systems: a replay cannot repeat anything else.
func (e *Engine) World() *World { return e.world }

// Step runs one tick with the given input, which it copies.
//
// If the game fails or panics, Step returns a [*TickError]. The world is then
// part way through the tick, and Step returns the same error until a
// [Engine.Restore]. Step panics if called from the game's own code.
func (e *Engine) Step(input []byte) error {
	e.mustBeIdle("Step")
	if e.failure != nil {
		return e.failure
	}
	for _, o := range e.observers {
		if err := o.BeforeTick(e.world.tick+1, input); err != nil {
			return err
		}
	}
	e.failure = e.runTick(input)
	err := e.failure
	for _, o := range e.observers {
		err = cmp.Or(err, o.AfterTick(e.world, e.failure))
	}
	return err
}

func (e *Engine) runTick(input []byte) error {
	w := e.world
	w.tick++
	w.churn = 0
	e.input = append(e.input[:0], input...)
	for _, i := range e.order {
		system := &w.systems[i]
		e.tick = Tick{w.tick, e.input[:len(input):len(input)], &w.rands[i]}
		err := e.guard(inSystem, system.Name, func() error {
			if err := system.Run(&e.tick); err != nil {
				return err
			}
			return w.applyDeferred()
		})
		if err != nil {
			return err
		}
		if e.trace != nil {
			e.trace(system.Name)
		}
	}
	if budget := w.config.ChurnBudget; budget != 0 && w.churn > uint64(budget) && !e.warned {
		e.warned = true
		e.game.Logger.Warn("sim/churn_budget_exceeded", "tick", w.tick, "changes", w.churn, "budget", budget)
	}
	return e.check()
}

func (e *Engine) check() error {
	if e.world.hooks.Check == nil {
		return nil
	}
	return e.guard(inHook, "invariant", e.world.hooks.Check)
}

// BotInput returns the bot's input for the coming tick, or nothing if the game
// has no bot. The bytes are valid until the next call.
func (e *Engine) BotInput() ([]byte, error) {
	e.mustBeIdle("BotInput")
	w := e.world
	if w.hooks.Bot == nil {
		return nil, nil
	}
	e.tick = Tick{w.tick + 1, e.botInput[:0], &w.botRand}
	var input []byte
	err := e.guard(inHook, "bot", func() error {
		input = w.hooks.Bot(&e.tick)
		return nil
	})
	if failure, ok := errors.AsType[*TickError](err); ok {
		failure.Tick++ // it was playing the coming one
	}
	if cap(input) > cap(e.botInput) { // the bot may own that array, so match it rather than keep it
		e.botInput = make([]byte, 0, cap(input))
	}
	return input, err
}

// guard runs the game's code in a phase, and turns its error or panic into a
// TickError under the given name.
func (e *Engine) guard(p phase, name string, code func() error) (err error) {
	w := e.world
	w.enter(p)
	defer func() {
		w.enter(betweenTicks)
		var failure *TickError
		if value := recover(); value != nil {
			failure = recovered(value)
		} else if err != nil {
			failure = &TickError{Err: err}
		} else {
			return
		}
		if failure.Tick = w.tick; p == inSystem {
			failure.System = name
		} else {
			failure.Err = fmt.Errorf("%s: %w", name, failure.Err)
		}
		err = failure
	}()
	return code()
}

func (e *Engine) mustBeIdle(call string) {
	if e.world.phase != betweenTicks {
		panic("sim: a system or hook cannot call Engine." + call)
	}
}
