package whycmd

import (
	"strings"
	"testing"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
)

// crowded returns an answer with too much of everything, and with a text that would clear a terminal.
func crowded() *answer {
	hostile := "\x1b[2J" + strings.Repeat("long ", 30)
	a := &answer{Help: hostile, Next: nextStep{"do this", "laige-why"}}
	report := &explain.Report{Step: "move", Count: listedFields}
	for range listedFields {
		report.Fields = append(report.Fields, explain.Field{Name: hostile, A: hostile, B: "1"})
	}
	a.setReport("two runs part", report, hostile, "b")
	for i := range proof.MaxLines {
		l := proof.Line{File: "a.go", Line: 10 * (i + 1), Meaning: "this did it"}
		for number := l.Line - 2; number <= l.Line+2; number++ {
			l.Code = append(l.Code, proof.CodeLine{Number: number, Text: "\tx++ // \x1b[2J"})
		}
		a.Source.Add(l)
	}
	for i := range 30 {
		a.note("%d %s", i, hostile)
	}
	return a
}

func TestAnAnswerFitsOneScreen(t *testing.T) {
	var out strings.Builder
	crowded().write(&screen{out: &out, width: widest})
	rows := strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
	if len(rows) > tallest || strings.Contains(out.String(), "\x1b") || !strings.Contains(out.String(), "more are in --json") {
		t.Errorf("got %d rows:\n%s", len(rows), out.String())
	}
	for _, row := range rows {
		if len(row) > widest {
			t.Errorf("too wide: %s", row)
		}
	}
}

func TestOnlyOurOwnEscapesReachATerminal(t *testing.T) {
	var out strings.Builder
	crowded().write(&screen{out: &out, width: widest, hasColour: true})
	if !strings.HasPrefix(out.String(), "\x1b[1;31mdesync: ") || strings.Contains(out.String(), "\x1b[2J") {
		t.Errorf("got %q", out.String())
	}
}
