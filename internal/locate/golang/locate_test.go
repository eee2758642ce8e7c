//go:build linux

package golang_test

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/cpuid/v2"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/dev/scripttest"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/find"
)

// A program is a package of games with planted faults.
type program struct {
	builder *gobuild.Builder
	path    string
}

func newProgram(t *testing.T, dir string) program {
	if testing.Short() {
		t.Skip("builds programs")
	}
	builder, path, err := gobuild.Native(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(builder.Close)
	return program{builder, path}
}

// locate returns the text of the lines found for a game, and what they rest on. Side B
// has other settings, and more variables.
func (p program) locate(t *testing.T, game string, settings gobuild.Settings, variables ...string) (lines []string, kind proof.Kind) {
	t.Helper()
	sides := [2]locate.Side{
		{Builder: p.builder, Scenario: detcheck.Scenario{Path: p.path, Args: []string{game}, Env: append(os.Environ(), "PEER=1", "TZ=UTC")}},
		{Builder: p.builder, Scenario: detcheck.Scenario{Path: p.path, Args: []string{game}, Env: slices.Concat(os.Environ(), []string{"PEER=2", "TZ=UTC"}, variables)}, Build: settings},
	}
	var err error
	if settings != (gobuild.Settings{}) {
		sides[1].Scenario.Path, err = p.builder.Build(t.Context(), settings)
	}
	opts := detcheck.Options{Explain: true, Repeat: 50}
	result, errRun := detcheck.Run(t.Context(), sides[0].Scenario, sides[1].Scenario, opts)
	if err != nil || errRun != nil || !result.Diverged {
		t.Fatalf("%s: got %+v, %v and %v", game, result, err, errRun)
	}
	return linesOf(t, game, locate.Job{Sides: sides, Report: result.Explanation, Pair: &locate.PairEvidence{Options: opts, Result: result}})
}

// linesOf returns the text of a job's lines, and what they rest on.
func linesOf(t *testing.T, game string, job locate.Job) (lines []string, kind proof.Kind) {
	t.Helper()
	job.Status = func(string) {}
	found := find.Lines(t.Context(), job)
	for _, l := range found.Lines {
		lines = append(lines, l.Text)
	}
	if len(lines) == 0 || len(lines) > 5 {
		t.Fatalf("%s: got %+v", game, found)
	}
	return lines, found.Proof
}

// canFuse reports whether to try the faults that need another target.
func canFuse(t *testing.T) bool {
	if !scripttest.IsSweep() {
		t.Log("for the faults that need another target, run make sweep")
		return false
	}
	return runtime.GOARCH == "amd64" && cpuid.CPU.X64Level() >= 3
}

func TestTheGuiltyLineIsProvedInSpiteOfNoise(t *testing.T) {
	t.Parallel()
	p := newProgram(t, "testdata/faults")
	for game, write := range map[string]string{
		"pointers": "HP--", "target": "g.Target =", "sorted-first": "HP -= roll", "unsorted": "g.Order =", "data-file": "u.HP -=",
		"returned": "g.Gold +=", "struct": "u.At =", "switch": "g.Gold++", "dispatch": "g.Gold +=", "text": "g.Name =",
		"shuffle": "g.Units[i], g", "two-causes": "10 * rules.Damage", "heap": "*q = append", "goroutines": "g.Gold =", "setup": "HP = start", "long": "g.Gold +=", "inlined": "u.At =",
	} {
		var settings gobuild.Settings
		if game == "inlined" {
			if !canFuse(t) {
				continue
			}
			settings.AMD64 = "v3"
		}
		lines, kind := p.locate(t, game, settings)
		wantGuilty(t, game, 2, lines)
		if kind != proof.Experiment || !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, write) }) {
			t.Errorf("%s gives the proof %s, for:\n%s", game, kind, strings.Join(lines, "\n"))
		}
	}
}

func TestAnExperimentThatCrashesOrHangsDoesNoHarm(t *testing.T) {
	t.Parallel()
	lines, kind := newProgram(t, "testdata/faults").locate(t, "fragile", gobuild.Settings{})
	if wantGuilty(t, "fragile", 5, lines); kind != proof.Experiment {
		t.Errorf("got the proof %s", kind)
	}
	if os.Remove("forged") == nil {
		t.Error("an experiment wrote to the user's folder")
	}
}

func TestEveryFaultOfTheExample(t *testing.T) {
	t.Parallel()
	p := newProgram(t, "../../../examples/desync")
	type fault struct {
		settings gobuild.Settings
		variable string
	}
	faults := map[string]fault{
		"map-order": {}, "map-order-destroy": {}, "wall-clock": {}, "unstable-sort": {}, "view-rng": {},
		"time-zone": {variable: "TZ=Asia/Tokyo"},
	}
	if canFuse(t) {
		faults["fma"] = fault{settings: gobuild.Settings{AMD64: "v3"}}
		faults["libm"] = fault{variable: "GODEBUG=cpu.fma=off"}
		faults["int-width"] = fault{settings: gobuild.Settings{Arch: "386"}}
	}
	for game, f := range faults {
		lines, kind := p.locate(t, game, f.settings, f.variable)
		rank := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "// BUG") })
		if rank < 0 || kind != proof.Experiment {
			t.Errorf("%s gives:\n%s", game, strings.Join(lines, "\n"))
		}
	}
}
