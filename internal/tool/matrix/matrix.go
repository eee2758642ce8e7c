// Package matrix builds one Go scenario for several targets, and compares
// each with the native build.
package matrix

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/text"
)

// A Matrix holds the builds of one package. Close it.
type Matrix struct {
	pkg    string
	dir    string
	native detcheck.Scenario
}

// A SkipError says why a target cannot be built or run on this machine.
type SkipError struct{ Reason string }

func (e *SkipError) Error() string { return e.Reason }

func skip(format string, args ...any) error { return &SkipError{fmt.Sprintf(format, args...)} }

// New builds the native scenario, which will run with args.
func New(ctx context.Context, pkg string, args []string) (*Matrix, error) {
	dir, err := os.MkdirTemp("", "laige-matrix-")
	if err != nil {
		return nil, fault.IO.Wrap(err)
	}
	m := &Matrix{pkg: pkg, dir: dir, native: detcheck.Scenario{Args: args}}
	name, err := goCommand(ctx, nil, "list", "-f", "{{.Name}}", "--", pkg)
	if err == nil && name != "main" {
		err = errors.New("it must be one main package")
	}
	if err == nil {
		m.native.Path, err = m.build(ctx, "native", plan{})
	}
	if err != nil {
		m.Close()
		return nil, fault.Invalid.Errorf("cannot build %s: %w", text.Word(pkg), err)
	}
	return m, nil
}

// Close deletes the builds.
func (m *Matrix) Close() { os.RemoveAll(m.dir) }

// Check compares the native build, as side A, with one of [Targets].
func (m *Matrix) Check(ctx context.Context, target string, opts detcheck.Options) (detcheck.Result, error) {
	p, err := planFor(ctx, target)
	if err != nil {
		return detcheck.Result{}, err
	}
	other := m.native
	other.Launcher, other.Env = p.launcher, p.runEnv
	if p.buildEnv != nil || p.buildFlags != nil {
		if other.Path, err = m.build(ctx, target, p); ctx.Err() != nil {
			return detcheck.Result{}, ctx.Err()
		} else if err != nil {
			return detcheck.Result{}, skip("the build failed: %v", err)
		}
	}
	result, err := detcheck.Run(ctx, m.native, other, opts)
	if broken, ok := errors.AsType[*detcheck.ScenarioError](err); ok && broken.Side == "run-b" && errors.Is(err, syscall.ENOEXEC) {
		return result, skip("this machine cannot run %s programs", target)
	}
	return result, err
}

func (m *Matrix) build(ctx context.Context, name string, p plan) (string, error) {
	path := filepath.Join(m.dir, name+".exe") // Windows needs the suffix, and the rest do not mind
	// An interrupted go leaves its work behind, so that goes where Close will find it.
	_, err := goCommand(ctx, append(p.buildEnv, "GOTMPDIR="+m.dir), slices.Concat([]string{"build", "-o", path}, p.buildFlags, []string{"--", m.pkg})...)
	return path, err
}

// goCommand runs the go tool for this machine, unless env says otherwise.
func goCommand(ctx context.Context, env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = slices.Concat(os.Environ(), []string{"GOOS=", "GOARCH=", "GOAMD64="}, env)
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		lines := strings.Split(strings.TrimSpace(string(failed.Stderr)), "\n")
		lines = slices.DeleteFunc(lines, func(l string) bool { return strings.HasPrefix(l, "#") })
		return "", errors.New(text.Printable(strings.Join(lines[:min(len(lines), 3)], "; ")))
	}
	return strings.TrimSpace(string(out)), err
}
