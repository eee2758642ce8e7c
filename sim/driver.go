package sim

import (
	"errors"
	"log/slog"

	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/marks"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track"
	"github.com/laige-go/laige/internal/track/linked"
	"github.com/laige-go/laige/internal/track/scan"
)

// A driver is an Engine as this module's checks see it.
type driver struct {
	engine *Engine
	world  *World

	setupChecksum uint64

	// marks is the log that Marks returns.
	marks marks.Log

	// constantNames is the tracker's method, which would allocate if each view bound it anew.
	constantNames func(wantsAll bool) []string
}

func (d *driver) TickID() journal.TickID { return d.world.tickID }
func (d *driver) Feed() *journal.Feed    { return &d.engine.feed }
func (d *driver) Tick() uint64           { return d.world.tick }
func (d *driver) SetupChecksum() uint64  { return d.setupChecksum }

func (d *driver) Schema() *canon.Schema { return d.world.inCanonicalForm() }

// Plan is for the audit, which may change it until Setup returns.
func (d *driver) Plan() *scan.Plan { return &d.world.plan }

func (d *driver) View() *canon.State {
	w := d.world
	if w.tracker == nil {
		return w.view()
	}
	return d.viewOf(w.tracker.View())
}

func (d *driver) viewOf(image *graph.Image) *canon.State {
	view := d.world.viewer.view(&d.world.state, image)
	view.Revision = d.world.tracker.Revision(image)
	if d.constantNames == nil {
		d.constantNames = d.world.tracker.ConstantNames
	}
	view.ConstantNames = d.constantNames
	return view
}

func (d *driver) Peek() (*canon.State, error) {
	w := d.world
	if w.tracker == nil {
		return w.view(), nil
	}
	image, err := w.tracker.Peek()
	if err != nil {
		return nil, err
	}
	return d.viewOf(image), nil
}

func (d *driver) AppendHints(b []byte) []byte {
	if d.world.tracker == nil {
		return b
	}
	return d.world.tracker.AppendHints(b)
}

func (d *driver) Step(input []byte) error { return asFailure(d.engine.Step(input)) }

func (d *driver) Save(reuse engine.Snapshot) (engine.Snapshot, error) {
	snapshot, _ := reuse.(*Snapshot)
	if snapshot == nil {
		snapshot = new(Snapshot)
	}
	d.engine.Snapshot(snapshot)
	return snapshot, nil
}

func (d *driver) Load(s engine.Snapshot) error { return asFailure(d.engine.Restore(s.(*Snapshot))) }

// LoadState goes through a save, whose reader refuses what no game could be in.
func (d *driver) LoadState(state *canon.State) error {
	save, err := state.Save()
	if err != nil {
		return err
	}
	var snapshot Snapshot
	if err := snapshot.UnmarshalBinary(save); err != nil {
		return err
	}
	return d.Load(&snapshot)
}

// Rewrite runs the AfterRestore hook too. It stands in for whatever the code that made
// the write did to the game's caches.
func (d *driver) Rewrite(state *canon.State) error {
	w := d.world
	if w.tracker != nil {
		if err := w.tracker.Rewrite(*state.Image()); err != nil {
			return err
		}
		defer w.tracker.FinishLoad()
	}
	w.loadEntities(state)
	return asFailure(d.engine.guard(inHook, "after restore", func() (err error) {
		if w.tracker != nil {
			err = w.tracker.Import()
		}
		if err == nil && w.hooks.AfterRestore != nil {
			w.hooks.AfterRestore()
		}
		return err
	}))
}

func asFailure(err error) error {
	if failure, ok := errors.AsType[*TickError](err); ok {
		return &engine.Failure{Tick: failure.Tick, Step: failure.System, Err: err}
	}
	return err
}

func (d *driver) Losses() []fields.Loss {
	if d.world.tracker == nil {
		return nil
	}
	return d.world.tracker.Losses()
}

func (d *driver) New() (engine.Engine, error) {
	game := d.engine.game
	game.Logger = slog.New(slog.DiscardHandler)
	e, err := newEngine(game, true)
	if err != nil {
		return nil, err
	}
	return engine.Of(e), nil
}

func (d *driver) Traits() engine.Traits {
	t := d.world.tracker
	if t == nil {
		return engine.Traits{}
	}
	return engine.Traits{
		CannotLoad: t.CanRestore(), Exported: t.Exported(), Undeclared: t.Undeclared(), Unlisted: t.Unlisted(), Displaced: t.Displaced(),
		LeftOut: t.LeftOut(), Unused: t.UnusedRules(), SkippedCallbacks: t.SkippedCallbacks(), ConstSize: t.ConstSize(),
	}
}

func (d *driver) ChangedConstant() fields.Thaw {
	if d.world.tracker == nil {
		return fields.Thaw{}
	}
	return d.world.tracker.ChangedConstant()
}

func (d *driver) Members() []string { return linked.Members() }

func (d *driver) Park(other engine.Local) {
	var otherTracker *track.Tracker
	if other != nil {
		otherTracker = other.(*driver).world.tracker
	}
	if d.world.tracker != nil {
		d.world.tracker.Park(otherTracker)
	}
}

func (d *driver) SnapshotSize() int { return d.world.snapshotSize() }

func (d *driver) MayRollBack() bool {
	return d.engine.hasSnapshots || d.engine.feed.Restores > 0 || d.world.hooks.Load != nil
}
