package drive

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/compare/advice"
	"github.com/laige-go/laige/internal/compare/resim"
	"github.com/laige-go/laige/internal/compare/step"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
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
		defer newRelay(ctx, p, e).close()
	}
	err = check(e)
	return cmp.Or(ctx.Err(), e.Err(), err)
}

// Repeatedly returns a function that does what [Program.Run] does, each time in a new process.
// Later runs would only repeat what the first has printed, so their stderr is shown only in an error.
func (p Program) Repeatedly(ctx context.Context) func(check func(engine.Engine) error) error {
	next := p
	return func(check func(engine.Engine) error) error {
		run := next
		next.Stderr = nil
		var transcript *proc.Transcript
		if run.Stderr == nil {
			transcript = proc.NewTranscript()
			defer transcript.Close()
			run.Stderr = transcript.File()
		}
		return transcript.Explain(run.Run(ctx, func(e *Engine) error { return check(e) }))
	}
}

// ForBox returns the program with the config of a box.
func (p Program) ForBox(box *boxfile.File) Program {
	if box.Schema.ECS == nil {
		return p.With(step.Seed + "=" + strconv.FormatUint(box.Schema.Seed, 10))
	}
	config, _ := json.Marshal(step.BoxConfig{Config: box.Schema.Config(), Game: box.Schema.Game, Edition: box.Schema.Edition()}) // It always encodes.
	return p.With(step.Config + "=" + string(config))
}

// A SyncTest is that of a program, on the program's own input.
type SyncTest struct {
	resim.Options

	// Bound is that of the first run. AfterTick, if set, is called after each of its ticks.
	Bound     *Limit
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
		inputs = append(inputs, slices.Clone(input))
		if err := t.Bound.Check(uint64(len(inputs)) + 1); err != nil {
			return result, err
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
