package matrix

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sys/cpu"
)

// Targets lists the names that [Matrix.Check] takes.
var Targets = []string{"native", "noopt", "amd64v3", "nofma", "386", "arm64", "wasm"}

// A plan says how a target differs from the native build.
type plan struct {
	buildEnv, buildFlags []string
	launcher, runEnv     []string
}

func planFor(ctx context.Context, target string) (plan, error) {
	amd64 := runtime.GOARCH == "amd64"
	switch target {
	case "noopt":
		return plan{buildFlags: []string{"-gcflags=all=-N -l"}}, nil
	case "amd64v3":
		if !amd64 || !cpu.X86.HasAVX2 || !cpu.X86.HasFMA || !cpu.X86.HasBMI2 {
			return plan{}, skip("needs an amd64 CPU with AVX2 and FMA")
		}
		return plan{buildEnv: []string{"GOAMD64=v3"}}, nil
	case "nofma":
		if !amd64 || !cpu.X86.HasFMA {
			return plan{}, skip("needs an amd64 CPU with FMA to turn off")
		}
		setting := "cpu.fma=off"
		if others := os.Getenv("GODEBUG"); others != "" {
			setting = others + "," + setting
		}
		return plan{runEnv: append(os.Environ(), "GODEBUG="+setting)}, nil
	case "386":
		if amd64 && runtime.GOOS != "darwin" {
			return plan{buildEnv: []string{"GOARCH=386"}}, nil
		}
		return emulated("386", "qemu-i386")
	case "arm64":
		if runtime.GOARCH == "arm64" {
			return plan{}, skip("the native build is arm64 already")
		}
		return emulated("arm64", "qemu-aarch64")
	case "wasm":
		return wasm(ctx)
	}
	return plan{}, nil
}

func emulated(arch, qemu string) (plan, error) {
	if runtime.GOOS != "linux" {
		return plan{}, skip("needs Linux and %s", qemu)
	}
	for _, name := range []string{qemu, qemu + "-static"} {
		if _, err := exec.LookPath(name); err == nil {
			return plan{buildEnv: []string{"GOARCH=" + arch}, launcher: []string{name}}, nil
		}
	}
	return plan{}, skip("%s is not in PATH; install qemu-user", qemu)
}

func wasm(ctx context.Context) (plan, error) {
	node, err := exec.LookPath("node")
	if err != nil {
		return plan{}, skip("node is not in PATH; install Node.js")
	}
	root, err := goCommand(ctx, nil, "env", "GOROOT")
	loader := filepath.Join(root, "lib", "wasm", "wasm_exec_node.js")
	if _, missing := os.Stat(loader); err != nil || missing != nil {
		return plan{}, skip("this Go installation lacks lib/wasm/wasm_exec_node.js")
	}
	return plan{
		buildEnv: []string{"GOOS=js", "GOARCH=wasm"},
		launcher: []string{node, "--stack-size=8192", loader},
		runEnv:   smallEnvironment(),
	}, nil
}

// smallEnvironment drops the longest variables until the rest fit in the 8 KiB
// that a wasm program has for them and its arguments.
func smallEnvironment() []string {
	env, size := os.Environ(), 0
	slices.SortStableFunc(env, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	for i, v := range env {
		if size += len(v) + 16; size > 6<<10 {
			return env[:i]
		}
	}
	return env
}
