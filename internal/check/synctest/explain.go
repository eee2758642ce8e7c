package synctest

import (
	"errors"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/fields"
)

// A pass is blamed only if plain runs keep repeating the reference, and the pass
// keeps repeating its divergence. A flaky system with two outcomes does both
// with a chance of at most 0.8^16 * 0.2^4, or 1 in 22,000.
const (
	plainReruns = 16
	passReruns  = 4
)

// explain names the step of a divergence, and works out its cause.
func (t *test) explain(p pass, d *divergence) (*explain.Report, error) {
	if t.OnSides != nil {
		t.tellSides(d)
	}
	found, err := t.blame(d, t.Limit)
	if err != nil {
		return new(advice.Failed(d.tick, p.cause, err)), nil
	}
	t.diverged = true
	t.last = d.played
	lost := fields.DescribeLosses(t.losses)
	situation, err := t.diagnose(p, d)
	if failure, ok := errors.AsType[*engine.Failure](err); ok {
		// That is no evidence of a cause, and it must not pass for a failure of the first run.
		return nil, fault.Invalid.Errorf("the game differed at tick %d, in %s, but a later run that was to find the cause failed: %s", d.tick, found.First(), fault.Detail(failure))
	}
	if d.atLoad && situation.Cause == p.cause {
		situation.Cause = explain.OwnSave
	}
	situation.Foreign = t.journal.State().Schema.HasCells
	situation.Tracked = t.journal.State().Schema.HasImage()
	situation.Exported = t.latest.Traits().Exported
	situation.Lost = lost
	return new(advice.Report(found, situation)), err
}

// keptTicks is how many of the ticks before a divergence OnSides gets.
const keptTicks = 200

// tellSides leaves the journal as it is.
func (t *test) tellSides(d *divergence) {
	later := journal.At(t.journal.State().Clone())
	if tick := t.journal.Latest(); !d.atLoad && tick.Ran {
		later.Tick = tick
		tick.Undo(later.State, nil)
	}
	first, err := source.Clip(source.OfTicks(t.reference.tape.Read()), max(d.tick, keptTicks)-keptTicks, d.tick)
	// Whoever wants the sides can do without, and blame meets the same error.
	if err == nil {
		t.OnSides(first, source.OfTransition(later))
	}
}

// explainFailure reports a tick that has failed in a pass, and not in the reference.
func (t *test) explainFailure(p pass, failure *engine.Failure) *explain.Report {
	report := advice.Failed(failure.Tick, p.cause, failure)
	report.Step = failure.Step
	if p.cause == explain.OwnSave || t.hasOwnLoad {
		report.Advice = "The game failed only in a run that went through its own save and load: " + report.Advice
		return &report
	}
	report.Advice = "The game failed only after a restore or in a later match, so it relies on something that a snapshot does not hold: " + report.Advice
	if len(t.losses) > 0 {
		report.Advice += ". " + fields.DescribeLosses(t.losses)
	}
	if p.cause == explain.FreshWorld && t.latest.Traits().LeftOut != "" {
		report.Advice += ". An object that was made during play has its skipped fields empty after a load. If the rules read one, such as a texture for its size, set it in Hooks.AfterRestore. If the object is only for show, such as a sound, skip the field that holds it."
	}
	return &report
}

// blame compares the tick in the journal with the same tick of the reference.
func (t *test) blame(d *divergence, limit int) (diff.Difference, error) {
	reference, err := t.reference.tape.Transition(d.tick)
	if err != nil {
		return diff.Difference{}, err
	}
	options := diff.Options{Limit: limit}
	if !d.atLoad {
		return diff.Comparison{Options: options}.Blame(reference, t.journal.Rewound())
	}
	reference.Tick.Apply(reference.State)
	finding, err := options.States(reference.State, t.journal.State())
	return diff.Difference{Finding: finding, Tick: d.tick, Step: explain.StepLoad}, err
}

// diagnose tells a game that the pass has broken from one that varies anyway.
func (t *test) diagnose(p pass, d *divergence) (advice.Situation, error) {
	unstable := advice.Situation{Cause: explain.Unstable}
	var strays []divergence
	var firstFields []fields.Pair
	for range plainReruns {
		again, err := t.rerun(plainPass)
		if err != nil {
			return unstable, err
		}
		if again == nil {
			continue
		}
		strays = append(strays, *again)
		if again.tick == d.tick {
			// After an error there is no field, so the runs do not pass for a counter.
			found, _ := t.blame(again, 1)
			firstFields = append(firstFields, found.Fields()...)
		}
	}
	switch {
	case len(firstFields) == plainReruns && counts(firstFields):
		// A package variable has gone on counting, as it would across any restore.
		return advice.Situation{Cause: p.cause}, nil
	case len(strays) > 0:
		unstable.OnlyFirstDiffers = len(strays) == plainReruns && len(slices.Compact(strays)) == 1
		return unstable, nil
	}
	for range passReruns {
		again, err := t.rerun(p)
		if err != nil || again == nil || *again != *d {
			return unstable, err
		}
	}
	return advice.Situation{Cause: p.cause}, nil
}

// rerun plays a pass, and returns where it diverged, if it did.
func (t *test) rerun(p pass) (*divergence, error) {
	err := t.run(p)
	if d, ok := errors.AsType[*divergence](err); ok {
		return d, nil
	}
	return nil, err
}

// counts reports whether one field went up or down by the same amount from each run to the next.
func counts(runs []fields.Pair) bool {
	var values []float64
	for _, f := range runs {
		value, ok := f.B.Number()
		if !ok || f.Path.String() != runs[0].Path.String() {
			return false
		}
		values = append(values, value)
	}
	stride := values[1] - values[0]
	for i := 1; i < len(values); i++ {
		if values[i]-values[i-1] != stride {
			return false
		}
	}
	return stride != 0
}
