package cli

import (
	"bufio"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/laige-go/laige/internal/tool/games"
)

// The scripts in testdata/script cover the rest.

func TestHelpFitsAScreenAndHasExamples(t *testing.T) {
	for page, name := range map[string]string{"run": "laige-run", "replay": "laige-replay", "detcheck": "laige-detcheck", "fuzz": "laige-fuzz", "scenario": "mygame"} {
		var help strings.Builder
		tool := &tool{name: name, self: []string{name}, builtIn: page != "scenario", games: games.All(), stdout: bufio.NewWriter(&help)}
		tool.help(page)
		tool.flush()
		lines := slices.Collect(strings.Lines(help.String()))
		if len(lines) > 24 || slices.ContainsFunc(lines, func(l string) bool { return len(l) > 81 }) || !slices.Contains(lines, "Examples:\n") {
			t.Errorf("the help of %s is not 80 by 24 with examples:\n%s", name, &help)
		}
	}
}

func TestProgress(t *testing.T) {
	for terminal, want := range map[bool]string{false: "done\n", true: "|work: 50%|work: 75%|done\n"} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			c := &console{out: &out, terminal: terminal}
			progress := c.progress("work")
			for done := range uint64(4) {
				progress(done, 4) // the first two come within a second
				time.Sleep(600 * time.Millisecond)
			}
			c.Write([]byte("done\n"))
			if got := regexp.MustCompile("\r *\r").ReplaceAllString(out.String(), "|"); got != want {
				t.Errorf("terminal=%t: got %q, want %q", terminal, got, want)
			}
		})
	}
}

func TestStdoutOnTheSameScreenClearsProgress(t *testing.T) {
	var screen strings.Builder
	c := &console{out: &screen, terminal: true}
	c.status("work")
	sharedScreen{c, &screen}.Write([]byte("verdict\n"))
	if got, want := screen.String(), "\r\rwork\r    \rverdict\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
