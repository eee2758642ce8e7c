//go:build linux && amd64

package hooks_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/check/matrix"
	"github.com/laige-go/laige/internal/check/synctest"
	"github.com/laige-go/laige/internal/dev/scripttest"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/find"
	"github.com/laige-go/laige/internal/protocol"
)

// build returns the marsh as a compiler makes it, with more flags.
func build(t *testing.T, compiler, flags string) locate.Side {
	if _, err := exec.LookPath(compiler); err != nil || testing.Short() {
		t.Skip("builds programs with " + compiler)
	}
	t.Setenv("CC", compiler)
	t.Setenv("CXX", map[string]string{"gcc": "g++", "clang": "clang++"}[compiler])
	command := `$CXX -std=c++17 $CXXFLAGS ` + flags + ` -w -I ../../../include testdata/marsh.cpp $LDFLAGS -pthread -o "$LAIGE_OUT"`
	compilers, err := matrix.NewCompilers(t.Context(), command, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(compilers.Close)
	return *compilers.Native()
}

func with(side locate.Side, variables ...string) locate.Side {
	side.Scenario.Env = append(os.Environ(), variables...)
	return side
}

// check holds the chain of a job against a fault's line, a proof, and some words.
func check(t *testing.T, fault string, job locate.Job, kind proof.Kind, words string) {
	t.Helper()
	job.Status = func(string) {}
	found := find.Lines(t.Context(), job)
	has := func(comment string) bool {
		return slices.ContainsFunc(found.Lines, func(l proof.Line) bool { return strings.Contains(l.Text, comment) })
	}
	said := found.Cause
	for i, l := range found.Lines {
		said, found.Lines[i].Code = said+l.Meaning, nil
	}
	if !has("guilty "+fault) || has("innocent") || found.Proof != kind || !strings.Contains(said, words) {
		t.Errorf("%s gives %+v", fault, found)
	}
}

func compare(t *testing.T, sides [2]locate.Side) locate.Job {
	t.Helper()
	opts := detcheck.Options{Explain: true}
	result, err := detcheck.Run(t.Context(), sides[0].Scenario, sides[1].Scenario, opts)
	if err != nil {
		t.Fatal(err)
	}
	return locate.Job{Sides: sides, Report: result.Explanation, Pair: &locate.PairEvidence{Options: opts, Result: result}}
}

func TestTheRuntimeCompilesWithoutWarnings(t *testing.T) {
	for _, compiler := range []string{"gcc", "clang", "aarch64-linux-gnu-gcc -DIS_STATIC"} {
		words := strings.Fields(compiler + " -O2 -Wall -Wextra -Werror -c runtime/runtime.c -o " + os.DevNull)
		if _, err := exec.LookPath(words[0]); err != nil {
			continue
		}
		if out, err := exec.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", compiler, err, out)
		}
	}
}

func TestEachFaultGetsItsLine(t *testing.T) {
	builds := [][2]string{{"gcc", ""}, {"clang", ""}}
	if scripttest.IsSweep() {
		builds = append(builds, [2]string{"gcc", "-O0"}, [2]string{"clang", "-O0"})
	}
	var optimised []locate.Side
	for _, b := range builds {
		side := build(t, b[0], b[1])
		optimised = append(optimised, side)
		t.Run(b[0]+b[1], func(t *testing.T) {
			t.Run("two runs", func(t *testing.T) { testTwoRuns(t, side) })
			t.Run("box", func(t *testing.T) { testBox(t, side) })
			t.Run("sync test", func(t *testing.T) { testSyncTest(t, side) })
		})
	}
	sides := [2]locate.Side{with(optimised[0], "FAULT=arguments"), with(optimised[1], "FAULT=arguments")}
	check(t, "arguments", compare(t, sides), proof.Observed, "order in which the arguments")
}

func testTwoRuns(t *testing.T, side locate.Side) {
	if job := compare(t, [2]locate.Side{with(side, "PEER=1"), with(side, "PEER=2")}); job.Report != nil {
		t.Fatalf("the game without a fault gives %v", job.Report)
	}
	for fault, words := range map[string]string{
		"unset": "never written", "freed": "freed", "pool": "never written", "bounds": "out of bounds", "local": "never written",
		"parsed": "although their states are equal", "register": "rounding", "leftover": "never written", "rounding": "rounding", "setting": "causes", "threads": "causes", "clock": "clock", "buckets": "order", "addresses": "order",
	} {
		kind := proof.Experiment
		if fault == "local" || fault == "leftover" {
			kind = proof.Observed
		}
		check(t, fault, compare(t, [2]locate.Side{with(side, "FAULT="+fault, "PEER=1"), with(side, "FAULT="+fault, "PEER=2")}), kind, words)
	}
}

func testBox(t *testing.T, side locate.Side) {
	for fault, words := range map[string]string{"setting": "would explain", "bounds": "out of bounds"} {
		path := filepath.Join(t.TempDir(), "bob.lgbox")
		player := exec.Command(side.Scenario.Path, "--blackbox", path)
		player.Env = with(side, "FAULT="+fault, "PEER=2").Scenario.Env
		if err := player.Run(); err != nil {
			t.Fatal(err)
		}
		box, err := boxfile.Open(path, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer box.Close()
		ours := with(side, "FAULT="+fault)
		replays := protocol.Program{Scenario: protocol.Scenario(ours.Scenario)}.ForBox(box).Repeatedly(t.Context())
		result, err := boxcheck.Check(box, replays, boxcheck.Options{Limit: 16, Replays: 1, Progress: func(_, _ uint64) {}})
		if err != nil {
			t.Fatal(err)
		}
		check(t, fault, locate.Job{Sides: [2]locate.Side{ours}, Report: result.Report, Box: &locate.BoxEvidence{File: box, Result: result}}, proof.Reproduced, words)
	}
}

func testSyncTest(t *testing.T, side locate.Side) {
	side = with(side, "FAULT=static")
	test := synctest.Driven{Bound: protocol.Program{}.Limit(t.Context(), 1000).Check, Options: synctest.Options{Depth: 2, FreshEvery: 10, Limit: 16}}
	var result synctest.Result
	err := protocol.Program{Scenario: protocol.Scenario(side.Scenario)}.Run(t.Context(), func(e protocol.Player) (err error) {
		result, err = test.Run(e)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	check(t, "static", locate.Job{Sides: [2]locate.Side{side}, Report: result.Report, Sync: &test}, proof.Experiment, "load")
}
