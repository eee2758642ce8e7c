package synctest

import (
	"io"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/source"
)

// A Player is an engine with input of its own.
type Player interface {
	engine.Engine

	// Play runs the next tick, and returns its input, or io.EOF after the last.
	Play() ([]byte, error)
}

// A Driven test is of a program in another process, on that program's own input.
type Driven struct {
	Options

	// Bound stops a first run that would never end.
	Bound func(lines uint64) error

	WantsSides bool
}

// A Result is the verdict of a [Driven].
type Result struct {
	Game string

	// Ticks counts the first state too. Report is nil if the test has passed.
	Ticks  uint64
	Report *explain.Report

	// Sides are as [Options.OnSides] gets them, if they were wanted and the runs have diverged.
	Sides []source.Match
}

// Run does the test.
func (t Driven) Run(e Player) (result Result, err error) {
	if e.Tick() > 0 {
		if t.Start, err = e.Save(nil); err != nil {
			return result, err
		}
	}
	reference := Record(e)
	defer reference.Close()
	var inputs [][]byte
	for input, err := e.Play(); err != io.EOF; input, err = e.Play() {
		if err != nil {
			return result, err
		}
		inputs = append(inputs, slices.Clone(input))
		if err := t.Bound(uint64(len(inputs)) + 1); err != nil {
			return result, err
		}
	}
	t.Inputs = func(yield func([]byte, error) bool) {
		for _, input := range inputs {
			if !yield(input, nil) {
				return
			}
		}
	}
	result = Result{Game: e.View().Schema.Game, Ticks: uint64(len(inputs)) + 1}
	if t.WantsSides {
		t.OnSides = func(first, later source.Match) { result.Sides = []source.Match{first, later} }
	}
	result.Report, err = reference.Test(t.Options)
	if warning := reference.Activity().Warning(); warning != "" && result.Report == nil && t.Logger != nil {
		t.Logger.Warn(advice.Event, "why", warning)
	}
	return result, err
}
