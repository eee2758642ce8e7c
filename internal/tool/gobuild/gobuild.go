// Package gobuild builds a user's Go program for a target that we choose.
//
// A setting in the environment or in "go env -w" could turn one target into
// another, and two equal builds always agree. So every setting that decides the
// arithmetic is pinned, and then read back from the program.
//
// It may import the mechanisms, but never internal/cli.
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

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/platform"
	"github.com/laige-go/laige/internal/text"
)

// Settings say how a build differs from a plain one for this machine.
type Settings struct {
	OS, Arch string

	// AMD64 is the level of GOAMD64, where the default is v1.
	AMD64 string

	Unoptimized bool
}

// A Builder builds one main package, into a temporary directory. Close it.
type Builder struct {
	pkg string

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
	b := &Builder{pkg: pkg, Dir: dir}
	if err := b.prepare(ctx); err != nil {
		b.Close()
		return nil, fault.Invalid.Errorf("cannot build %s: %w", text.Word(pkg), err)
	}
	return b, nil
}

func (b *Builder) prepare(ctx context.Context) error {
	flags, err := b.Go(ctx, Settings{}, "env", "GOFLAGS")
	if err != nil {
		return err
	}
	// A flag with spaces in it is in quotes.
	all := regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`).FindAllString(flags, -1)
	kept := slices.DeleteFunc(all, regexp.MustCompile(`^['"]?--?(gcflags|race|msan|asan)\b`).MatchString)
	// An empty GOFLAGS would let the one of "go env -w" back in, so this adds a default.
	b.goFlags = strings.Join(append([]string{"-compiler=gc"}, kept...), " ")

	name, err := b.Go(ctx, Settings{}, "list", "-f", "{{.Name}}", "--", b.pkg)
	if err == nil && name != "main" {
		return errors.New("it must be one main package")
	}
	return err
}

// Close deletes the builds.
func (b *Builder) Close() { os.RemoveAll(b.Dir) }

// Build builds the package, and returns the program's path.
func (b *Builder) Build(ctx context.Context, s Settings) (string, error) {
	b.builds++
	// Windows needs the suffix, and the rest do not mind.
	path := filepath.Join(b.Dir, strconv.Itoa(b.builds)+".exe")
	args := []string{"build", "-o", path}
	if s.Unoptimized {
		args = append(args, "-gcflags=all=-N -l")
	}
	if _, err := b.Go(ctx, s, append(args, "--", b.pkg)...); err != nil {
		return "", err
	}
	return path, s.verify(path)
}

// Go runs the go command under the settings, and returns its output.
func (b *Builder) Go(ctx context.Context, s Settings, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env = b.Environment(s)
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		lines := strings.Split(strings.TrimSpace(string(failed.Stderr)), "\n")
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "#") })
		return "", errors.New(text.Printable(strings.Join(lines[:min(len(lines), 3)], "; ")))
	}
	return strings.TrimSpace(string(out)), err
}

// Environment returns the environment in which the go command follows the settings.
func (b *Builder) Environment(s Settings) []string {
	s = s.complete()
	// An interrupted go leaves its work behind, so that goes where Close will find it.
	env := append(os.Environ(), "GOTMPDIR="+b.Dir, "GOOS="+s.OS, "GOARCH="+s.Arch, "GOAMD64="+s.AMD64, "GO386=sse2", "GOARM64=v8.0")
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
