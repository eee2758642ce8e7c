package matrix

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/protocol"
)

// Compilers holds the builds that one command makes of a C or C++ program. Close it.
type Compilers struct {
	// Prepare, if set, may change each side of a check before it runs.
	Prepare func(side int, s detcheck.Scenario) detcheck.Scenario

	// Dir is the temporary folder of the builds.
	Dir string

	// Own has the targets that there are besides [CompilerTargets].
	Own []Target

	command string
	began   time.Time
	timeout time.Duration
	native  program
}

// A program is one build. Its facts are nil if it does not use laige.h.
type program struct {
	locate.Side
	facts platform.Build

	// shortfall says what the target does not cover. stderrPath is the file of its stderr, if it has one.
	shortfall, stderrPath string
}

// A BuildError is a command that has failed.
type BuildError struct {
	Err error

	// Output is the end of what it printed.
	Output string
}

func (e *BuildError) Error() string {
	if line := text.LastLine(e.Output); line != "" {
		return fmt.Sprintf("the build failed: %v: %s", e.Err, text.Printable(text.Clip(line, 200)))
	}
	return fmt.Sprintf("the build failed: %v", e.Err)
}

// NewCompilers builds the native scenario, which will run with args. The timeout is the longest silence.
func NewCompilers(ctx context.Context, command string, args []string, timeout time.Duration) (*Compilers, error) {
	dir, err := os.MkdirTemp("", "laige-build-")
	if err != nil {
		return nil, fault.IO.Wrap(err)
	}
	c := &Compilers{Dir: dir, command: command, began: time.Now(), timeout: cmp.Or(timeout, detcheck.DefaultTimeout)}
	c.native.Scenario.Args = args
	if c.native, err = c.build(ctx, "native", nativeToolchain()); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Native implements [Builds].
func (c *Compilers) Native() *locate.Side { return &c.native.Side }

// Close deletes the builds.
func (c *Compilers) Close() { os.RemoveAll(c.Dir) }

// Check compares the native build with a target. The error may be a [*Fault].
func (c *Compilers) Check(ctx context.Context, target string, opts detcheck.Options) (Check, error) {
	other, err := c.programFor(ctx, target)
	if err != nil {
		return Check{}, err
	}
	check := Check{Sides: [2]locate.Side{c.native.Side, other.Side}}
	err = check.run(ctx, c.Prepare, opts)
	if other.facts == nil {
		other.shortfall = "the program does not use this release's laige.h, so nothing shows that the target's flags took effect"
	}
	check.Warning = cmp.Or(check.Warning, other.shortfall)
	switch complaint := firstComplaint(other.stderrPath); {
	case complaint == "" || ctx.Err() != nil:
	case check.Diverged:
		check.Warning = "a sanitizer has found a fault: " + complaint
	default:
		err = &Fault{complaint}
	}
	return check, err
}

func (c *Compilers) programFor(ctx context.Context, target string) (program, error) {
	t, err := toolchainFor(target, c.native.facts)
	if i := slices.IndexFunc(c.Own, func(own Target) bool { return own.Name == target }); i >= 0 {
		t = c.Own[i].toolchain()
	}
	stderrPath := ""
	switch {
	case err != nil:
		return program{}, err
	case target == "addresses":
		return c.withFallingHeap(ctx)
	case target == "sanitize":
		stderrPath = filepath.Join(c.Dir, "sanitizers.txt")
		t.launcher = sanitizerLauncher(stderrPath)
	}
	p, err := c.build(ctx, target, t)
	if failed, ok := errors.AsType[*BuildError](err); ok {
		reason := failed.Error()
		if _, err := exec.LookPath(t.cxx); t.needs != "" {
			reason += "; it needs " + t.needs
		} else if err != nil && !strings.Contains(t.cxx, " ") {
			reason += "; if it needs C++, install " + t.cxx
		}
		return p, &SkipError{Reason: reason, Output: failed.Output}
	}
	if err == nil {
		p.stderrPath = stderrPath
		p.shortfall, err = checkRebuilt(c.native.Scenario.Path, p.Scenario.Path, c.began)
	}
	return p, err
}

// build makes the program of a target, and checks that its flags have taken effect.
func (c *Compilers) build(ctx context.Context, target string, t toolchain) (program, error) {
	var p program
	path, err := c.run(ctx, target, target, t)
	if err != nil {
		return p, err
	}
	p.Scenario = detcheck.Scenario{Path: path, Args: c.native.Scenario.Args, Launcher: t.launcher}
	p.Toolchain = c.describe(ctx, target, t)
	if p.facts = c.factsOf(ctx, p.Scenario); p.facts != nil {
		return p, t.checkEffect(target, p.facts)
	}
	if target != "native" && t.launcher == nil && sameBytes(p.Scenario.Path, c.native.Scenario.Path) {
		return p, errors.New("the program is the same as the native one; let the command use $CC, $CXX, $CFLAGS and $CXXFLAGS")
	}
	return p, nil
}

// run runs the command in a shell, and returns the program. Each build has a folder of its own, for its objects too.
func (c *Compilers) run(ctx context.Context, folder, target string, t toolchain) (string, error) {
	path := filepath.Join(c.Dir, folder, "scenario")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", fault.IO.Wrap(err)
	}
	if err := t.wrap(filepath.Dir(path)); err != nil {
		return "", err
	}
	shell, err := proc.Start(ctx, proc.Command{Argv: []string{"sh", "-c", "exec 2>&1\n" + c.command}, Env: append(os.Environ(), t.variables(target, path)...), Silence: c.timeout})
	if err != nil {
		return "", fault.IO.Errorf("cannot start a shell for the build: %w", err)
	}
	defer shell.Close()
	var output tail
	if _, err := io.Copy(&output, shell); err != nil {
		return "", cmp.Or[error](ctx.Err(), &BuildError{Err: err, Output: string(output)})
	}
	if _, err := os.Stat(path); err != nil {
		return "", errors.New("the command has made no program; let it write the scenario to the path in $LAIGE_OUT")
	}
	return path, nil
}

