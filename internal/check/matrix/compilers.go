package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/text"
)

// CompilerTargets lists the names that [Compilers.Check] takes.
var CompilerTargets = []string{"noopt", "clang", "fma", "x87", "arm64", "memory", "addresses", "libcxx", "sanitize"}

// A Target is a user's own: the native build with more flags.
type Target struct{ Name, Flags string }

var targetName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)

// ParseTarget reads NAME=FLAGS.
func ParseTarget(s string) (Target, bool) {
	name, flags, _ := strings.Cut(s, "=")
	isNew := name != "native" && !slices.Contains(CompilerTargets, name)
	return Target{name, flags}, isNew && targetName.MatchString(name) && strings.TrimSpace(flags) != ""
}

func (own Target) toolchain() toolchain {
	t := nativeToolchain()
	// The last flag changes nothing, but the debug information has it, and so shows that a file was compiled again.
	t.flags, t.linkFlags = t.flags+" "+own.Flags+" -fmessage-length=0", own.Flags
	return t
}

// A toolchain says how to build and run one target of a C or C++ program.
type toolchain struct {
	cc, cxx, flags, linkFlags string
	launcher                  []string

	// defaults are flags that the game's own override, wherever in the command those stand.
	defaults string

	// needs names the packages that the build may have lacked, if it fails.
	needs string

	// proof is what the program must say of itself, if the flags have taken effect.
	proof platform.Fact
}

// nativeToolchain builds side A.
func nativeToolchain() toolchain {
	return toolchain{cc: cmp.Or(os.Getenv("CC"), "cc"), cxx: cmp.Or(os.Getenv("CXX"), "c++"), flags: "-O2 -g"}
}

// toolchainFor returns a target's toolchain, given what the native build is.
func toolchainFor(target string, native platform.Build) (toolchain, error) {
	t := nativeToolchain()
	amd64 := runtime.GOARCH == "amd64"
	switch target {
	case "noopt":
		if native.Get(platform.Optimized) == "false" {
			return t, errors.New("the native build is not optimised either; let the command's CFLAGS and CXXFLAGS choose the level")
		}
		t.flags, t.proof = "-O0 -g", platform.Fact{Name: platform.Optimized, Value: "false"}
	case "clang":
		if strings.HasPrefix(native.Get(platform.Compiler), "clang") {
			return t, skip("the native compiler is clang already")
		}
		t.cc, t.cxx, t.proof = "clang", "clang++", platform.Fact{Name: platform.Compiler, Value: "clang"}
		return t, needProgram(t.cc, "clang")
	case "fma":
		if !amd64 || !cpuid.CPU.Has(cpuid.FMA3) {
			return t, skip("needs an amd64 CPU with FMA")
		}
		t.flags, t.proof = t.flags+" -mfma", platform.Fact{Name: platform.CanFuse, Value: "true"}
		// A game that has turned fusing off is mended, and must pass.
		t.defaults = "-ffp-contract=fast"
	case "x87":
		if !amd64 {
			return t, skip("needs an amd64 CPU")
		}
		t.flags, t.proof = t.flags+" -mfpmath=387", platform.Fact{Name: platform.X87, Value: "true"}
	case "arm64":
		if runtime.GOARCH == "arm64" {
			return t, skip("the native build is arm64 already")
		}
		p, err := emulated("arm64", "qemu-aarch64")
		t.cc, t.cxx, t.linkFlags = "aarch64-linux-gnu-gcc", "aarch64-linux-gnu-g++", "-static"
		t.launcher, t.proof = p.launcher, platform.Fact{Name: platform.Arch, Value: "arm64"}
		return t, cmp.Or(err, needProgram(t.cc, "gcc-aarch64-linux-gnu"))
	case "memory":
		t.flags += " -ftrivial-auto-var-init=pattern"
		// The first two are for glibc, which leaves small blocks as they are unless its cache is off. The last is for macOS.
		t.launcher = []string{"env", "MALLOC_PERTURB_=165", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0", "MallocScribble=1"}
	case "libcxx":
		switch library := native.Get(platform.CxxLibrary); {
		case library == "libc++":
			return t, skip("the native build has libc++ already")
		case library == "" && native != nil:
			return t, skip("the scenario is not C++")
		}
		t.cc, t.cxx, t.proof = "clang", "clang++ -stdlib=libc++", platform.Fact{Name: platform.CxxLibrary, Value: "libc++"}
		t.needs = "clang and libc++-dev"
		return t, needProgram(t.cc, t.needs)
	case "sanitize":
		t.flags, t.linkFlags, t.proof = "-O1 -g"+sanitizerFlags, sanitizerFlags, platform.Fact{Name: platform.Sanitized, Value: "true"}
	}
	return t, nil
}

func needProgram(name, pkg string) error {
	if _, err := exec.LookPath(name); err != nil {
		return skip("%s is not in PATH; install %s", name, pkg)
	}
	return nil
}

// wrap gives the compilers their defaults, by way of a script for each in a directory.
func (t *toolchain) wrap(dir string) error {
	if t.defaults == "" {
		return nil
	}
	for name, compiler := range map[string]*string{"cc": &t.cc, "c++": &t.cxx} {
		script := filepath.Join(dir, name)
		if err := os.WriteFile(script, fmt.Appendf(nil, "#!/bin/sh\nexec %s %s \"$@\"\n", *compiler, t.defaults), 0o700); err != nil {
			return fault.IO.Wrap(err)
		}
		*compiler = script
	}
	return nil
}

// variables returns those for the build command. The user's own flags come first, so that the target's win.
func (t toolchain) variables(target, program string) []string {
	after := func(name, flags string) string { return name + "=" + strings.TrimSpace(os.Getenv(name)+" "+flags) }
	// Clang notes its flags in the program only if it is asked to.
	flags := t.flags + " -grecord-gcc-switches -DLAIGE_MATRIX_TARGET=" + target
	linkFlags := t.linkFlags
	if runtime.GOOS == "linux" {
		linkFlags += " -Wl,-Map=" + linkMapOf(program)
	}
	return []string{"CC=" + t.cc, "CXX=" + t.cxx, after("CFLAGS", flags), after("CXXFLAGS", flags), after("LDFLAGS", linkFlags), "LAIGE_OUT=" + program}
}

// checkEffect reports a program that has not been built as its target asks.
func (t toolchain) checkEffect(target string, build platform.Build) error {
	switch built := build.Get(platform.MatrixTarget); {
	case built == "":
		return errors.New("the program was built without the flags; let the command pass $CFLAGS to a C compiler, and $CXXFLAGS to one for C++. " +
			"In a Makefile, CFLAGS = -O2 drops them; write CFLAGS := -O2 $(CFLAGS)")
	case built != target:
		return fmt.Errorf("the program was built for the target %s; let the command build everything again, or in the folder of $LAIGE_OUT", text.Word(built))
	case target == "x87" && build.Get(platform.X87) == "":
		return skip("the command's own flags rule out the x87")
	case !strings.HasPrefix(build.Get(t.proof.Name), t.proof.Value):
		return fmt.Errorf("the program has %s=%s, so the command overrides the target; let it use $CC and $CXX, and put $CFLAGS and $CXXFLAGS after its own flags",
			t.proof.Name, text.Word(cmp.Or(build.Get(t.proof.Name), "false")))
	case target == "memory" && build.Get(platform.HeapFilled) != "true":
		return skip("this program's malloc cannot be told to fill fresh memory")
	}
	return nil
}
