package replay

import (
	"bytes"
	"cmp"
	"errors"
	"log/slog"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/sim"
)

// DiffOptions configure [Diff].
type DiffOptions struct {
	// Entries is how many differences to list, at most 64: 0 means 16, and a
	// negative number only counts them. Counts are always exact.
	Entries  int
	Progress Progress

	// Follow, if set, is given both worlds at the first divergent tick and at
	// each later one, until either log ends or fails. It must not change them.
	Follow func(a, b *sim.World)
}

// A Verdict is the outcome of a [Diff], spelled as laige-replay prints it.
type Verdict string

// The verdicts.
const (
	Identical        Verdict = "identical"
	Divergent        Verdict = "divergent"         // Entities, components or tracked values differ.
	LengthDivergence Verdict = "length_divergence" // They agree until one log ends.
)

// A DiffResult says where two logs part.
type DiffResult struct {
	Verdict Verdict

	// Tick is the first that differs, or that only the longer log has.
	// It is 0 for identical logs.
	Tick uint64

	// FullStateDivergent is true if the checksums differed at any tick compared.
	// Without a Divergent verdict, only the generators did, or the order of free
	// slots or of archetypes.
	FullStateDivergent bool

	// InputTick is the first tick that both logs have with different input, or 0.
	InputTick uint64

	// State and Explanation describe Tick, for a Divergent verdict.
	State       sim.StateDiff
	Explanation explain.Report

	// Origin is where the two runs began to part, if FullStateDivergent is true.
	// That can be long before Tick: a generator may differ for many ticks before
	// a component shows it, and a game may act on an input later.
	Origin *explain.Report
}

// Diff plays two logs side by side and stops at the first tick whose entities
// or components differ. If neither log fits the game, it reports both. If the
// logs start at different ticks, it compares them from the later one.
//
// Tracked values count as components do. The two worlds take turns with them, so
// they may be package variables.
func Diff(game sim.Game, a, b *Log, opts DiffOptions) (DiffResult, error) {
	logger := cmp.Or(game.Logger, slog.Default())
	playerA, errA := newPlayer(game, a, "logA")
	if errA == nil {
		engine.Of(playerA.engine).Park(nil)
	}
	playerB, errB := newPlayer(game, b, "logB")
	if errA != nil || errB != nil {
		return DiffResult{}, rejection(logger, errA, errB)
	}
	engine.Of(playerB.engine).Park(engine.Of(playerA.engine))
	d := &comparison{
		DiffOptions: opts,
		players:     [2]*Player{playerA, playerB},
		first:       max(a.firstTick(), b.firstTick()),
		last:        min(a.lastTick(), b.lastTick()),
		result:      DiffResult{Verdict: Identical},
	}
	if d.first > d.last {
		return DiffResult{}, fault.Invalid.Errorf("the logs have no tick in common: A has ticks %d to %d, and B %d to %d",
			a.firstTick(), a.lastTick(), b.firstTick(), b.lastTick())
	}
	if err := d.run(); err != nil {
		return DiffResult{}, err
	}
	if d.result.Verdict == Divergent {
		return d.result, nil
	}
	if a.lastTick() != b.lastTick() {
		d.result.Verdict = LengthDivergence
		d.result.Tick = d.last + 1
	} else if !d.result.FullStateDivergent {
		warnIfIdle(logger, d.activity)
		warnIfLeftOut(playerA.engine)
	}
	return d.result, nil
}

func rejection(logger *slog.Logger, errA, errB error) error {
	err := errors.Join(errA, errB)
	if _, ok := errors.AsType[*IdentityError](err); ok {
		logger.Warn("replay/diff_identity_mismatch")
		return err
	}
	if errors.Is(err, errNondeterministic) {
		logger.Warn("replay/diff_determinism_disabled")
	}
	return cmp.Or(errA, errB)
}

// A comparison is one diff under way.
type comparison struct {
	DiffOptions
	players  [2]*Player
	journals [2]journal.Journal

	// first and last are the ticks that both logs have.
	first, last uint64

	activity advice.Activity
	result   DiffResult
}

func (d *comparison) world(side int) *sim.World { return d.players[side].engine.World() }

func (d *comparison) engine(side int) engine.Local { return engine.Of(d.players[side].engine) }

func (d *comparison) runTo(tick uint64) error {
	for side, name := range [2]string{"logA", "logB"} {
		if err := d.players[side].RunTo(tick); err != nil {
			return fault.At(name, err)
		}
		d.engine(side).Park(d.engine(1 - side))
	}
	return nil
}

