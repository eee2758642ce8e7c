package audit

import (
	"cmp"
	"log/slog"
	"slices"
	"time"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/internal/compare/differ"
	"github.com/laige-go/laige/internal/state/graph"
	"github.com/laige-go/laige/internal/state/track"
	"github.com/laige-go/laige/sim"
)

// A Cost is the time of an average tick, by itself and with a black box.
type Cost struct {
	Bare, WithBox time.Duration
	Ticks         int
}

// costTicks is how many of the first ticks the cost is measured on.
const costTicks = 600

// tryAgain runs Setup a second time, with the advised options, and measures a black box on that world.
func (a *auditor) tryAgain() {
	game := a.Game
	game.Logger = slog.New(slog.DiscardHandler)
	game.Setup = func(w *sim.World) error {
		if err := a.Game.Setup(w); err != nil || !a.Tracks {
			return err
		}
		plan := track.PlanOf(w)
		plan.Rules = a.values.Rules()
		a.compareSetups(*plan)
		for _, constant := range a.Constants {
			plan.Rules = append(slices.Clip(plan.Rules), track.Rule{Verb: track.Const, Text: constant.Field})
		}
		return nil
	}
	e, err := sim.NewEngine(game)
	if err != nil {
		a.SecondSetup = err
		return
	}
	box, err := blackbox.Attach(e, blackbox.Options{})
	began := time.Now()
	for i := 0; i < len(a.inputs) && err == nil; i++ {
		a.Progress(a.Ticks)
		err = cmp.Or(e.Step(a.inputs[i]), box.Err())
	}
	if ticks := len(a.inputs); err == nil && ticks > 0 {
		a.Cost = &Cost{Bare: a.tickTime / time.Duration(ticks), WithBox: time.Since(began) / time.Duration(ticks), Ticks: ticks}
	}
}

// compareSetups holds what the second Setup has made against the first, under the same rules.
func (a *auditor) compareSetups(plan track.Plan) {
	plan.Rules = a.values.First.Rules()
	second, err := track.NewAudit(plan)
	if err != nil {
		return
	}
	before, errA := graph.Parse(a.values.Start)
	after, errB := graph.Parse(second.Start)
	if errA == nil && errB == nil && !before.Image.Equal(&after.Image) {
		finding, _ := differ.Graphs(before, after, 1) // An error leaves the field unnamed.
		a.SetupDiffers = finding.First()
	}
}
