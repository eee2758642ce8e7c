//go:build !js

package vet_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/laige-go/laige/vet"
)

func TestAnalyzer(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the go command")
	}
	analysistest.Run(t, analysistest.TestData(), vet.Analyzer, "./game", "example.com/lib")
}

// findings analyzes the example of planted faults, with its choice between each
// fault and its twin made constant. It returns the text of the reported lines.
func findings(t *testing.T, fixed string) (lines []string) {
	if testing.Short() {
		t.Skip("runs the go command")
	}
	paths, _ := filepath.Glob("../examples/desync/*.go")
	overlay := map[string][]byte{}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		path, _ = filepath.Abs(path)
		overlay[path] = regexp.MustCompile(`(?m)^(func .*)fixed (bool\) error \{)`).ReplaceAll(source, []byte("${1}_ $2 const fixed = "+fixed))
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule, Overlay: overlay}, "../examples/desync")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("the example does not load", err)
	}
	result, err := checker.Analyze([]*analysis.Analyzer{vet.Analyzer}, loaded, nil)
	if err != nil || result.Roots[0].Err != nil {
		t.Fatal(err, result.Roots[0].Err)
	}
	for _, d := range result.Roots[0].Diagnostics {
		position := loaded[0].Fset.Position(d.Pos)
		lines = append(lines, strings.TrimSpace(strings.Split(string(overlay[position.Filename]), "\n")[position.Line-1]))
	}
	return lines
}

// The other faults depend on what a value is for, which no analyzer can know.
func TestItFindsThePlantedFaults(t *testing.T) {
	lines := findings(t, "false")
	for _, want := range []string{"maps.Keys(pending)", "maps.Keys(dead)", "*counter++", "Before(deadline)", "velocity * dt", "math.Exp", "int(scout.X)", "date.Local()"} {
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, want) }) {
			t.Errorf("no finding at %s, among:\n%s", want, strings.Join(lines, "\n"))
		}
	}
}

func TestItIsSilentOnTheRepairedTwins(t *testing.T) {
	if lines := findings(t, "true"); len(lines) > 0 {
		t.Errorf("got:\n%s", strings.Join(lines, "\n"))
	}
}
