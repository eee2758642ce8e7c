// Package platform describes a program's build and the machine that runs it, as
// far as those can make two runs of a game differ. It tells nothing about the
// person: no user, host, path or address.
package platform

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

// A Fact is a name and its value.
type Fact struct{ Name, Value string }

// A Build lists what is known of a program. It is empty for one that has neither
// been built by Go nor uses laige.h.
type Build []Fact

// The names of a build's facts. Files store them.
const (
	Module    = "module"
	Version   = "version"
	Revision  = "revision"
	Laige     = "laige"
	Go        = "go"
	OS        = "os"
	Arch      = "arch"
	Level     = "level"
	Optimized = "optimized"
	CPU       = "cpu"
	FMA       = "cpu_fma"
)

// Only laige.h gives these facts. The last three are for a build of the compiler matrix.
const (
	Compiler     = "compiler"
	CanFuse      = "can_fuse"
	X87          = "x87"
	FastMath     = "fast_math"
	CxxLibrary   = "cxx_library"
	Sanitized    = "sanitized"
	MatrixTarget = "matrix_target"
	HeapFilled   = "heap_filled"
	HeapFalls    = "heap_falls"
)

// FloatMode is a fact of laige.h too. It has "mode@tick" for each of the first changes of the floating-point mode, with commas between them.
const FloatMode = "float_mode"

// Edited follows the revision of a build whose tree had changes that were not committed.
const Edited = "+modified"

// IsGo reports whether the program is known to be written in Go.
func (b Build) IsGo() bool { return b.Get(Go) != "" }

// Get returns a fact's value, or "" if it is not known.
func (b Build) Get(name string) string {
	if i := slices.IndexFunc(b, func(f Fact) bool { return f.Name == name }); i >= 0 {
		return b[i].Value
	}
	return ""
}

func (b Build) with(name, value string) Build {
	if value == "" || b.Get(name) != "" {
		return b
	}
	return append(b, Fact{name, value})
}

// Here describes this process.
func Here() Build {
	var b Build
	if info, ok := debug.ReadBuildInfo(); ok {
		b = FromInfo(info)
	}
	b = b.with(Go, runtime.Version()).with(OS, runtime.GOOS).with(Arch, runtime.GOARCH)
	b = b.with(CPU, strings.TrimSpace(cpuid.CPU.BrandName))
	if runtime.GOARCH == "amd64" {
		// Package math asks the CPU at run time, and so does this, GODEBUG included.
		b = b.with(FMA, strconv.FormatBool(cpu.X86.HasFMA))
	}
	return b
}

// FromInfo describes a Go program by what the linker wrote into it.
func FromInfo(info *debug.BuildInfo) Build {
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	revision := settings["vcs.revision"]
	if settings["vcs.modified"] == "true" {
		revision += Edited
	}
	b := Build{}.with(Module, info.Main.Path).with(Version, info.Main.Version).with(Revision, revision)
	for _, dep := range info.Deps {
		if dep.Path == "github.com/laige-go/laige" {
			b = b.with(Laige, dep.Version)
		}
	}
	b = b.with(Go, info.GoVersion).with(OS, settings["GOOS"]).with(Arch, settings["GOARCH"])
	b = b.with(Level, cmp.Or(settings["GOAMD64"], settings["GOARM64"], settings["GO386"], settings["GOARM"]))
	unoptimized := slices.Contains(strings.Fields(strings.ReplaceAll(settings["-gcflags"], "=", " ")), "-N")
	return b.with(Optimized, strconv.FormatBool(!unoptimized))
}

// Fuses reports whether the compiler may turn x*y+z into one instruction, which
// rounds once where other targets round twice.
func (b Build) Fuses() bool {
	switch b.Get(Arch) {
	case "arm64", "loong64", "ppc64", "ppc64le", "riscv64", "s390x":
		return true
	case "amd64":
		return b.Get(Level) >= "v3"
	}
	return false
}

// NarrowInt reports whether int has 32 bits.
func (b Build) NarrowInt() bool {
	return slices.Contains([]string{"386", "arm", "mips", "mipsle"}, b.Get(Arch))
}

// Target names the instruction set, such as "amd64 v3".
func (b Build) Target() string {
	if b.Get(Arch) == "amd64" {
		return strings.TrimSpace("amd64 " + b.Get(Level))
	}
	return b.Get(Arch)
}

// A Difference is a fact that two lists give different values. An empty value
// means that the list lacks it.
type Difference struct{ Name, A, B string }

// Compare lists the facts in which two lists differ.
func Compare(a, b []Fact) []Difference {
	var differences []Difference
	for _, fact := range slices.Concat(a, b) {
		d := Difference{fact.Name, Build(a).Get(fact.Name), Build(b).Get(fact.Name)}
		if d.A != d.B && !slices.Contains(differences, d) {
			differences = append(differences, d)
		}
	}
	return differences
}