func (d *comparison) run() error {
	if err := d.findInputDifference(); err != nil {
		return err
	}
	if err := d.runTo(d.first); err != nil {
		return err
	}
	for side := range d.journals {
		d.journals[side].Follow(d.engine(side))
	}
	a, b := d.journals[0].State(), d.journals[1].State()
	for tick := d.first; tick <= d.last; tick++ {
		if err := d.runTo(tick); err != nil {
			return err
		}
		if !d.result.FullStateDivergent && !diff.Equal(a, b, canon.Everything) {
			d.result.FullStateDivergent = true
			d.result.Origin = d.origin(tick)
		}
		if d.result.FullStateDivergent && !diff.Equal(a, b, canon.Visible) {
			d.describe(tick)
			d.follow()
			return nil
		}
		if !d.activity.Changed {
			d.activity.See(d.journals[0].Checksum(), a.IsEmpty())
		}
		d.Progress.report(tick-d.first, d.last-d.first)
	}
	return nil
}

// findInputDifference looks at all the shared frames, also those after a divergence.
func (d *comparison) findInputDifference() error {
	a, b := d.players[0].log, d.players[1].log
	found, err := diff.FirstInputDifference(
		diff.Recording{Start: a.firstTick(), Inputs: a.Inputs()},
		diff.Recording{Start: b.firstTick(), Inputs: b.Inputs()})
	if found != nil {
		d.result.InputTick = found.Tick
	}
	return err
}

// origin explains the first tick at which the states differ at all.
func (d *comparison) origin(tick uint64) *explain.Report {
	a, b := d.journals[0].Latest(), d.journals[1].Latest()
	situation := d.situation(tick)
	if situation.Cause == explain.Input && bytes.Equal(a.Input, b.Input) {
		// Equal states and equal input have given different results, so the
		// game has kept the earlier input somewhere.
		return &explain.Report{Tick: d.result.InputTick, Step: explain.StepStart, Cause: explain.Input,
			Advice: "The input differs, and the game acts on it later."}
	}
	found, err := d.blame(canon.Everything)
	if err != nil {
		return new(advice.Failed(tick, situation.Cause, err))
	}
	return new(advice.Report(found, situation))
}

// blame finds the first step of the latest tick after which the states differ.
func (d *comparison) blame(scope canon.Scope) (diff.Difference, error) {
	options := diff.Options{Scope: scope, Limit: diff.Limit(d.Entries)}
	return diff.Comparison{Options: options}.Blame(d.journals[0].Rewound(), d.journals[1].Rewound())
}

// describe fills in the result for the first tick whose entities differ. Like
// the items, its fields are those at the end of the tick.
func (d *comparison) describe(tick uint64) {
	limit := diff.Limit(d.Entries)
	d.result.Verdict = Divergent
	d.result.Tick = tick
	d.result.State = sim.Diff(d.world(0), d.world(1), limit)

	situation := d.situation(tick)
	first, errStep := d.blame(canon.Visible)
	finding, errFields := diff.Options{Scope: canon.Visible, Limit: limit}.States(d.journals[0].State(), d.journals[1].State())
	if err := cmp.Or(errStep, errFields); err != nil {
		d.result.Explanation = advice.Failed(tick, situation.Cause, err)
	} else {
		d.result.Explanation = advice.Report(diff.Difference{Finding: finding, Tick: tick, Step: first.Step}, situation)
	}
}

func (d *comparison) situation(tick uint64) advice.Situation {
	switch {
	case d.world(0).Config().Seed != d.world(1).Config().Seed:
		return advice.Situation{Cause: explain.Seed}
	case d.result.InputTick != 0 && d.result.InputTick <= tick:
		return advice.Situation{Cause: explain.Input}
	}
	return advice.Situation{Cause: explain.Outside, OtherStart: tick == d.first && (d.players[0].log.start != nil || d.players[1].log.start != nil)}
}

// follow plays on to the end for [DiffOptions.Follow].
func (d *comparison) follow() {
	if d.Follow == nil {
		return
	}
	for side := range d.journals {
		d.journals[side].Stop()
	}
	for {
		tick := d.world(0).Tick()
		d.Follow(d.world(0), d.world(1))
		d.Progress.report(tick-d.first, d.last-d.first)
		if d.runTo(tick+1) != nil {
			return
		}
	}
}
