package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

// A Console is stderr, with a line of progress if it is a terminal.
type Console struct {
	mu       sync.Mutex
	out      io.Writer
	terminal bool

	// shown is the width of the progress line that is on the screen.
	shown int
}

func newConsole(f *os.File) *Console { return &Console{out: f, terminal: isTerminal(f)} }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Write clears the progress line, and then writes p.
func (c *Console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.show("")
	return c.out.Write(p)
}

// Status shows a line until the next output, on a terminal only.
func (c *Console) Status(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.terminal {
		c.show(line)
	}
}

// show overwrites the old line with spaces, because old Windows consoles know
// no escape sequences.
func (c *Console) show(line string) {
	if c.shown > 0 || line != "" {
		fmt.Fprintf(c.out, "\r%s\r%s", strings.Repeat(" ", c.shown), line)
		c.shown = len(line)
	}
}

// Progress returns a function that shows how far some work is, once it has
// taken a second. A total of 0 means that the total is unknown.
func (c *Console) Progress(work string) func(done, total uint64) {
	if !c.terminal {
		return func(_, _ uint64) {}
	}
	due := time.Now().Add(time.Second)
	return func(done, total uint64) {
		now := time.Now()
		if now.Before(due) {
			return
		}
		due = now.Add(100 * time.Millisecond)
		if total == 0 {
			c.Status(fmt.Sprintf("%s: %d ticks", work, done))
		} else {
			c.Status(fmt.Sprintf("%s: %.0f%%", work, 100*float64(done)/float64(total)))
		}
	}
}

// StreamProgress is [Console.Progress] for work that prints a hash stream. On
// a terminal the stream itself is progress enough.
func (t *Tool) StreamProgress(work string) func(done, total uint64) {
	if isTerminal(t.Stdout.File) {
		return func(_, _ uint64) {}
	}
	return t.Stderr.Progress(work)
}
