package protocol

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/dev/fake"
	"github.com/laige-go/laige/internal/diff"
)

// serve returns what a game of two ticks answers to some commands.
func serve(t *testing.T, offer, commands string) (*text.Lines, error) {
	t.Setenv(OfferVariable, offer)
	e := fake.New(fake.Add("move", 0, 1), fake.Add("aim", 1, 2))
	advance := func() error {
		if e.Tick() == 2 {
			return io.EOF
		}
		return e.Step([]byte{7})
	}
	var out bytes.Buffer
	err := Serve(Game{World: e, Advance: advance, Hash: e.Tick}, strings.NewReader(commands), &out)
	return text.NewLines(&out, MaxLine), err
}

func skipLines(t *testing.T, lines *text.Lines, want ...string) {
	t.Helper()
	for _, start := range want {
		if line, err := lines.Next(); !strings.HasPrefix(string(line), start) {
			t.Fatalf("got %q and %v, want %q", line, err, start)
		}
	}
}

func TestBothVersionsDumpTheSameTick(t *testing.T) {
	lines1, err1 := serve(t, "", "next\nnext\ndump\n")
	skipLines(t, lines1, Greeting1, "0 0000000000000000", "1 0000000000000001", "2 0000000000000002")
	lines2, err2 := serve(t, "3", "next\r\nnext\ndump")
	skipLines(t, lines2, Greeting3, "0 ", "1 ", "2 ")
	tick, _, err := ReadJournal(lines2)
	if err := cmp.Or(err1, err2, err); err != nil || tick.Tick.Number != 2 {
		t.Fatalf("got %+v and %v", tick.Tick, err)
	}
	dump := DumpReader{Lines: lines1}
	if name, finding, err := diff.Sections(dump.Sections, diff.SectionsOf(tick), 1); finding.Count > 0 || cmp.Or(err, dump.Err) != nil {
		t.Errorf("the dumps differ in %s: %v (%v)", name, finding.Fields(), cmp.Or(err, dump.Err))
	}
}

func TestTheServerEndsWithItsRunOrItsCommands(t *testing.T) {
	for commands, want := range map[string]int{"": 2, "next\nnext\nnext\nnext\n": 4, "next\nrun\n": 3} {
		lines, err := serve(t, "3", commands)
		for _, end := lines.Next(); end == nil; _, end = lines.Next() {
		}
		if lines.Count != want || errors.Is(err, fault.Malformed) != strings.Contains(commands, "run") {
			t.Errorf("%q gives %d lines and %v", commands, lines.Count, err)
		}
	}
}

func TestABadDumpIsAnError(t *testing.T) {
	for dump, want := range map[string]string{
		"":                                       ErrNoDump.Error(),
		"x 1\n":                                  `line 1: want "step <label>"`,
		"step a\nx\n\n":                          `line 2: want "<name> <value>"`,
		"step a\nx 1\n":                          "ends inside a section",
		strings.Repeat("step a\n\n", 2000):       "over 1024 sections",
		"step a\nx " + strings.Repeat("1", 5000): "the line has over 4096 bytes",
	} {
		r := DumpReader{Lines: text.NewLines(strings.NewReader(dump), MaxLine)}
		for section := range r.Sections {
			for range section.Fields {
			}
		}
		if r.Err == nil || !strings.Contains(r.Err.Error(), want) {
			t.Errorf("%.20q gives %v, want %q", dump, r.Err, want)
		}
	}
	for dump, want := range map[string]string{"QUJD\n": ErrNoDump.Error(), "*\n": "want base64", "QUJD\n\n": "not a black box"} {
		if _, _, err := ReadJournal(text.NewLines(strings.NewReader(dump), MaxLine)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", dump, err, want)
		}
	}
}
