// Package gobuild builds a user's Go program for a target that we choose.
//
// A setting in the environment or in "go env -w" could turn one target into
// another, and two equal builds always agree. So every setting that decides the
// arithmetic is pinned, and then read back from the program.
package gobuild

import (
	"bytes"
	"cmp"
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/text"
)

// Settings say how a build differs from a plain one for this machine.
type Settings struct {
	OS, Arch string

	// AMD64 is the level of GOAMD64, where the default is v1.
	AMD64 string

	Unoptimized bool

	// Unfused rounds every product, through a flag that is meant for debugging the compiler.
	Unfused bool
}

// A Builder builds one main package, into a temporary directory. Close it.
type Builder struct {
	// Package is its name for the go command, when that runs in WorkDir.
	Package, WorkDir string

	// Dir is the temporary directory, in which callers may keep files too.
	Dir string

	// goFlags are the user's GOFLAGS, without those that change the code.
	goFlags string

	builds int
}

// New returns a builder for a package, as the go command takes its name.
func New(ctx context.Context, pkg string) (*Builder, error) {
	dir, err := os.MkdirTemp("", "laige-build-")
	if err != nil {
		return nil, fault.IO.Wrap(err)
	}
	b := &Builder{Package: pkg, Dir: dir}
	// A directory may be in another module than this process is.
	if info, err := os.Stat(pkg); err == nil && info.IsDir() {
		b.Package, b.WorkDir = ".", pkg
	} else if err == nil && filepath.Ext(pkg) == ".go" {
		b.Package, b.WorkDir = filepath.Base(pkg), filepath.Dir(pkg)
	}
	// The go command reports real paths, and an overlay must have the same.
	if b.WorkDir, err = filepath.Abs(b.WorkDir); err == nil {
		b.WorkDir, err = filepath.EvalSymlinks(b.WorkDir)
	}
	if err == nil {
		err = b.prepare(ctx)
	}
	if err != nil {
		b.Close()
		return nil, fault.Invalid.Errorf("cannot build %s: %w", text.Word(pkg), err)
	}
	return b, nil
}

// Native is [New], and also returns the path of a plain build.
func Native(ctx context.Context, pkg string) (*Builder, string, error) {
	b, err := New(ctx, pkg)
	if err != nil {
		return nil, "", err
	}
	path, err := b.Build(ctx, Settings{})
	if err != nil {
		b.Close()
		return nil, "", fault.Invalid.Errorf("cannot build %s: %w", text.Word(pkg), err)
	}
	return b, path, nil
}

func (b *Builder) prepare(ctx context.Context) error {
	flags, err := b.Go(ctx, Settings{}, "env", "GOFLAGS")
	if err != nil {
		return err
	}
	all := flagPattern.FindAllString(flags, -1)
	kept := slices.DeleteFunc(all, regexp.MustCompile(`^['"]?--?(gcflags|race|msan|asan|cover|covermode|coverpkg)\b`).MatchString)
	// An empty GOFLAGS would let the one of "go env -w" back in, so this adds a default.
	b.goFlags = strings.Join(append([]string{"-compiler=gc"}, kept...), " ")

	name, err := b.Go(ctx, Settings{}, "list", "-f", "{{.Name}}", "--", b.Package)
	if err == nil && name != "main" {
		return errors.New("it must be one main package")
	}
	return err
}

// Flag returns the value that the user's GOFLAGS give a flag, or "".
func (b *Builder) Flag(name string) (value string) {
	for _, flag := range flagPattern.FindAllString(b.goFlags, -1) {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(strings.Trim(flag, `'"`), "-"), name+"="); ok {
			value = rest
		}
	}
	return value
}

// LoadEnvironment is Environment for go/packages, with the flags to give it besides.
// It asks the go command for its version with modules off, which -modfile would fail.
func (b *Builder) LoadEnvironment(s Settings) (env, flags []string) {
	if path := b.Flag("modfile"); path != "" {
		flags = []string{"-modfile=" + path}
	}
	kept := slices.DeleteFunc(flagPattern.FindAllString(b.goFlags, -1), regexp.MustCompile(`^['"]?--?modfile=`).MatchString)
	return append(b.Environment(s), "GOFLAGS="+strings.Join(kept, " ")), flags
}

// flagPattern matches one of GOFLAGS. One with spaces in it is in quotes.
var flagPattern = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)

// Close deletes the builds.
func (b *Builder) Close() { os.RemoveAll(b.Dir) }

// NoFusion is the flag of [Settings.Unfused].
const NoFusion = "-gcflags=all=-d=fmahash=qn"

