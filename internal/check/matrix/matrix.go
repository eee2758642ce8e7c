// Package matrix builds one scenario for several targets, and compares each with the native
// build. A [Matrix] builds a Go package, and [Compilers] runs the build command of a C or C++ program.
package matrix

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/locate"
)

// Builds are the native build of a scenario, and the means to make others. Close them.
type Builds interface {
	// Native returns side A of every check. A change of its arguments holds for the later checks.
	Native() *locate.Side

	// Check compares the native build with a target.
	Check(ctx context.Context, target string, opts detcheck.Options) (Check, error)

	Close()
}

// A Matrix holds the builds of one package. Close it.
type Matrix struct {
	// Prepare, if set, may change each side of a check before it runs.
	Prepare func(side int, s detcheck.Scenario) detcheck.Scenario

	native locate.Side
}

// A SkipError says why a target cannot be built or run on this machine.
type SkipError struct {
	Reason string

	// Output is the end of what a build command has printed, if that has failed.
	Output string
}

func (e *SkipError) Error() string { return e.Reason }

func skip(format string, args ...any) error { return &SkipError{Reason: fmt.Sprintf(format, args...)} }

// New builds the native scenario, which will run with args.
func New(ctx context.Context, pkg string, args []string) (*Matrix, error) {
	builder, path, err := gobuild.Native(ctx, pkg)
	if err != nil {
		return nil, err
	}
	return &Matrix{native: locate.Side{Builder: builder, Scenario: detcheck.Scenario{Path: path, Args: args, Env: plainEnvironment()}}}, nil
}

// Native implements [Builds].
func (m *Matrix) Native() *locate.Side { return &m.native }

// Close deletes the builds.
func (m *Matrix) Close() { m.native.Builder.Close() }

// A Check is the comparison of the native build, as side A, with a target.
type Check struct {
	detcheck.Result
	Sides [2]locate.Side
}

// Check compares the native build with one of [Targets].
func (m *Matrix) Check(ctx context.Context, target string, opts detcheck.Options) (Check, error) {
	p, err := m.planFor(ctx, target)
	if err != nil {
		return Check{}, err
	}
	other := m.native.Scenario
	other.Launcher = p.launcher
	if p.env != nil {
		other.Env = p.env
	}
	if p.build != (gobuild.Settings{}) {
		other.Path, err = m.native.Builder.Build(ctx, p.build)
		if ctx.Err() != nil {
			return Check{}, ctx.Err()
		}
		if err != nil {
			return Check{}, skip("the build failed: %v", err)
		}
	}
	c := Check{Sides: [2]locate.Side{m.native, {Scenario: other, Builder: m.native.Builder, Build: p.build}}}
	err = c.run(ctx, m.Prepare, opts)
	if broken, ok := errors.AsType[*detcheck.ScenarioError](err); ok && broken.Side == "run-b" && errors.Is(err, syscall.ENOEXEC) {
		return c, skip("this machine cannot run %s programs", target)
	}
	if c.Warning == "" {
		c.Warning = p.shortfall
	}
	return c, err
}

// run compares the sides. The function prepare may be nil.
func (c *Check) run(ctx context.Context, prepare func(int, detcheck.Scenario) detcheck.Scenario, opts detcheck.Options) (err error) {
	native, other := c.Sides[0].Scenario, c.Sides[1].Scenario
	if prepare != nil {
		native, other = prepare(0, native), prepare(1, other)
	}
	c.Result, err = detcheck.Run(ctx, native, other, opts)
	return err
}

// MayBeFusion reports whether the sides are other builds, of which one may fuse.
func (c Check) MayBeFusion() bool {
	a, b := c.Sides[0].Build, c.Sides[1].Build
	return c.Diverged && a != b && (a.Fuses() || b.Fuses())
}

// IsFusion builds each side that may fuse again without that, and reports whether
// they then agree to the end. A flaky program that happens to agree proves nothing.
func (m *Matrix) IsFusion(ctx context.Context, c Check, opts detcheck.Options) (bool, error) {
	if c.Explanation != nil && c.Explanation.Cause == explain.Unstable {
		return false, nil
	}
	for i := range c.Sides {
		side := &c.Sides[i]
		if !side.Build.Fuses() {
			continue
		}
		side.Build.Unfused = true
		var err error
		side.Scenario.Path, err = m.native.Builder.Build(ctx, side.Build)
		if err != nil {
			return false, err
		}
	}
	plain := detcheck.Options{MaxTicks: opts.MaxTicks, Timeout: opts.Timeout, Serial: opts.Serial, Only: opts.Only, Ignore: opts.Ignore}
	result, err := detcheck.Run(ctx, c.Sides[0].Scenario, c.Sides[1].Scenario, plain)
	return !result.Diverged, err
}
