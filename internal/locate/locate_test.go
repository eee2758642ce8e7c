//go:build linux

package locate_test

import (
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/cpuid/v2"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/dev/scripttest"
	"github.com/laige-go/laige/internal/gobuild"
	"github.com/laige-go/laige/internal/locate"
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

// locate returns the text of the lines found for a game, and the notes. Side B
// has other settings, and more variables.
func (p program) locate(t *testing.T, game string, settings gobuild.Settings, variables ...string) (lines []string, notes string) {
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

// linesOf returns the text of a job's lines, and its notes.
func linesOf(t *testing.T, game string, job locate.Job) (lines []string, notes string) {
	t.Helper()
	job.Status = func(string) {}
	found := locate.Run(t.Context(), job)
	for _, l := range found.Lines {
		lines = append(lines, l.Text)
	}
	if len(lines) == 0 || len(lines) > 5 {
		t.Fatalf("%s: got %+v", game, found)
	}
	return lines, strings.Join(found.Notes, "\n")
}

// some returns all the faults in a sweep, and otherwise the first two by name.
func some[V any](faults map[string]V) map[string]V {
	if !scripttest.IsSweep() {
		for _, name := range slices.Sorted(maps.Keys(faults))[2:] {
			delete(faults, name)
		}
	}
	return faults
}

// canFuse reports whether to try the faults that need another target.
func canFuse(t *testing.T) bool {
	if !scripttest.IsSweep() {
		t.Log("for the faults that need another target, run make sweep")
		return false
	}
	return runtime.GOARCH == "amd64" && cpuid.CPU.X64Level() >= 3
}

func TestTheGuiltyLineComesFirstInSpiteOfNoise(t *testing.T) {
	t.Parallel()
	p := newProgram(t, "testdata/faults")
	for game, write := range some(map[string]string{
		"pointers": "HP--", "target": "g.Target =", "sorted-first": "HP -= roll", "unsorted": "g.Order =", "data-file": "u.HP -=",
		"returned": "g.Gold +=", "struct": "u.At =", "switch": "g.Gold++", "dispatch": "g.Gold +=", "text": "g.Name =",
		"heap": "*q = append", "goroutines": "g.Gold =", "setup": "HP = start", "long": "g.Gold +=", "inlined": "u.At =",
	}) {
		var settings gobuild.Settings
		if game == "inlined" {
			if !canFuse(t) {
				continue
			}
			settings.AMD64 = "v3"
		}
		lines, notes := p.locate(t, game, settings)
		if !strings.HasSuffix(lines[0], "guilty "+game) || !strings.Contains(lines[len(lines)-1], write) {
			t.Errorf("%s gives:\n%s", game, strings.Join(lines, "\n"))
		}
		if strings.Contains(notes, "was cut") != (game == "long") || strings.Contains(notes, "inlined calls") != (game == "inlined") {
			t.Errorf("%s gives the notes: %s", game, notes)
		}
	}
}

func TestEveryFaultOfTheExample(t *testing.T) {
	t.Parallel()
	p := newProgram(t, "../../examples/desync")
	type fault struct {
		settings gobuild.Settings
		variable string
		// The line of these two did the same on both sides, so it cannot come first.
		notFirst bool
	}
	faults := map[string]fault{
		"map-order": {}, "map-order-destroy": {}, "wall-clock": {}, "unstable-sort": {notFirst: true}, "view-rng": {notFirst: true},
		"time-zone": {variable: "TZ=Asia/Tokyo"},
	}
	if canFuse(t) {
		faults["fma"] = fault{settings: gobuild.Settings{AMD64: "v3"}}
		faults["libm"] = fault{variable: "GODEBUG=cpu.fma=off"}
		faults["int-width"] = fault{settings: gobuild.Settings{Arch: "386"}}
	}
	for game, f := range some(faults) {
		lines, _ := p.locate(t, game, f.settings, f.variable)
		rank := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "// BUG") })
		if rank < 0 || (rank > 0 && !f.notFirst) {
			t.Errorf("%s gives:\n%s", game, strings.Join(lines, "\n"))
		}
	}
}
