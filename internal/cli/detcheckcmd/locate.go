package detcheckcmd

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/tool/gobuild"
	"github.com/laige-go/laige/internal/tool/locate"
)

var locateFlag = cli.Switch("locate")

// sourceJSON is one line of source, as every report shows it.
type sourceJSON struct {
	Kind locate.Kind `json:"kind"`
	File string      `json:"file"`
	Line int         `json:"line"`
	A    string      `json:"a,omitempty"`
	B    string      `json:"b,omitempty"`
	Text string      `json:"text"`

	meaning string
}

// findLines finds and prints the source lines of a divergence, if they are wanted.
func findLines(ctx context.Context, t *cli.Tool, builder *gobuild.Builder, sides [2]locate.Side, r detcheck.Result) []sourceJSON {
	if !locateFlag.Get(t) || !r.Diverged {
		return nil
	}
	found := locate.Run(ctx, locate.Job{Builder: builder, Sides: sides, Options: options(t), Report: r.Explanation, Status: t.Stderr.Status})
	var sources []sourceJSON
	for _, l := range found.Lines {
		s := sourceJSON{Kind: l.Kind, File: nearPath(l.File, "."), Line: l.Line, A: l.A, B: l.B, Text: lineOf(l.File, l.Line), meaning: meaningOf(l)}
		sources = append(sources, s)
		if !cli.JSON.Get(t) {
			t.Printf("source kind=%s at=%v\n", s.Kind, explain.Field{Name: fmt.Sprintf("%s:%d", s.File, s.Line), A: s.A, B: s.B})
		}
	}
	t.Stdout.Flush()
	for i, l := range found.Lines {
		t.Say("%s:%d: %s", sources[i].File, l.Line, meaningOf(l))
		t.Detail("%s", sources[i].Text)
		annotate(t, l, i == 0)
	}
	for _, note := range found.Notes {
		t.Say("%s", note)
	}
	return sources
}

func meaningOf(l locate.Line) string {
	switch {
	case l.Kind == locate.Write:
		return "this wrote " + l.Operand
	case l.Kind == locate.Branch:
		return "the sides went different ways here"
	case l.Varies:
		return "this is not the same in every run"
	case l.Operand != "":
		return l.Operand + " differs, and no probe saw this step write it"
	case l.A == "" && l.B == "":
		return "this feeds the lines that differ"
	}
	return "the sides got different values here"
}

// annotate marks a line in a pull request. The runner reads stderr too, so
// stdout stays as it is everywhere else.
func annotate(t *cli.Tool, l locate.Line, isLikeliest bool) {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return
	}
	level := "notice"
	if isLikeliest {
		level = "error"
	}
	escape := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C").Replace
	file := escape(text.Printable(nearPath(l.File, os.Getenv("GITHUB_WORKSPACE"))))
	message := strings.ReplaceAll(text.Printable(explain.Field{Name: "values:", A: l.A, B: l.B}.String()), "%", "%25")
	fmt.Fprintf(t.Stderr, "::%s file=%s,line=%d,title=Desync::%s; %s\n", level, file, l.Line, strings.ReplaceAll(text.Printable(meaningOf(l)), "%", "%25"), message)
}

// nearPath returns a path from a directory, if it lies in that, and otherwise leaves it absolute.
func nearPath(path, dir string) string {
	dir, _ = filepath.Abs(dir) // If that fails, so does Rel.
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return path
}

// lineOf returns a line of a file without its indentation, or "" if it is gone.
func lineOf(path string, number int) string {
	source, _ := os.ReadFile(path)
	lines := strings.Split(string(source), "\n")
	if number > len(lines) {
		return ""
	}
	return fmt.Sprintf("%.200s", strings.Join(strings.Fields(lines[number-1]), " "))
}
