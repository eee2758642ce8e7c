// Package matrix builds one Go scenario for several targets, and compares
// each with the native build.
//
// It may import the public libraries and the mechanisms, but never internal/cli.
package matrix

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/text"
	"github.com/laige-go/laige/internal/tool/gobuild"
)

// A Matrix holds the builds of one package. Close it.
type Matrix struct {
	builder *gobuild.Builder
	native  detcheck.Scenario
}

// A SkipError says why a target cannot be built or run on this machine.
type SkipError struct{ Reason string }

func (e *SkipError) Error() string { return e.Reason }

func skip(format string, args ...any) error { return &SkipError{fmt.Sprintf(format, args...)} }

// New builds the native scenario, which will run with args.
func New(ctx context.Context, pkg string, args []string) (*Matrix, error) {
	builder, err := gobuild.New(ctx, pkg)
	if err != nil {
		return nil, err
	}
	path, err := builder.Build(ctx, gobuild.Settings{})
	if err != nil {
		builder.Close()
		return nil, fault.Invalid.Errorf("cannot build %s: %w", text.Word(pkg), err)
	}
	return &Matrix{builder: builder, native: detcheck.Scenario{Path: path, Args: args, Env: plainEnvironment()}}, nil
}

// Close deletes the builds.
func (m *Matrix) Close() { m.builder.Close() }

// Check compares the native build, as side A, with one of [Targets].
func (m *Matrix) Check(ctx context.Context, target string, opts detcheck.Options) (detcheck.Result, error) {
	p, err := m.planFor(ctx, target)
	if err != nil {
		return detcheck.Result{}, err
	}
	other := m.native
	other.Launcher = p.launcher
	if p.env != nil {
		other.Env = p.env
	}
	if p.build != (gobuild.Settings{}) {
		other.Path, err = m.builder.Build(ctx, p.build)
		if ctx.Err() != nil {
			return detcheck.Result{}, ctx.Err()
		}
		if err != nil {
			return detcheck.Result{}, skip("the build failed: %v", err)
		}
	}
	result, err := detcheck.Run(ctx, m.native, other, opts)
	if broken, ok := errors.AsType[*detcheck.ScenarioError](err); ok && broken.Side == "run-b" && errors.Is(err, syscall.ENOEXEC) {
		return result, skip("this machine cannot run %s programs", target)
	}
	if result.Warning == "" {
		result.Warning = p.shortfall
	}
	return result, err
}
