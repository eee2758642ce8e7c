package audit

import (
	"cmp"
	"log/slog"
	"slices"
	"time"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/track"
	"github.com/laige-go/laige/internal/track/scan"
	"github.com/laige-go/laige/internal/track/shape"
	"github.com/laige-go/laige/sim"
)

// A Cost is the time of an average tick, by itself and with a black box.
type Cost struct {
	Bare, WithBox time.Duration
	Ticks         int
}

// costTicks is how many of the first ticks the cost is measured on.
const costTicks = 600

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
			plan.Rules = append(slices.Clip(plan.Rules), shape.Rule{Verb: shape.Const, Text: constant.Field})
		}
		return nil
	}
	return game
}

// tryAgain runs Setup a second time, with the advised options, and measures a black box on that world.
func (a *auditor) tryAgain() {
	e, err := sim.NewEngine(a.advisedGame(a.compareSetups))
	if err != nil {
		a.SecondSetup = err
		return
	}
	box, err := blackbox.Attach(e, blackbox.Options{})
	began := time.Now()
	ticks := min(len(a.inputs), costTicks)
	for i := 0; i < ticks && err == nil; i++ {
		a.Progress(a.Ticks)
		err = cmp.Or(e.Step(a.inputs[i]), box.Err())
	}
	if err == nil && ticks > 0 {
		a.Cost = &Cost{Bare: a.tickTime / time.Duration(ticks), WithBox: time.Since(began) / time.Duration(ticks), Ticks: ticks}
	}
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
		a.SetupDiffers = finding.First()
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
