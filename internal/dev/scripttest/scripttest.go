// Package scripttest runs testscript files against the tools.
package scripttest

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/cpu"

	"github.com/laige-go/laige/internal/check/parsefuzz"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/detcheckcmd"
	"github.com/laige-go/laige/internal/cli/fuzzcmd/parsers"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/cli/replaycmd"
	"github.com/laige-go/laige/internal/cli/runcmd"
	"github.com/laige-go/laige/internal/cli/whycmd"
	"github.com/laige-go/laige/internal/games"
)

// Main runs the tests with the tools, and more programs, in their PATH.
func Main(m *testing.M, more map[string]func()) {
	programs := maps.Clone(more)
	programs["laige-run"] = func() { cli.Main(runcmd.Command, games.All()) }
	programs["laige-replay"] = func() { cli.Main(replaycmd.Command, games.All()) }
	programs["laige-detcheck"] = func() { cli.Main(detcheckcmd.Command, nil) }
	programs["laige-why"] = func() { cli.Main(whycmd.Command, nil) }
	programs["laige-fuzz"] = func() { cli.Main(parsers.Command(parsefuzz.Targets()...), games.All()) }
	programs["withenv"] = withEnv
	testscript.Main(m, programs)
}

// withEnv is "withenv NAME=VALUE... PROGRAM ARG...", by which a script gives one
// side a setting. It stands in for Unix's env, which Windows lacks.
func withEnv() {
	args := os.Args[1:]
	first := slices.IndexFunc(args, func(arg string) bool { return !strings.Contains(arg, "=") })
	cmd := exec.Command(args[first], args[first+1:]...)
	cmd.Env = append(os.Environ(), args[:first]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = play.Commands(), os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		log.Fatal(err)
	}
	os.Exit(cmd.ProcessState.ExitCode())
}

// Run runs the scripts in dir, with the commands below. $PACKAGE is the test's
// own directory, and the go tool works as it does outside. The scripts also
// get the variables in more.
func Run(t *testing.T, dir string, more ...string) {
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	env := append(goEnvironment(), "PACKAGE="+here, "GOGC="+os.Getenv("GOGC"), "GORACE=atexit_sleep_ms=0 halt_on_error=1")
	env = slices.Concat(env, rustEnvironment(), more)
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(e *testscript.Env) error {
			e.Vars = append(e.Vars, env...)
			return nil
		},
		Condition: func(name string) (bool, error) {
			switch name {
			case "fma":
				return cpu.X86.HasFMA && cpu.X86.HasAVX2, nil
			case "libcxx":
				return hasLibCxx(), nil
			case "sweep":
				return IsSweep(), nil
			}
			return false, errors.New("unknown condition")
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "await": await, "patch": patch, "cut": cut, "resave": resave, "module": module,
		},
	})
}

// IsSweep reports whether tests may take minutes, to build for other targets, try every
// planted fault, or wait for a timeout. In a script it is the condition [sweep].
func IsSweep() bool { return os.Getenv("LAIGE_SWEEP") != "" }

// hasLibCxx reports whether clang has its own standard library. CI must have it.
func hasLibCxx() bool {
	return os.Getenv("CI") != "" || exec.Command("clang++", "-stdlib=libc++", "-fsyntax-only", "-include", "vector", "-x", "c++", os.DevNull).Run() == nil
}

func goEnvironment() (env []string) {
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOPROXY", "GOFLAGS", "GOTOOLCHAIN"} {
		if value, err := exec.Command("go", "env", name).Output(); err == nil {
			env = append(env, name+"="+strings.TrimSpace(string(value)))
		}
	}
	return env
}

// rustEnvironment lets rustup find its toolchains, although a script has no home.
func rustEnvironment() []string {
	home, _ := os.UserHomeDir() // Without one, there is no rustup either.
	return []string{"RUSTUP_HOME=" + cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup"))}
}

// exits CODE COMMAND... asserts an exact exit code. "! exec" would also accept
// a missing program, or a Go panic, which exits with 2 like our own errors.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
	if stderr := ts.ReadFile("stderr"); strings.HasPrefix(stderr, "panic: ") || strings.Contains(stderr, "\npanic: ") {
		ts.Fatalf("the program panicked")
	}
}

// module DIR SOURCES makes a user's module, which has the files of a folder and uses this checkout.
func module(ts *testscript.TestScript, _ bool, args []string) {
	root := ts.Getenv("PACKAGE")
	for _, err := os.Stat(filepath.Join(root, "go.mod")); err != nil; _, err = os.Stat(filepath.Join(root, "go.mod")) {
		root = filepath.Dir(root)
	}
	dir := ts.MkAbs(args[0])
	ts.Check(os.CopyFS(dir, os.DirFS(args[1])))
	const ours = "github.com/laige-go/laige"
	goMod := strings.Replace(ts.ReadFile(filepath.Join(root, "go.mod")), ours, "example.com/game", 1)
	goMod += fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", ours, root)
	ts.Check(os.WriteFile(filepath.Join(dir, "go.mod"), []byte(goMod), 0o666))
	ts.Check(os.WriteFile(filepath.Join(dir, "go.sum"), []byte(ts.ReadFile(filepath.Join(root, "go.sum"))), 0o666))
}

// await FILE SIZE waits until a file has at least SIZE bytes.
func await(ts *testscript.TestScript, _ bool, args []string) {
	size, err := strconv.ParseInt(args[1], 10, 64)
	ts.Check(err)
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(5 * time.Millisecond) {
		if info, err := os.Stat(ts.MkAbs(args[0])); err == nil && info.Size() >= size {
			return
		}
	}
	ts.Fatalf("%s never had %d bytes", args[0], size)
}

// rewrite implements a command whose first arguments are FROM and TO.
func rewrite(ts *testscript.TestScript, args []string, change func([]byte) []byte) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), change([]byte(ts.ReadFile(args[0]))), 0o666))
}

// patch FROM TO OFFSET HEX overwrites bytes. A negative offset counts from the end.
func patch(ts *testscript.TestScript, _ bool, args []string) {
	offset, err := strconv.Atoi(args[2])
	ts.Check(err)
	with, err := hex.DecodeString(args[3])
	ts.Check(err)
	rewrite(ts, args, func(b []byte) []byte {
		if offset < 0 {
			offset += len(b)
		}
		return slices.Concat(b[:offset], with, b[min(offset+len(with), len(b)):])
	})
}

// cut FROM TO SIZE keeps the start of a file.
func cut(ts *testscript.TestScript, _ bool, args []string) {
	size, err := strconv.Atoi(args[2])
	ts.Check(err)
	rewrite(ts, args, func(b []byte) []byte { return b[:size] })
}

// resave FROM TO FORM... saves text again as an editor or a shell would.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	rewrite(ts, args, func(b []byte) []byte {
		for _, form := range args[2:] {
			switch form {
			case "bom":
				b = append([]byte("\ufeff"), b...)
			case "crlf":
				b = bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n"))
			case "blank":
				b = append(b, "\n\n"...)
			case "upper":
				b = bytes.ToUpper(b)
			case "utf16":
				units := utf16.Encode([]rune("\ufeff" + string(b)))
				b = nil
				for _, unit := range units {
					b = append(b, byte(unit), byte(unit>>8))
				}
			default:
				ts.Fatalf("unknown form %s", form)
			}
		}
		return b
	})
}
