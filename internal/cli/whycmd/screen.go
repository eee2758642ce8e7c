package whycmd

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/state/fields"
)

// This file lays an answer out for a terminal, as a compiler does an error.

// A screen takes lines of text. All that it is given is made printable, since much comes from a player's file.
type screen struct {
	out       io.Writer
	width     int
	hasColour bool
}

const (
	// widest is the width of the answer, unless the terminal is narrower.
	widest    = 100
	narrowest = 60

	// tallest is how many rows an answer aims at, and fewestNotes how many notes it shows in any case.
	tallest      = 48
	fewestNotes  = 2
	mostWarnings = 5
)

// A colour is the parameter of an ANSI escape sequence.
type colour string

const (
	plain  colour = ""
	bold   colour = "1"
	red    colour = "1;31"
	green  colour = "1;32"
	yellow colour = "1;33"
	blue   colour = "1;34"
)

func newScreen(out *cli.Output) *screen {
	s := &screen{out: out, width: widest}
	if width := cli.TerminalWidth(out.File); width > 0 {
		s.width = max(min(width-1, widest), narrowest)
		// Of the consoles of Windows, only its Terminal is sure to know escape sequences.
		knowsColour := os.Getenv("TERM") != "dumb" && (runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "")
		s.hasColour = knowsColour && os.Getenv("NO_COLOR") == ""
	}
	return s
}

// paint returns a text that is safe to print.
func (s *screen) paint(c colour, words string) string {
	if !s.hasColour || c == plain {
		return text.Printable(words)
	}
	return "\x1b[" + string(c) + "m" + text.Printable(words) + "\x1b[0m"
}

// paragraph returns the rows of a text after a label, with the later ones indented.
func (s *screen) paragraph(c colour, label string, body colour, words string) (rows []string) {
	const longest = 1000
	indent := utf8.RuneCountInString(label)
	row, lead := "", s.paint(c, label)
	for word := range strings.FieldsSeq(clip(text.Printable(words), longest)) {
		if row != "" && indent+utf8.RuneCountInString(row+" "+word) > s.width {
			rows = append(rows, lead+s.paint(body, row))
			row, lead = "", strings.Repeat(" ", indent)
		}
		row = strings.TrimLeft(row+" "+word, " ")
	}
	return append(rows, lead+s.paint(body, row))
}

// clip shortens a text to a width, by leaving out its middle.
func clip(words string, width int) string {
	runes := []rune(words)
	if len(runes) <= width {
		return words
	}
	kept := (width - len("...")) / 2
	return string(runes[:kept]) + "..." + string(runes[len(runes)-kept:])
}

// write prints the answer. If it is too tall, it gets less code, and then fewer notes.
func (a *answer) write(s *screen) {
	var rows []string
	for context := 2; context >= 0 && (rows == nil || len(rows) > tallest); context-- {
		rows = a.rows(s, context, len(a.allNotes()))
	}
	for notes := len(a.allNotes()) - 1; notes >= fewestNotes && len(rows) > tallest; notes-- {
		rows = a.rows(s, 0, notes)
	}
	fmt.Fprintln(s.out, strings.Join(rows, "\n"))
}

// rows lays the answer out with some lines of context around the code, and with a number of its notes.
func (a *answer) rows(s *screen, context, notes int) []string {
	tone := map[result]colour{agreed: green, diverged: red, noVerdict: yellow}[a.Result]
	rows := s.some(yellow, "warning: ", a.Warnings, mostWarnings)
	rows = append(rows, s.paragraph(tone, a.label()+": ", bold, a.Headline)...)
	add := func(block ...string) {
		if len(block) > 0 {
			rows = append(append(rows, ""), block...)
		}
	}
	if a.Report != nil {
		add(s.fields(a.Report, a.Sides)...)
	}
	for i, l := range a.Source.Lines {
		// The first line keeps some of its code however tall the answer is.
		add(s.sourceLine(l, max(context, 1-i))...)
	}
	var remarks []string
	if kind := a.Source.Proof; len(a.Source.Lines) > 0 {
		remarks = s.paragraph(bold, "  = proof: ", plain, string(kind)+". "+kind.Explain())
	}
	if a.Help != "" {
		remarks = append(remarks, s.paragraph(bold, "  = help: ", plain, a.Help)...)
	}
	if len(a.Tried) > 0 {
		remarks = append(remarks, s.paragraph(bold, "  = passed: ", plain, strings.Join(a.Tried, "; "))...)
	}
	add(append(remarks, s.some(bold, "  = note: ", a.allNotes(), notes)...)...)
	if a.Next.Command != "" {
		add(append(s.paragraph(green, "next: ", plain, a.Next.Why+":"), "  "+s.paint(bold, a.Next.Command))...)
	}
	return rows
}

