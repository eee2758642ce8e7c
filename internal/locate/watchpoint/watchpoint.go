// Package watchpoint finds the lines of a C or C++ program that wrote a differing field.
//
// It runs each side twice under gdb, which lays out memory alike each time. The first
// run gives the addresses of the fields after each step of the guilty tick (survey.go),
// also of an object that is made in that tick. The second has a hardware watchpoint
// on some of them for the guilty step, and gives each write with its callers (gdb.go).
// The sides' writes are then compared (compare.go).
package watchpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/locate/native"
	"github.com/laige-go/laige/internal/protocol"
)

// A Job is a divergence to locate.
type Job struct {
	// Sides has only side a if the other cannot be run again, as a player's box cannot.
	Sides  []detcheck.Scenario
	Report *explain.Report

	// Box, if set, has the input for side a.
	Box *boxfile.File

	Timeout time.Duration

	// Status is told what is being done.
	Status func(string)
}

// A search is one job under way.
type search struct {
	Job
	proof.Chain
	sides []*side

	// The guilty step lies between these boundaries of the tick, which count from its start.
	from, to int
}

// A side is one program under the debugger.
type side struct {
	debugger
	name     string
	sections []native.Section

	// spots are the watched fields that this side has, and writes are what the step did to them.
	spots  []spot
	writes []write
}

// Run does a job. Whatever goes wrong is a note, because the verdict stands without lines.
func Run(ctx context.Context, job Job) proof.Chain {
	s := &search{Job: job}
	err := s.run(ctx)
	if ctx.Err() != nil {
		err = errors.New("it was interrupted")
	}
	if err != nil {
		s.Lines, s.Cause, s.Debug = nil, "", nil
		s.Note("no source line: %v", err)
	}
	// Of a player's side, no write has been seen.
	if s.Box == nil {
		s.Proof = proof.Observed
	}
	return s.Chain
}

func (s *search) run(ctx context.Context) error {
	if err := s.checkReport(); err != nil {
		return err
	}
	if _, err := exec.LookPath("gdb"); err != nil {
		return errors.New("gdb is not in PATH; install it, and build the program with -g")
	}
	dir, err := os.MkdirTemp("", "laige-gdb-")
	if err != nil {
		return fault.IO.Wrap(err)
	}
	defer os.RemoveAll(dir)
	if s.Box != nil {
		if err := s.playBox(dir); err != nil {
			return err
		}
		// The command would name a log that is gone by then.
		defer func() { s.Debug = nil }()
	}
	if err := s.surveySides(ctx, dir); err != nil {
		return err
	}
	if err := s.chooseStep(); err != nil {
		return err
	}
	watched, err := s.chooseFields()
	if err != nil {
		return err
	}
	if err := s.watch(ctx, watched); err != nil {
		return err
	}
	if (len(s.sides) == 2 && s.blameFirstDifference()) || s.blameOnlyWriters() {
		return nil
	}
	return s.blameMaker(ctx, watched[0])
}

// checkReport refuses a difference that no write in a run here has made.
func (s *search) checkReport() error {
	switch r := s.Report; {
	case r.Unavailable != "" || len(r.Fields) == 0:
		return errors.New("no field is known to watch")
	case r.Step == explain.StepStart || r.Cause == explain.Input || r.Cause == explain.Seed:
		return errors.New("the sides differ in what they were given, and no line of the game is at fault")
	case r.Step == explain.StepLoad || r.Step == explain.StepAfterRestore:
		return errors.New("look for the fields in the game's save and load")
	case r.Step == explain.StepBetweenTicks:
		return errors.New("no run here makes that write. " +
			"Let the scenario call the renderer, the sound and the UI in each tick, and run this command again; side a then shows that write too")
	}
	return nil
}

// surveySides keeps the sides that gdb can run.
func (s *search) surveySides(ctx context.Context, dir string) error {
	var failures []error
	for i, scenario := range s.Sides {
		side := &side{name: protocol.SideName(i), debugger: debugger{Scenario: scenario, dir: dir, tick: s.Report.Tick, timeout: s.Timeout}}
		s.Status("finding the addresses on side " + side.name)
		var err error
		if side.sections, err = side.survey(ctx); err != nil {
			failures = append(failures, fmt.Errorf("side %s %w", side.name, err))
			continue
		}
		s.sides = append(s.sides, side)
	}
	if len(s.sides) == 0 {
		return failures[0]
	}
	for _, err := range failures {
		s.Note("%v; so the lines are those of side %s alone", err, s.sides[0].name)
	}
	return nil
}

// watch has each side's writes to some fields recorded.
func (s *search) watch(ctx context.Context, names []string) error {
	for _, side := range s.sides {
		s.Status("watching side " + side.name)
		side.spots = nil
		for _, name := range s.fitting(names) {
			side.spots = append(side.spots, s.spotsOf(side, name)...)
		}
		if err := s.record(ctx, side); err != nil {
			return fmt.Errorf("side %s %w", side.name, err)
		}
	}
	return nil
}

func (s *search) record(ctx context.Context, side *side) error {
	side.writes = nil
	if len(side.spots) == 0 {
		return nil
	}
	writes, err := side.watchStep(ctx, s.from, s.to, side.spots, side.sections)
	if err != nil {
		return err
	}
	if len(writes) >= maxStops {
		s.Note("only the first %d writes of side %s were looked at", maxStops, side.name)
	}
	side.writes = ownWrites(writes, side.spots)
	if slices.ContainsFunc(side.writes, func(w write) bool { return len(w.frames) == 0 }) {
		return errors.New("has no line numbers; build it with -g, and do not strip it")
	}
	return nil
}
