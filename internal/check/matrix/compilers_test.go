package matrix

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/base/platform"
)

func TestATargetMustHaveTakenEffect(t *testing.T) {
	noopt, err := toolchainFor("noopt", nil)
	if err != nil {
		t.Fatal(err)
	}
	built := func(target, optimized string) platform.Build {
		return platform.Build{{Name: platform.MatrixTarget, Value: target}, {Name: platform.Optimized, Value: optimized}}
	}
	for want, build := range map[string]platform.Build{
		"<nil>":                       built("noopt", "false"),
		"built without the flags":     nil,
		"built for the target native": built("native", "true"),
		"overrides the target":        built("noopt", "true"),
	} {
		if got := fmt.Sprint(noopt.checkEffect("noopt", build)); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestATargetThatEqualsTheNativeBuildIsNoPass(t *testing.T) {
	if _, err := toolchainFor("noopt", platform.Build{{Name: platform.Optimized, Value: "false"}}); err == nil {
		t.Error("an unoptimised build would be compared with itself")
	}
	_, err := toolchainFor("clang", platform.Build{{Name: platform.Compiler, Value: "clang 14"}})
	if _, isSkipped := errors.AsType[*SkipError](err); !isSkipped {
		t.Errorf("clang against clang gives %v", err)
	}
}

func TestTheTargetsFlagsComeAfterTheUsers(t *testing.T) {
	t.Setenv("CFLAGS", "-O3 -Iinclude")
	variables := toolchain{cc: "cc", flags: "-O0"}.variables("noopt", "game")
	if !slices.ContainsFunc(variables, func(v string) bool { return strings.HasPrefix(v, "CFLAGS=-O3 -Iinclude -O0 ") }) {
		t.Errorf("got %q", variables)
	}
}
