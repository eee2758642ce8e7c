package matrix

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/klauspost/cpuid/v2"

	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/base/platform"
)

// Targets lists the names that [Matrix.Check] takes.
var Targets = []string{"native", "env", "noopt", "amd64v3", "nofma", "386", "arm64", "wasm"}

// A plan says how a target differs from the native build.
type plan struct {
	build    gobuild.Settings
	launcher []string

	// env is the whole environment, or nil for the native build's environment.
	env []string

	// shortfall says what the target cannot vary on this machine.
	shortfall string
}

func (m *Matrix) planFor(ctx context.Context, target string) (plan, error) {
	amd64 := runtime.GOARCH == "amd64"
	switch target {
	case "env":
		return otherSurroundings(m.native.Builder.Dir)
	case "noopt":
		return plan{build: gobuild.Settings{Unoptimized: true}}, nil
	case "amd64v3":
		// Package cpuid asks the CPU itself, whatever GODEBUG has told this process.
		if !amd64 || cpuid.CPU.X64Level() < 3 {
			return plan{}, skip("needs an amd64 CPU with AVX2 and FMA")
		}
		return plan{build: gobuild.Settings{AMD64: "v3"}}, nil
	case "nofma":
		if runtime.GOOS == "windows" {
			return plan{}, skip("Go on Windows ignores GODEBUG=cpu.fma=off")
		}
		if !amd64 || !cpuid.CPU.Has(cpuid.FMA3) {
			return plan{}, skip("needs an amd64 CPU with FMA to turn off")
		}
		return plan{env: append(plainEnvironment(), goDebug("cpu.fma=off"))}, nil
	case "386":
		if runtime.GOARCH == "386" {
			return plan{}, skip("the native build is 386 already")
		}
		if amd64 && runtime.GOOS != "darwin" {
			return plan{build: gobuild.Settings{Arch: "386"}}, nil
		}
		return emulated("386", "qemu-i386")
	case "arm64":
		if runtime.GOARCH == "arm64" {
			return plan{}, skip("the native build is arm64 already")
		}
		return emulated("arm64", "qemu-aarch64")
	case "wasm":
		return m.wasm(ctx)
	}
	return plan{}, nil
}

func emulated(arch, qemu string) (plan, error) {
	if runtime.GOOS != "linux" {
		return plan{}, skip("needs Linux and %s", qemu)
	}
	for _, name := range []string{qemu, qemu + "-static"} {
		if _, err := exec.LookPath(name); err == nil {
			return plan{build: gobuild.Settings{Arch: arch}, launcher: []string{name}}, nil
		}
	}
	return plan{}, skip("%s is not in PATH; install qemu-user", qemu)
}

func (m *Matrix) wasm(ctx context.Context) (plan, error) {
	node, err := exec.LookPath("node")
	if err != nil {
		return plan{}, skip("node is not in PATH; install Node.js")
	}
	root, err := m.native.Builder.Go(ctx, gobuild.Settings{}, "env", "GOROOT")
	loader := filepath.Join(root, "lib", "wasm", "wasm_exec_node.js")
	if _, missing := os.Stat(loader); err != nil || missing != nil {
		return plan{}, skip("this Go installation lacks lib/wasm/wasm_exec_node.js")
	}
	return plan{
		build:    gobuild.Settings{OS: "js", Arch: "wasm"},
		launcher: []string{node, "--stack-size=8192", loader},
		env:      smallEnvironment(),
	}, nil
}

// smallEnvironment drops the longest variables until the rest fit in the 8 KiB
// that a wasm program has for them and its arguments.
func smallEnvironment() []string {
	env := plainEnvironment()
	slices.SortStableFunc(env, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	size := 0
	for i, v := range env {
		// Each variable also takes a pointer and some padding.
		size += len(v) + 16
		if size > 6<<10 {
			return env[:i]
		}
	}
	return env
}

// TargetLike returns the target that calculates as a Go build does, or "" if the native build does or none.
func TargetLike(other platform.Build) string {
	here := platform.Here()
	switch arch := other.Get(platform.Arch); {
	case arch != runtime.GOARCH && slices.Contains(Targets, arch):
		return arch
	case arch == "amd64" && other.Fuses():
		return "amd64v3"
	case other.Get(platform.FMA) == "false" && here.Get(platform.FMA) == "true":
		return "nofma"
	}
	return ""
}
