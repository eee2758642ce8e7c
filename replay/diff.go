package replay

import (
	"bytes"
	"cmp"
	"errors"
	"log/slog"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/fields"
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
	Divergent        Verdict = "divergent"         // entities or components differ
	LengthDivergence Verdict = "length_divergence" // nothing differs until one log ends
)

// A DiffResult says where two logs part.
type DiffResult struct {
	Verdict Verdict

	// Tick is the first that differs, or that only the longer log has.
	// It is 0 for identical logs.
	Tick uint64

	// FullStateDivergent is true if the state hashes differed at any tick
	// compared. Without a Divergent verdict, only the generators did.
	FullStateDivergent bool

	// InputTick is the first tick that both logs have with different input, or 0.
	InputTick uint64

	// State and Explanation describe Tick, for a Divergent verdict. The
	// explanation's Step is empty if a second run could not confirm it.
	State       sim.StateDiff
	Explanation explain.Report
}

// Diff plays two logs side by side and stops at the first tick whose entities
// or components differ. If neither log fits the game, it reports both.
func Diff(game sim.Game, a, b *Log, opts DiffOptions) (DiffResult, error) {
	pa, errA := newPlayer(game, a, "logA")
	pb, errB := newPlayer(game, b, "logB")
	if errA != nil || errB != nil {
		return DiffResult{}, rejection(cmp.Or(game.Logger, slog.Default()), errA, errB)
	}
	inputTick, err := firstInputDifference(a, b)
	if err != nil {
		return DiffResult{}, err
	}
	result := DiffResult{Verdict: Identical, InputTick: inputTick}
	wa, wb := pa.engine.World(), pb.engine.World()
	shared := min(a.frames, b.frames)
	for tick := uint64(0); tick <= shared; tick++ {
		if err := cmp.Or(fault.At("logA", pa.RunTo(tick)), fault.At("logB", pb.RunTo(tick))); err != nil {
			return DiffResult{}, err
		}
		result.FullStateDivergent = result.FullStateDivergent || wa.Hash() != wb.Hash()
		if result.FullStateDivergent && wa.ComponentHash() != wb.ComponentHash() {
			result.describe(wa, wb, fields.Limit(opts.Entries))
			hashes := [2]uint64{wa.Hash(), wb.Hash()}
			follow(pa, pb, shared, opts)
			result.Explanation.Step = blame(game, [2]*Log{a, b}, tick, hashes)
			return result, nil
		}
		opts.Progress.report(tick, shared)
	}
	if a.frames != b.frames {
		result.Verdict, result.Tick = LengthDivergence, shared+1
	}
	return result, nil
}

func (r *DiffResult) describe(a, b *sim.World, limit int) {
	r.Verdict, r.Tick, r.State = Divergent, a.Tick(), sim.Diff(a, b, limit)
	finding, err := fields.Diff("", entityFields(a), entityFields(b), limit)
	if r.Explanation = finding.Report(r.Tick, r.cause(a, b)); err != nil {
		r.Explanation.Unavailable, r.Explanation.Advice = explain.Failed, err.Error()
	}
}

func follow(a, b *Player, last uint64, opts DiffOptions) {
	for more := opts.Follow != nil; more; more = a.Step() == nil && b.Step() == nil {
		opts.Follow(a.engine.World(), b.engine.World())
		opts.Progress.report(a.engine.World().Tick(), last)
	}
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

func (r *DiffResult) cause(a, b *sim.World) explain.Cause {
	switch {
	case a.Config().Seed != b.Config().Seed:
		return explain.Seed
	case r.InputTick != 0 && r.InputTick <= r.Tick:
		return explain.Input
	}
	return explain.Outside
}

func firstInputDifference(a, b *Log) (uint64, error) {
	ra, errA := a.reader()
	rb, errB := b.reader()
	for tick := uint64(1); tick <= min(a.frames, b.frames) && errA == nil && errB == nil; tick++ {
		var inputA, inputB []byte
		inputA, errA = ra.Next()
		inputB, errB = rb.Next()
		if errA == nil && errB == nil && !bytes.Equal(inputA, inputB) {
			return tick, nil
		}
	}
	return 0, cmp.Or(errA, errB)
}

// entityFields leaves out the generators, which a diff does not go by.
func entityFields(w *sim.World) fields.List {
	return func(yield func(name, value string) bool) {
		for name, value := range w.Fields() {
			if !strings.HasPrefix(name, "entity[") || !yield(name, value) {
				return
			}
		}
	}
}