// describe returns what the search for a line needs, to build a target again.
func (c *Compilers) describe(ctx context.Context, target string, t toolchain) *locate.Toolchain {
	version, _ := exec.CommandContext(ctx, "sh", "-c", t.cc+" --version").Output() // The command may use a compiler of its own.
	built := map[string]string{}
	rebuild := func(ctx context.Context, v locate.Variant) (path string, err error) {
		if built[v.Name] == "" {
			variant := t
			variant.flags, variant.linkFlags = t.flags+" "+v.Flags, t.linkFlags+" "+v.LinkFlags
			if v.NeedsClang {
				variant.cc, variant.cxx = "clang", "clang++"
			}
			built[v.Name], err = c.run(ctx, target+"-"+v.Name, target, variant)
		}
		return built[v.Name], err
	}
	return &locate.Toolchain{CC: t.cc, IsClang: bytes.Contains(version, []byte("clang")), IsStatic: t.linkFlags == "-static", Dir: filepath.Join(c.Dir, target), Rebuild: rebuild}
}

// factsOf asks a program how it was built. One that cannot say may still print its hashes.
func (c *Compilers) factsOf(ctx context.Context, s detcheck.Scenario) platform.Build {
	process, err := protocol.Program{Scenario: protocol.Scenario(s), Timeout: c.timeout}.Start(ctx, 0)
	if err != nil {
		return nil
	}
	defer process.Close()
	if e, err := process.Drive(); err == nil && e.View().Schema.HasCells {
		return e.Build
	}
	return nil
}

func sameBytes(pathA, pathB string) bool {
	a, errA := os.ReadFile(pathA)
	b, errB := os.ReadFile(pathB)
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(b []byte) (int, error) {
	const size = 4096
	*t = append(*t, b...)
	*t = (*t)[max(len(*t)-size, 0):]
	return len(b), nil
}
