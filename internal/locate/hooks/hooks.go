// Package hooks is the back end of package locate for a C or C++ game that can be built again.
//
// It builds the game with the compiler's hooks for loads and stores, and with a runtime of its own (build.go). That
// leaves a server at the start of the guilty tick, which forks for each experiment (server.go). Two runs of one build
// get the search of package locate (pair.go), and so does a box (box.go). Two builds have no events in
// common, so their stores are compared (builds.go). Memory that should not have been read is an origin of its own (memory.go).
//
// Unlike the back end for Go, it names the last writer of a cause and does not repeat the experiments there.
package hooks

import (
	"context"
	"errors"
	"os"
	"runtime"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/locate"
)

// A search is one job under way.
type search struct {
	locate.Job
	proof.Chain
	ctx context.Context

	// dir is a temporary folder. tick is where the sides part, in the builds with hooks.
	dir  string
	tick uint64

	// sites numbers the lines of the game that have events.
	sites   siteTable
	servers []*server

	// known is nil until the sanitizers have run.
	known []complaint
}

// Run does a job whose sides have toolchains. Whatever goes wrong is a note, because the verdict stands without lines.
func Run(ctx context.Context, job locate.Job) proof.Chain {
	s := &search{Job: job, ctx: ctx, tick: job.Report.Tick}
	err := s.run()
	if ctx.Err() != nil {
		err = errors.New("it was interrupted")
	}
	if err != nil {
		s.Lines, s.Cause = nil, ""
		s.Note("no line from the hooks: %v", err)
	} else if s.tick != job.Report.Tick {
		s.Note("the lines are those of another run, which diverged in tick %d", s.tick)
	}
	return s.Chain
}

func (s *search) run() (err error) {
	switch r := s.Report; {
	case runtime.GOOS != "linux":
		return errors.New("they need Linux")
	case r.Unavailable != "":
		return errors.New("no step is known to trace")
	case r.Step == explain.StepStart || r.Cause == explain.Input || r.Cause == explain.Seed:
		return errors.New("the sides differ in what they were given")
	case r.Step == explain.StepLoad || r.Step == explain.StepAfterRestore || r.Step == explain.StepBetweenTicks:
		return errors.New("the sides part outside a tick")
	}
	if s.dir, err = os.MkdirTemp("", "laige-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.dir)
	defer s.closeServers()
	switch {
	case s.Box != nil:
		err = s.inBox()
	case s.Pair != nil && s.Sides[0].Toolchain != s.Sides[1].Toolchain:
		err = s.inTwoBuilds()
	default:
		err = s.inPair()
	}
	// A fault in the use of memory may show with one side alone.
	if err != nil && s.ctx.Err() == nil && (s.blameSanitizer() || s.blameLocals()) {
		s.Note("no experiment proves it: %v", err)
		return nil
	}
	return err
}

// conclude makes a draft the result.
func (s *search) conclude(d *proof.Draft, kind proof.Kind) {
	s.Lines, s.Cause, s.Proof = d.Lines(), d.Cause, kind
}
