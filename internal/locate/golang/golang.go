// Package golang is the back end of package locate for a game in Go.
//
// It builds the game with probes (build.go), runs it to the guilty step, and leaves the process there. The
// probes can undo that step and run it again, so an experiment costs one step (runner.go). What it asks depends
// on the evidence: two runs (pair.go), a sync test (sync.go) or a box (box.go). It then follows each cause
// back to the line that wrote it (writers.go), and picks the lines to show (chain.go).
//
// Two kinds of cause lie in the build and not in a value, so their experiments change the build and need no
// probes: an edit between two versions (versions.go), and a product that the compiler fuses (fusion.go).
package golang

import (
	"context"
	"errors"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/instrument"
)

// A search is one job under way.
type search struct {
	locate.Job
	proof.Chain
	ctx context.Context

	// programs has each side's build with probes. Both sides may have the same.
	programs [2]*program
	table    *instrument.Table

	// probesDependencies is set once the user's own packages have not been enough.
	probesDependencies bool

	// seeds decide the order of maps on each side.
	seeds [2]uint64

	// scratch is empty until an experiment needs that folder.
	scratch string
	runners []*runner
}

// Run does a job. Whatever goes wrong is a note, because the verdict stands without lines.
func Run(ctx context.Context, job locate.Job) proof.Chain {
	s := &search{Job: job, ctx: ctx, seeds: [2]uint64{1, 1}}
	defer s.closeRunners()
	err := s.run()
	if ctx.Err() != nil {
		err = errors.New("it was interrupted")
	}
	if err != nil {
		s.Lines, s.Cause = nil, ""
		s.Note("no source line: %v", err)
	}
	return s.Chain
}

func (s *search) run() error {
	if s.Report.Unavailable != "" || s.Report.Cause == explain.ConstChanged {
		return errors.New("no step is known to trace")
	}
	if err := gobuild.PrepareLoad(s.ctx, s.Sides[0].Builder.WorkDir); err != nil {
		return err
	}
	switch {
	case s.Box != nil:
		return s.inBox()
	case s.Sync != nil:
		return s.widening(s.inSyncTest)
	}
	return s.inPair()
}

// errInDependency comes with lines that probes in the dependencies may improve on.
var errInDependency = errors.New("the chain leads into a dependency")

// widening does a search with probes in the user's own packages. If that is not enough, the dependencies get them too.
func (s *search) widening(find func() error) error {
	err := find()
	mayHelp := err == errInDependency || errors.Is(err, locate.ErrNoCure) || errors.Is(err, locate.ErrUnsteady) || errors.Is(err, errNotReproduced)
	if !mayHelp || !slices.ContainsFunc(s.programs[:], (*program).skipsDependencies) {
		return ignoring(errInDependency, err)
	}
	first := s.Chain
	s.closeRunners()
	s.Chain, s.programs, s.table, s.probesDependencies = proof.Chain{}, [2]*program{}, nil, true
	if ignoring(errInDependency, find()) == nil {
		return nil
	}
	s.Chain = first
	return ignoring(errInDependency, err)
}

func ignoring(harmless, err error) error {
	if err == harmless {
		return nil
	}
	return err
}

func (s *search) site(number int) *instrument.Site { return s.table.Sites[number] }
