package audit

import (
	"cmp"
	"log/slog"
	"runtime"
	"slices"
	"time"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track"
	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/sim"
)

// A Cost is what a black box adds to a tick.
type Cost struct {
	// Bare is the time of an average tick without one. Mean and Worst are what it adds.
	Bare, Mean, Worst time.Duration
	WorstTick, Ticks  int

	// Shares has the fields whose objects take the most work, out of Work in all.
	Shares []Share
	Work   int
}

// costTicks is how many of the first ticks the cost is measured on.
const costTicks = 3600

// advisedGame returns the game with the advised options. If inspect is not nil, it sees each Setup's plan without the constants.
func (a *auditor) advisedGame(inspect func(scan.Plan)) sim.Game {
	game := a.Game
	game.Logger = slog.New(slog.DiscardHandler)
	game.Setup = func(w *sim.World) error {
		if err := a.Game.Setup(w); err != nil || !a.Tracks {
			return err
		}
		plan := planOf(w)
		plan.Rules = a.values.Rules()
		if inspect != nil {
			inspect(*plan)
		}
		for _, constant := range a.Constants {
			plan.Rules = append(slices.Clip(plan.Rules), constant.rule())
		}
		return nil
	}
	return game
}

// tryAgain runs Setup a second time, with the advised options, and measures a black box on that world.
func (a *auditor) tryAgain() {
	e, err := sim.NewEngine(a.advisedGame(func(plan scan.Plan) {
		a.compareSetups(plan)
		a.keepFreezable(plan)
	}))
	if err != nil {
		a.SecondSetup = err
		return
	}
	box, err := blackbox.Attach(e, blackbox.Options{})
	// What the audit has left must not be collected at the cost of the box.
	runtime.GC()
	cost := &Cost{Ticks: len(a.tickTimes)}
	for i := 0; i < cost.Ticks && err == nil; i++ {
		a.Progress(a.Ticks)
		began := time.Now()
		err = cmp.Or(e.Step(a.inputs[i]), box.Err())
		added := time.Since(began) - a.tickTimes[i]
		cost.Bare, cost.Mean = cost.Bare+a.tickTimes[i], cost.Mean+added
		if added > cost.Worst {
			cost.Worst, cost.WorstTick = added, i+1
		}
	}
	if err != nil || cost.Ticks == 0 {
		return
	}
	cost.Bare, cost.Mean = cost.Bare/time.Duration(cost.Ticks), max(cost.Mean/time.Duration(cost.Ticks), 0)
	if state := engine.Of(e).View(); state.Schema.HasImage() {
		if g, err := state.Graph(); err == nil {
			cost.Shares, cost.Work = largestShares(g), state.Work()
		}
	}
	a.Cost = cost
}

// compareSetups holds what the second Setup has made against the first, under the same rules.
func (a *auditor) compareSetups(plan scan.Plan) {
	plan.Rules = a.values.First.Rules()
	second, err := track.NewAudit(plan)
	if err != nil {
		return
	}
	before, errA := graph.Parse(a.values.Start)
	after, errB := graph.Parse(second.Start)
	if errA == nil && errB == nil && !before.Image.Equal(&after.Image) {
		finding, _ := diff.Graphs(before, after, 1) // An error leaves the field unnamed.
		a.SetupDiffers = "a field"
		if listed := finding.Fields(); len(listed) > 0 {
			a.SetupDiffers = listed[0].Path.Kind()
		}
	}
}

// sharingEvery is how many ticks lie between two looks for shared objects.
const sharingEvery = 4

// findShared plays the run again in another world, and looks for the first world's objects in it.
func (a *auditor) findShared() {
	if !a.Tracks || a.SecondSetup != nil {
		return
	}
	game := a.Game
	game.Logger = slog.New(slog.DiscardHandler)
	e, plan, err := setUpUntracked(game)
	if err != nil {
		return
	}
	plan.Rules = a.values.Rules()
	second, err := track.NewAudit(plan)
	for i := 0; i < len(a.inputs) && err == nil; i++ {
		a.Progress(uint64(i))
		if err = e.Step(a.inputs[i]); err != nil || (i+1)%sharingEvery != 0 {
			continue
		}
		if _, err = second.Look(); err == nil {
			a.Shared = second.SharedWith(a.values, a.Shared)
		}
	}
}
