// Package boxcheck compares a black box with a replay, or with another box.
package boxcheck

import (
	"iter"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/source"
)

// Options configure a comparison.
type Options struct {
	// Limit is how many fields to list.
	Limit    int
	Progress func(done, total uint64)
}

// A Result is the verdict on two sides. Side B is always a box.
type Result struct {
	// First and Last are the ticks that were compared.
	First, Last uint64

	// Report is nil if the sides agree.
	Report *explain.Report

	// Builds, Notes and Layouts list what else differs between the sides.
	Builds, Notes []platform.Difference
	Layouts       []string

	// Remarks are what a person should know besides.
	Remarks []string
}

// AgainstBox compares box b with box a.
func AgainstBox(a, b *boxfile.File, opts Options) (Result, error) {
	if differences := a.Schema.Differences(b.Schema, a.Path, b.Path); a.Schema.Game != b.Schema.Game && len(differences) > 0 {
		return Result{}, fault.Invalid.Errorf("the boxes are of different games, %q and %q; compare two of one match", a.Schema.Game, b.Schema.Game)
	}
	if a.First > b.Last || b.First > a.Last {
		return Result{}, fault.Invalid.Errorf("the boxes have no tick in common: %s has ticks %d to %d, and %s %d to %d; "+
			"compare each with a replay, or keep more ticks with blackbox.Options.Ticks", a.Path, a.First, a.Last, b.Path, b.First, b.Last)
	}
	side, err := source.OfBox(a).Open()
	if err != nil {
		return Result{}, err
	}
	c := &comparison{Options: opts, box: b, build: a.Build, confirmed: min(a.Confirmed, b.Confirmed)}
	c.remarkIfStopped(a)
	c.result.Notes = platform.Compare(a.Notes, b.Notes)
	return c.run(side, max(a.First, b.First))
}

// AgainstReplay compares a box with what a new engine makes of its inputs.
func AgainstReplay(e engine.Engine, box *boxfile.File, opts Options) (Result, error) {
	side, err := Replay(e, box)
	if err != nil {
		return Result{}, err
	}
	c := replayComparison(e, box, opts)
	c.resumed = !box.FromSetup
	return c.run(side, box.First)
}

// Replay returns what a new engine makes of a box's inputs. It starts from Setup if
// the box does, and otherwise from the box's first state.
func Replay(e engine.Engine, box *boxfile.File) (source.Source, error) {
	here := e.View().Schema
	if differences := box.Schema.Differences(here, "the box", "this game"); len(differences) > 0 && (!box.FromSetup || box.Schema.Game != here.Game) {
		return nil, fault.Invalid.Errorf("the box does not fit: %s; explain it with the build that made it, or against another player's box", strings.Join(differences, "; "))
	}
	if !box.FromSetup {
		first, err := source.StateAt(box, box.First)
		if err == nil {
			err = e.LoadState(first)
		}
		if err != nil {
			return nil, err
		}
	}
	return source.Replay(e, box.Inputs), nil
}

// AgainstLog compares a box with what an engine makes of the so many inputs of a log.
func AgainstLog(e engine.Engine, inputs iter.Seq2[[]byte, error], ticks uint64, box *boxfile.File, opts Options) (Result, error) {
	first, last := e.Tick(), e.Tick()+ticks
	if first > box.Last || box.First > last {
		return Result{}, fault.Invalid.Errorf("the log and the box have no tick in common: the log has ticks %d to %d, and the box %d to %d; give the log of the same match",
			first, last, box.First, box.Last)
	}
	return replayComparison(e, box, opts).run(source.Replay(e, inputs), max(first, box.First))
}

func replayComparison(e engine.Engine, box *boxfile.File, opts Options) *comparison {
	return &comparison{Options: opts, box: box, build: platform.Here(), confirmed: box.Confirmed, exported: e.Traits().Exported, losses: e.Losses()}
}