// Build builds the package, with more flags for the go command, and returns the program's path.
func (b *Builder) Build(ctx context.Context, s Settings, flags ...string) (string, error) {
	b.builds++
	// Windows needs the suffix, and the rest do not mind.
	path := filepath.Join(b.Dir, strconv.Itoa(b.builds)+".exe")
	args := append([]string{"build", "-o", path}, flags...)
	if s.Unfused {
		args = append(args, NoFusion)
	}
	if s.Unoptimized {
		args = append(args, "-gcflags=all=-N -l")
	}
	if _, err := b.Go(ctx, s, append(args, "--", b.Package)...); err != nil {
		return "", err
	}
	return path, s.verify(path)
}

// Go runs the go command under the settings, and returns its output.
func (b *Builder) Go(ctx context.Context, s Settings, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Env = b.WorkDir, b.Environment(s)
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", newFailure(string(failed.Stderr))
	}
	return strings.TrimSpace(string(out)), err
}

// CompilerOutput builds the package with more flags, and returns what the compiler says meanwhile.
func (b *Builder) CompilerOutput(ctx context.Context, s Settings, flags ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", slices.Concat([]string{"build", "-o", os.DevNull}, flags, []string{"--", b.Package})...)
	cmd.Dir, cmd.Env = b.WorkDir, b.Environment(s)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", newFailure(string(out))
	}
	return string(out), nil
}

// A Failure is what the go command says when it fails.
type Failure struct {
	// Packages are those that did not compile.
	Packages []string

	messages []string
}

func newFailure(stderr string) *Failure {
	f := new(Failure)
	for line := range strings.SplitSeq(strings.TrimSpace(stderr), "\n") {
		if pkg, ok := strings.CutPrefix(line, "# "); ok {
			f.Packages = append(f.Packages, pkg)
		} else {
			f.messages = append(f.messages, line)
		}
	}
	return f
}

func (f *Failure) Error() string {
	return text.Printable(strings.Join(f.messages[:min(len(f.messages), 3)], "; "))
}

// Environment returns the environment in which the go command follows the settings.
func (b *Builder) Environment(s Settings) []string {
	s = s.complete()
	// An interrupted go leaves its work behind, so that goes where Close will find it.
	env := append(os.Environ(), "GOTMPDIR="+b.Dir, "GOOS="+s.OS, "GOARCH="+s.Arch, "GOAMD64="+s.AMD64, "GO386=sse2", "GOARM64=v8.0")
	// The go command trusts PWD, if that is where it runs.
	env = append(env, "PWD="+b.WorkDir)
	if b.goFlags != "" {
		env = append(env, "GOFLAGS="+b.goFlags)
	}
	if s.OS != runtime.GOOS || s.Arch != runtime.GOARCH {
		env = append(env, "CGO_ENABLED=0")
	}
	return env
}

func (s Settings) complete() Settings {
	s.OS = cmp.Or(s.OS, runtime.GOOS)
	s.Arch = cmp.Or(s.Arch, runtime.GOARCH)
	s.AMD64 = cmp.Or(s.AMD64, "v1")
	return s
}

// Fuses reports whether the compiler may fuse a product and a sum under the settings.
func (s Settings) Fuses() bool {
	s = s.complete()
	return !s.Unfused && platform.Build{{Name: platform.Arch, Value: s.Arch}, {Name: platform.Level, Value: s.AMD64}}.Fuses()
}

// verify holds a program's build info against the settings.
func (s Settings) verify(path string) error {
	s = s.complete()
	if s.Arch == "wasm" {
		// Package buildinfo cannot read WebAssembly, but its magic is proof enough.
		program, err := os.ReadFile(path)
		if err == nil && !bytes.HasPrefix(program, []byte("\x00asm")) {
			return errors.New("the program is not WebAssembly")
		}
		return err
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return err
	}
	want := []platform.Fact{
		{Name: platform.OS, Value: s.OS},
		{Name: platform.Arch, Value: s.Arch},
		{Name: platform.Optimized, Value: strconv.FormatBool(!s.Unoptimized)},
	}
	if s.Arch == "amd64" {
		want = append(want, platform.Fact{Name: platform.Level, Value: s.AMD64})
	}
	built := platform.FromInfo(info)
	for _, fact := range want {
		if got := built.Get(fact.Name); got != fact.Value {
			return fmt.Errorf("the program has %s=%s where %s was asked for; look for a wrapper around the go command", fact.Name, text.Word(got), fact.Value)
		}
	}
	return nil
}