// some returns the first paragraphs of a list, and a count of the others.
func (s *screen) some(c colour, label string, list []string, most int) (rows []string) {
	if len(list) > most+1 {
		list = append(slices.Clip(list[:most]), fmt.Sprintf("%d more are in --json and --html", len(list)-most))
	}
	for _, words := range list {
		rows = append(rows, s.paragraph(c, label, plain, words)...)
	}
	return rows
}

// fields returns a table of the differing fields, or of their kinds if they are many.
func (s *screen) fields(r *explain.Report, sides [2]string) []string {
	table := [][3]string{{"field", "a: " + sides[0], "b: " + sides[1]}}
	row := func(name string, f explain.Field) {
		table = append(table, [3]string{name, cmp.Or(f.A, "-"), cmp.Or(f.B, "-")})
	}
	unlisted := r.Count
	for _, kind := range r.Kinds[:min(len(r.Kinds), listedFields)] {
		table[0][0] = fmt.Sprintf("%d fields, by kind", r.Count)
		name := kind.Example.Name
		// A kind without a type only repeats its example.
		if kind.Name != fields.ParsePath(name).Kind() {
			name = kind.Name + ": " + name
		}
		row(fmt.Sprintf("%d x %s", kind.Count, name), kind.Example)
		unlisted -= kind.Count
	}
	if len(r.Kinds) == 0 {
		for _, f := range r.Fields {
			row(f.Name, f)
			unlisted--
		}
	}
	if len(table) == 1 {
		return nil
	}
	rows := s.table(table)
	if unlisted > 0 {
		rows = append(rows, "  and "+text.Plural(unlisted, "more field"))
	}
	return rows
}

// table aligns three columns, of which the first row has the headings.
func (s *screen) table(cells [][3]string) (rows []string) {
	var widths [3]int
	for i := range cells {
		for column, cell := range cells[i] {
			cells[i][column] = text.Printable(cell)
			widths[column] = max(widths[column], utf8.RuneCountInString(cells[i][column]))
		}
	}
	const margins = 8
	for widths[0]+widths[1]+widths[2]+margins > s.width {
		widths[slices.Index(widths[:], slices.Max(widths[:]))]--
	}
	tone := blue
	for i, row := range cells {
		// The middle of a name may say which object it is.
		if i > 0 && clip(row[0], widths[0]) != row[0] {
			rows = append(rows, "  "+s.paint(tone, clip(row[0], s.width-2)))
			row[0] = ""
		}
		line := fmt.Sprintf("  %-*s   %-*s   %s", widths[0], clip(row[0], widths[0]), widths[1], clip(row[1], widths[1]), clip(row[2], widths[2]))
		rows = append(rows, s.paint(tone, line))
		tone = plain
	}
	return rows
}

// sourceLine returns a line's place, its code and what it means.
func (s *screen) sourceLine(l proof.Line, context int) []string {
	place := fmt.Sprintf("%s:%d", l.File, l.Line)
	if l.Function != "" {
		place += ", in " + l.Function
	}
	rows := []string{s.paint(blue, "  --> ") + s.paint(plain, place)}
	meaning := l.Meaning
	if l.A+l.B != "" {
		meaning += fmt.Sprintf(" (a: %s, b: %s)", cmp.Or(l.A, "-"), cmp.Or(l.B, "-"))
	}
	digits := max(len(strconv.Itoa(l.Line+context)), 4)
	mark := s.paragraph(red, strings.Repeat(" ", digits)+" ^ ", red, meaning)
	code := unindent(slices.DeleteFunc(slices.Clone(l.Code), func(c proof.CodeLine) bool { return max(c.Number-l.Line, l.Line-c.Number) > context }))
	for _, c := range code {
		gutter := s.paint(blue, fmt.Sprintf("%*d |", digits, c.Number))
		if c.Number != l.Line {
			rows = append(rows, gutter+strings.TrimRight(" "+clip(c.Text, s.width-digits-3), " "))
			continue
		}
		rows = append(append(rows, gutter+" "+s.paint(bold, c.Text)), mark...)
	}
	if len(code) == 0 {
		rows = append(rows, mark...)
	}
	return rows
}

// unindent makes some code printable, and takes away the indentation that all its lines have.
func unindent(code []proof.CodeLine) []proof.CodeLine {
	common := math.MaxInt
	for i := range code {
		line := text.Code(code[i].Text)
		code[i].Text = line
		if line != "" {
			common = min(common, len(line)-len(strings.TrimLeft(line, " ")))
		}
	}
	for i := range code {
		code[i].Text = code[i].Text[min(common, len(code[i].Text)):]
	}
	return code
}
