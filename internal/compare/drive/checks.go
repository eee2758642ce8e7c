package drive

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/compare/advice"
	"github.com/laige-go/laige/internal/compare/resim"
	"github.com/laige-go/laige/internal/compare/step"
	"github.com/laige-go/laige/internal/history/boxfile"
)

// Run starts a program, and gives it to a check.
func (p Program) Run(ctx context.Context, check func(*Engine) error) error {
	process, err := p.Start(ctx, 0)
	if err != nil {
		return err
	}
	defer process.Close()
	e, err := process.Drive()
	if err != nil {
		return err
	}
	if e.state.Schema.HasCells {
		relay, err := newRelay(ctx, p, e)
		if err != nil {
			return err
		}
		defer relay.close()
	}
	err = check(e)
	return cmp.Or(ctx.Err(), e.Err(), err)
}

// ForBox returns the program with the config of a box.
func (p Program) ForBox(box *boxfile.File) Program {
	if box.Schema.ECS == nil {
		return p.With(step.Seed + "=" + strconv.FormatUint(box.Schema.Seed, 10))
	}
	config, _ := json.Marshal(box.Schema.Config()) // It has only numbers.
	return p.With(step.Config + "=" + string(config))
}

// A SyncTest is that of a program, on the program's own input.
type SyncTest struct {
	resim.Options

	// MaxTicks bounds the first run. AfterTick, if set, is called after each of its ticks.
	MaxTicks  uint64
	AfterTick func()
}

// A SyncResult is the verdict of a [SyncTest].
type SyncResult struct {
	Game string

	// Ticks counts the first state too. Report is nil if the test has passed.
	Ticks  uint64
	Report *explain.Report
}

// Run does the test.
func (t SyncTest) Run(e *Engine) (result SyncResult, err error) {
	if e.Tick() > 0 {
		if t.Start, err = e.Save(nil); err != nil {
			return result, err
		}
	}
	reference := resim.Record(e)
	defer reference.Close()
	var inputs [][]byte
	for input, err := e.Play(); err != io.EOF; input, err = e.Play() {
		if err != nil {
			return result, err
		}
		if inputs = append(inputs, slices.Clone(input)); uint64(len(inputs)) >= t.MaxTicks {
			return result, errUnbounded(t.MaxTicks)
		}
		if t.AfterTick != nil {
			t.AfterTick()
		}
	}
	t.Inputs = func(yield func([]byte, error) bool) {
		for _, input := range inputs {
			if !yield(input, nil) {
				return
			}
		}
	}
	result = SyncResult{Game: e.View().Schema.Game, Ticks: uint64(len(inputs)) + 1}
	result.Report, err = reference.Test(t.Options)
	if warning := reference.Activity().Warning(); warning != "" && result.Report == nil && t.Logger != nil {
		t.Logger.Warn(advice.Event, "why", warning)
	}
	return result, err
}
