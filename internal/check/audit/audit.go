// Package audit plays a game that is being adopted, and finds at once all that
// stands in the way: what cannot be tracked, what is large, and what never changes.
package audit

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track"
	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/sim"
)

// A Job says what to play.
type Job struct {
	Game sim.Game

	// Input returns the input for the engine's next tick, or io.EOF after the last.
	Input func(*sim.Engine) ([]byte, error)

	Progress func(tick uint64)
}

// A Result is all that an audit has found.
type Result struct {
	Ticks uint64

	// Failure is the error of a tick that ended the run early.
	Failure error

	// Tracks is false for a game without tracked values, of which there is little to say.
	Tracks bool

	// Stuck says why the audit could not look at the tracked values to the end, if it could not.
	Stuck error

	// Options has all that the game should add.
	Options []Option

	Refusals         scan.Refusals
	Constants, Sizes []Share
	Functions, Types []string

	// Shared has the fields that came to point to objects which all worlds share, and which Setup does not lead to.
	Shared []string

	// Unused has the game's options that applied to nothing, and LeftOut says what the others left out.
	Unused  []string
	LeftOut string

	// Thaw is a constant that has changed.
	Thaw fields.Thaw

	// SecondSetup is the error of that, and SetupDiffers names a field, as Type.Field, to which it gave another value.
	SecondSetup  error
	SetupDiffers string

	// Missed is the sync test's report of state that the rules use, and that is not tracked. NoSyncTest says why that test could not run.
	Missed     *explain.Report
	NoSyncTest error

	// Idle says why the run has checked nothing, if it has not.
	Idle string

	// Cost is nil if it could not be measured.
	Cost *Cost

	// SeedIsSilenced is set if the program calls rand.Seed, and that does nothing.
	SeedIsSilenced bool
}

// MustBeMended reports whether some check will fail, or miss something, until the game changes.
func (r *Result) MustBeMended() bool {
	hasFindings := len(r.Refusals) > 0 || r.Thaw.Path != "" || r.Missed != nil || r.Idle != ""
	return hasFindings || cmp.Or(r.Failure, r.Stuck, r.SecondSetup, r.NoSyncTest) != nil
}

// An auditor is one audit under way.
type auditor struct {
	Job
	Result

	// values is nil unless the game tracks any.
	values *track.Audit

	// largest is the largest image so far. tickTimes has what each of the first costTicks ticks took.
	largest   graph.Image
	inputs    [][]byte
	tickTimes []time.Duration
}

// Run audits a game. An error means that it could not be played at all.
func Run(job Job) (*Result, error) {
	a := &auditor{Job: job}
	a.SeedIsSilenced = seedIsSilenced()
	e, plan, err := setUpUntracked(job.Game)
	if err != nil {
		return nil, err
	}
	a.Tracks = len(plan.Roots) > 0
	if a.Tracks {
		a.values, a.Stuck = track.NewAudit(plan)
	}
	if err := a.play(e); err != nil {
		return nil, err
	}
	if a.Tracks {
		a.sumUp()
	}
	if a.Stuck == nil {
		a.tryAgain()
		a.findShared()
		a.syncTest()
	}
	if a.Tracks {
		a.listOptions()
	}
	return &a.Result, nil
}

// setUpUntracked takes the tracked values away from a new world, so that none can fail its ticks.
func setUpUntracked(game sim.Game) (e *sim.Engine, plan scan.Plan, err error) {
	setup := game.Setup
	game.Setup = func(w *sim.World) error {
		err := setup(w)
		plan = *planOf(w)
		planOf(w).Roots = nil
		return err
	}
	e, err = sim.NewEngine(game)
	return e, plan, err
}

func (a *auditor) play(e *sim.Engine) error {
	for ; ; a.Ticks++ {
		a.Progress(a.Ticks)
		a.look()
		input, err := a.Input(e)
		if err == nil {
			began := time.Now()
			err = e.Step(input)
			if err == nil && a.Ticks < costTicks {
				a.tickTimes = append(a.tickTimes, time.Since(began))
			}
			if err == nil {
				a.inputs = append(a.inputs, slices.Clone(input))
			}
		}
		if _, failed := errors.AsType[*sim.TickError](err); failed {
			a.Failure = err
		}
		if err == io.EOF || a.Failure != nil {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (a *auditor) look() {
	if !a.Tracks || a.Stuck != nil {
		return
	}
	image, err := a.values.Look()
	a.Stuck = err
	if err == nil && a.Ticks%sharingEvery == 0 {
		a.values.NoteLater()
	}
	if err == nil && len(image[graph.Data]) > len(a.largest[graph.Data]) {
		a.largest.CopyFrom(image)
	}
}

func (a *auditor) sumUp() {
	v := a.values
	a.Refusals = v.Refusals
	if v.First == nil {
		return
	}
	a.Functions, a.Types = v.Functions, v.Undeclared()
	a.Thaw = v.First.ChangedConstant()
	a.Unused = slices.DeleteFunc(v.Latest.UnusedRules(), func(rule string) bool { return !slices.Contains(v.First.UnusedRules(), rule) })
	a.LeftOut = v.Latest.LeftOut()
	// The tracker has made these images, so they are sound.
	if start, err := graph.Parse(v.Start); err == nil {
		a.Constants = constantShares(start, v.Changed)
	}
	if largest, err := graph.Parse(a.largest); err == nil {
		a.Sizes = largestShares(largest)
	}
}

// planOf returns what a world's Setup has asked to track so far.
func planOf(w *sim.World) *scan.Plan {
	return engine.Of(w).(interface{ Plan() *scan.Plan }).Plan()
}
