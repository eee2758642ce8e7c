package synctest

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"strings"
	"time"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/fields"
)

// Options describe the run of a reference, and how to test it.
type Options struct {
	// Start is the state that the run began from, or nil for the one that Setup leaves.
	Start engine.Snapshot

	// Inputs yields the input of each tick, as often as it is asked.
	Inputs iter.Seq2[[]byte, error]

	// Depth is how many ticks a rollback goes back, and Limit how many fields a report lists.
	Depth, Limit int

	// FreshEvery is how many ticks lie between fresh worlds. If it is 0, every tick
	// gets one, unless the run is long for the size of its state.
	FreshEvery uint64

	// Logger hears of what the test leaves unchecked. It may be nil.
	Logger *slog.Logger

	// OnDivergence, if set, is called right after the first tick that differs. Its error ends the test.
	OnDivergence func() error

	// OnSides, if set, is given the first run's ticks up to a divergence, and the later run's last one.
	OnSides func(first, later source.Match)

	// Progress, if set, is called for every tick that runs, so that a caller can tell
	// slow from hung. Ticks that are run again do not add to the work done.
	Progress func(done uint64)
}

// A pass is one way to play the run again.
type pass struct {
	// cause is what a divergence shows, if the game is otherwise steady.
	cause explain.Cause
	play  func(*test, engine.Engine) error
}

// Each pass does more to the game than the one before, so the first that
// diverges has the simplest cause. In both lists, only the first takes a save to another world.
var passes = []pass{
	{explain.FreshWorld, (*test).playInFreshWorlds},
	{explain.Rollback, (*test).playWithRollbacks},
	{explain.Misprediction, (*test).playWithGuesses},
}

var plainPass = pass{explain.Unstable, (*test).playPlainly}

// ownPasses go through the game's own saves.
var ownPasses = []pass{
	{explain.OwnSave, (*test).playInFreshWorlds},
	{explain.OwnSave, (*test).playWithRollbacks},
}

// passes returns those that the game allows.
func (r *Reference) passes() (all []pass) {
	add := func(e engine.Engine, passes []pass) {
		switch traits := e.Traits(); {
		case traits.SavesAreLocal:
			all = append(all, passes[1:]...)
		case traits.CannotLoad == nil || e != r.engine:
			all = append(all, passes...)
		}
	}
	add(r.engine, passes)
	if own := r.engine.OwnSaves(); own != nil {
		add(own, ownPasses)
	}
	return all
}

// Passes returns how often a test that passes goes through the run.
func (r *Reference) Passes() uint64 { return uint64(len(r.passes())) }

// Test returns nil if every tick of every pass matches the reference. Otherwise
// side A of the report is the reference.
func (r *Reference) Test(opts Options) (*explain.Report, error) {
	traits, passes := r.engine.Traits(), r.passes()
	if len(passes) == 0 {
		return nil, fault.At("no sync test is possible", traits.CannotLoad)
	}
	if r.checkConstants(); r.changedConstant != nil {
		return r.changedConstant, nil
	}
	warn := func(event string, when bool, why string) {
		if when && opts.Logger != nil {
			opts.Logger.Warn(event, "why", why)
		}
	}
	// This process has met those types, so no pass can show that.
	warn("replay/undeclared_types", len(traits.Undeclared) > 0,
		"a new process cannot load a save that holds these, unless sim.Types or sim.TypeNames lists them: "+strings.Join(traits.Undeclared, ", "))
	warn("replay/unused_options", len(traits.Unused) > 0, "these applied to nothing in this run, and may be misspelt: "+strings.Join(traits.Unused, ", "))
	warn("replay/own_saves_only", traits.CannotLoad != nil, "the engine's snapshots cannot be restored, so only the game's own saves are tested")
	warn("replay/snapshots_only", traits.SavesAreLocal, "the game has snapshots and no saves, so its rollbacks are tested, and what a late joiner loads is not")
	warn("replay/fewer_fresh_worlds", !traits.SavesAreLocal && opts.FreshEvery == 0 && r.freshEvery() > 1,
		fmt.Sprintf("the run is long for the size of its state, so only one tick in %d gets a fresh world", r.freshEvery()))
	report, err := r.test(opts, passes)
	if err == nil {
		// The saves of the passes have met them.
		unlisted := r.engine.Traits().Unlisted
		warn("replay/unlisted_variables", len(unlisted) > 0,
			"a new process cannot load a save in which these lead into a package variable, unless sim.Shared lists that: "+strings.Join(unlisted, ", "))
	}
	if report != nil && report.Cause != explain.Unstable && len(traits.SkippedCallbacks) > 0 {
		report.Advice = strings.TrimSuffix(report.Advice, ".") + ". These skipped fields hold functions, which no restore brings back: " + strings.Join(traits.SkippedCallbacks[:min(len(traits.SkippedCallbacks), 8)], ", ") + "."
	}
	warn(advice.LeftOutEvent, report == nil && err == nil && traits.LeftOut != "", advice.LeftOut(traits.LeftOut))
	return report, err
}

