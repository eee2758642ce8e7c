package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/text"
)

// LinesJSON is the part of a JSON report that has the source lines.
type LinesJSON struct {
	Source []lineJSON `json:"source,omitempty"`
	Proof  proof.Kind `json:"proof,omitempty"`
}

type lineJSON struct {
	Kind     proof.Role       `json:"kind"`
	File     string           `json:"file"`
	Line     int              `json:"line"`
	Function string           `json:"function,omitempty"`
	A        string           `json:"a,omitempty"`
	B        string           `json:"b,omitempty"`
	Text     string           `json:"text"`
	Meaning  string           `json:"meaning"`
	Code     []proof.CodeLine `json:"code,omitempty"`
}

// LinesToJSON returns nothing for the zero result.
func LinesToJSON(found proof.Chain) LinesJSON {
	out := LinesJSON{Proof: found.Proof}
	for _, l := range found.Lines {
		out.Source = append(out.Source, lineJSON{l.Kind, l.File, l.Line, l.Function, l.A, l.B, l.Text, l.Meaning, l.Code})
	}
	return out
}

// PrintLines prints the source lines and their proof for a script, unless JSON is wanted.
func (t *Tool) PrintLines(found proof.Chain) {
	if JSON.Get(t) {
		return
	}
	for _, l := range found.Lines {
		t.Printf("source kind=%s at=%v\n", l.Kind, explain.Field{Name: fmt.Sprintf("%s:%d", l.File, l.Line), A: l.A, B: l.B})
	}
	t.Printf("proof kind=%s\n", found.Proof)
}

// SayWhy ends a report with the command that explains some files to a person.
func (t *Tool) SayWhy(operands, gameArguments []string) {
	// A program of several games has the game's name before the subcommand.
	if t.Kind == Subcommand {
		gameArguments = slices.Concat(t.Self[1:len(t.Self)-1], gameArguments)
	}
	if len(gameArguments) > 0 {
		gameArguments = slices.Concat([]string{"--"}, gameArguments)
	}
	t.Say("for the whole story and the source line, in the game's folder: %s", ShellLine([]string{"laige-why"}, operands, gameArguments))
}

// SayMeanings tells people what each line of a chain has to do with the desync, and what that rests on.
func (t *Tool) SayMeanings(found proof.Chain) {
	for i, l := range found.Lines {
		t.Say("%s:%d: %s", l.File, l.Line, l.Meaning)
		if l.Text != "" {
			t.Detail("%s", l.Text)
		}
		t.annotate(l, found.Proof, i == 0)
	}
	if len(found.Lines) > 0 {
		t.Say("%s", found.Proof.Explain())
	}
	for _, note := range found.Notes {
		t.Say("%s", note)
	}
}

// annotate marks a line in a pull request. The runner reads stderr too, so
// stdout stays as it is everywhere else.
func (t *Tool) annotate(l proof.Line, kind proof.Kind, isFirst bool) {
	if os.Getenv("GITHUB_ACTIONS") != "true" {
		return
	}
	level := "notice"
	if isFirst && kind != proof.None {
		level = "error"
	}
	escape := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C").Replace
	file := escape(text.Printable(NearPath(l.File, os.Getenv("GITHUB_WORKSPACE"))))
	message := strings.ReplaceAll(text.Printable(explain.Field{Name: "values:", A: l.A, B: l.B}.String()), "%", "%25")
	fmt.Fprintf(t.Stderr, "::%s file=%s,line=%d,title=Desync::%s; %s; proof: %s\n", level, file, l.Line, strings.ReplaceAll(text.Printable(l.Meaning), "%", "%25"), message, kind)
}
