package cli

import (
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// The scripts in testdata/script cover the rest of this package.

func TestProgress(t *testing.T) {
	for terminal, want := range map[bool]string{false: "done\n", true: "|work: 50%|work: 75%|done\n"} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			c := &Console{out: &out, terminal: terminal}
			progress := c.Progress("work")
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
	c := &Console{out: &screen, terminal: true}
	c.Status("work")
	sharedScreen{c, &screen}.Write([]byte("verdict\n"))
	if got, want := screen.String(), "\r\rwork\r    \rverdict\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