func (r *Reference) test(opts Options, passes []pass) (*explain.Report, error) {
	// The reference is complete, so the memory of its journal can serve the passes.
	r.journal.Stop()
	r.journal.OnTick = nil
	if r.err != nil {
		return nil, r.err
	}
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	opts.FreshEvery = cmp.Or(opts.FreshEvery, r.freshEvery())
	if opts.Progress == nil {
		opts.Progress = func(uint64) {}
	}
	t := &test{Options: opts, reference: r, journal: &r.journal, latest: r.engine, last: r.frames()}
	t.hasOwnLoad = r.engine.Traits().HasOwnLoad
	for _, p := range passes {
		err := t.run(p)
		if d, ok := errors.AsType[*divergence](err); ok {
			if opts.OnDivergence != nil {
				if err := opts.OnDivergence(); err != nil {
					return nil, err
				}
			}
			return t.explain(p, d)
		}
		if failure, ok := errors.AsType[*engine.Failure](err); ok {
			return t.explainFailure(p, failure), nil
		}
		if err != nil {
			return nil, err
		}
		if p.cause == explain.FreshWorld && len(t.losses) > 0 {
			t.Logger.Warn("replay/load_incomplete", "why", "this made no difference in this run: "+fields.DescribeLosses(t.losses))
		}
	}
	return nil, nil
}

// A test is the passes over one reference.
type test struct {
	Options
	reference *Reference

	// journal follows whichever world is running.
	journal *journal.Journal

	// latest is the engine that was made last, and the only one that may run.
	latest            engine.Engine
	warnedOfLeftovers bool

	// losses has what the restores of the current pass did not bring back. It has
	// the latest of each kind, and that comes first.
	losses []fields.Loss

	setupTime time.Duration

	// usesOwnSaves is set for a pass through the game's own saves, and hasOwnLoad if the engine has no others.
	usesOwnSaves, hasOwnLoad bool

	// last is how many frames a pass plays.
	last uint64

	// played and checked count the frames and the ticks of the current pass.
	played, checked uint64

	// done counts the frames of all passes, until one diverges.
	done     uint64
	diverged bool
}

// A divergence ends a pass at a tick that differs from the reference. Equal
// divergences are the same event in two runs of a pass.
type divergence struct {
	tick, checksum  uint64
	played, checked uint64

	// atLoad is set if the state differs right after a load.
	atLoad bool
}

func (*divergence) Error() string { return "diverged" }

// run plays one pass in a new world.
func (t *test) run(p pass) error {
	t.usesOwnSaves = p.cause == explain.OwnSave
	t.played, t.checked = 0, 0
	t.losses = nil
	e, err := t.setUpAtStart()
	if err != nil {
		return err
	}
	t.journal.Follow(e)
	if err := t.check(e); err != nil {
		return err
	}
	return p.play(t, e)
}

// frames yields the inputs of the current pass, and counts them.
func (t *test) frames(yield func([]byte, error) bool) {
	for input, err := range t.Inputs {
		if t.played == t.last {
			return
		}
		t.played++
		if !t.diverged {
			t.done++
		}
		if !yield(input, err) {
			return
		}
	}
}

// step runs a tick on its true input, and holds the result to the reference.
func (t *test) step(e engine.Engine, input []byte) error {
	t.Progress(t.done)
	if err := e.Step(input); err != nil {
		return err
	}
	return t.check(e)
}

func (t *test) check(e engine.Engine) error {
	t.checked++
	tick := e.Tick()
	want, err := t.reference.checksums.At(tick - t.reference.first)
	if err != nil {
		return err
	}
	if got := t.journal.Checksum(); got != want {
		return &divergence{tick: tick, checksum: got, played: t.played, checked: t.checked}
	}
	return nil
}

// Repeat is Test with one pass, which plays the run again as it was.
func (r *Reference) Repeat(opts Options) (*explain.Report, error) {
	return r.test(opts, []pass{plainPass})
}
