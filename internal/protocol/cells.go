package protocol

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/cells"
	"github.com/laige-go/laige/internal/state/fields"
)

// This file drives a program that uses laige.h. Such a game has one world, and only its
// own saves. So those are kept here, and a new world is a new process.

// A succession is the processes that play one after the other. Close it.
type succession struct {
	*link
	traits engine.Traits

	// start starts the next process.
	start func() (*Process, error)

	// ended says how the present process has ended, or is "" while it takes commands.
	ended   string
	hasLeft bool

	// stderr takes what the later processes print, which mostly repeats the first.
	stderr *proc.Transcript

	// If the game has snapshots, past is the latest deed that has led to the present state.
	hasSnapshots bool
	past         *deed
}

// A cellsEngine is an [Engine] for such a program.
type cellsEngine struct {
	*Engine
	processes *succession
}

// newCellsEngine takes over an engine. Close its processes.
func newCellsEngine(ctx context.Context, p Program, e *Engine) cellsEngine {
	r := &succession{link: e.link, traits: e.Traits(), stderr: proc.NewTranscript()}
	p.Stderr = r.stderr.File()
	r.traits.HasOwnLoad = true
	traits, _ := e.ask(Traits, nil)
	r.hasSnapshots = traits.Fact(SnapshotsFact) != ""
	r.start = func() (*Process, error) { return p.Start(ctx, 0) }
	e.lifeline = r
	return cellsEngine{e, r}
}

func (r *succession) close() {
	r.process.Close()
	r.stderr.Close()
}

// handOver ends the present process, and starts the game afresh in another.
func (r *succession) handOver() error {
	if r.err != nil {
		return r.err
	}
	r.process.Close()
	r.stderr.Reset()
	var next *Engine
	process, err := r.start()
	if err == nil {
		r.process = process
		next, err = process.Drive()
	}
	if err == nil && !next.state.Schema.HasCells {
		err = errors.New("the scenario is another kind of program each time it starts")
	}
	if r.err = err; err != nil {
		return err
	}
	r.state, r.id = next.state, next.id
	r.ended, r.hasLeft = "", false
	r.slots, r.past = 0, nil
	return nil
}

func (r *succession) refuse(command string) error {
	if r.ended == "" {
		return nil
	}
	return r.ending(command)
}

// hear takes the death of the process for a failure, because that is how a C game fails.
func (r *succession) hear(reply Reply, err error, command string) error {
	if reply.Fact(LeftFact) != "" {
		r.ended, r.hasLeft = "the game has left its loop", true
	}
	if _, hasExited := errors.AsType[*proc.ExitError](err); !hasExited && err != ErrNoReply {
		return nil
	}
	// A game may end by calling exit.
	r.ended, r.hasLeft = "the process exited", err == ErrNoReply
	if !r.hasLeft {
		r.ended = "the " + err.Error()
	}
	r.ended += r.stderr.LastWords()
	return r.ending(command)
}

// ending returns what a command comes to once the process has ended.
func (r *succession) ending(command string) error {
	failure := &engine.Failure{Tick: r.state.Tick + 1, Err: errors.New(r.ended)}
	switch name := strings.Fields(command)[0]; {
	case name == Play && r.hasLeft:
		return io.EOF
	case name == Export || name == Save:
		failure.Tick, failure.Err = r.state.Tick, fmt.Errorf("in its save, %w", failure.Err)
	case name == Import || name == Load:
		failure.Tick, failure.Step, failure.Err = r.state.Tick, explain.StepLoad, fmt.Errorf("in its load, %w", failure.Err)
	default:
		failure.Err = fmt.Errorf("in tick %d, %w", failure.Tick, failure.Err)
	}
	return failure
}

// An ownSave is a snapshot in the game's own form.
type ownSave struct {
	tick uint64
	data []byte
}

func (s *ownSave) Tick() uint64 { return s.tick }

func (e cellsEngine) Save(engine.Snapshot) (engine.Snapshot, error) {
	a, err := e.ask(Export, nil)
	if err := cmp.Or(err, e.outcome(a)); err != nil {
		return nil, err
	}
	save := &ownSave{tick: e.Tick(), data: e.data(a)}
	return save, e.err
}

func (e cellsEngine) Load(s engine.Snapshot) error {
	save := s.(*ownSave)
	// A tick on guessed input may have ended the game, and a rollback undoes that too.
	if e.processes.ended != "" {
		if err := e.processes.handOver(); err != nil {
			return err
		}
	}
	e.state.Tick = save.tick
	return e.load(fmt.Sprint(Import, " ", save.tick), save.data)
}

// LoadState loads the save that a box has kept with a state, and notes what that loses.
func (e cellsEngine) LoadState(state *canon.State) error {
	if len(state.Hints) == 0 {
		return fault.Invalid.Errorf("no verdict: the box goes on from tick %d, and has neither the ticks before it nor the game's own save of it. "+
			"Compare it with a peer's box. For the next time, give laige_box_loaded the bytes of each save that the game loads, and the box enough max_bytes for the whole match", state.Tick)
	}
	if err := e.Load(&ownSave{tick: state.Tick, data: state.Hints}); err != nil {
		// This is no failure of the player's game, which has loaded that save.
		return fault.Invalid.Errorf("no verdict: the program cannot load the box's save of tick %d: %s", state.Tick, fault.Detail(err))
	}
	finding, err := diff.Tracked(state, e.state, 1)
	if finding.Count > 0 {
		e.losses = []fields.Loss{{
			Field: finding.First(), Reason: "is not as the player had it after loading the same save", Remedy: "The sync test shows what a load depends on.",
		}}
	}
	return err
}

func (e cellsEngine) Rewrite(state *canon.State) error {
	// An empty payload must not be nil, which would stand for none.
	return e.rewrite(append([]byte{}, state.Cells()[cells.Cells]...))
}

func (e cellsEngine) New() (engine.Engine, error) { return e.inNewProcess() }

func (e cellsEngine) inNewProcess() (cellsEngine, error) {
	return cellsEngine{&Engine{link: e.link, Build: e.Build, world: new(world)}, e.processes}, e.processes.handOver()
}

// OwnSaves gives the snapshots of a game that has both those and saves.
func (e cellsEngine) OwnSaves() engine.Engine {
	if !e.processes.hasSnapshots {
		return nil
	}
	return snapshotEngine{e}
}

// player goes by the game's snapshots if it has no saves.
func (e cellsEngine) player() Player {
	if e.processes.hasSnapshots && e.processes.traits.CannotLoad != nil {
		return snapshotEngine{e}
	}
	return e
}

func (e cellsEngine) Traits() engine.Traits      { return e.processes.traits }
func (cellsEngine) ChangedConstant() fields.Thaw { return fields.Thaw{} }
