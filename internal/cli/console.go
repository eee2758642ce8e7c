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

// A console is stderr, with a line of progress if it is a terminal.
type console struct {
	mu       sync.Mutex
	out      io.Writer
	terminal bool
	shown    int // the width of the progress line
}

func newConsole(f *os.File) *console { return &console{out: f, terminal: isTerminal(f)} }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func (c *console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.show("")
	return c.out.Write(p)
}

func (c *console) clearProgress() { c.status("") }

// show overwrites with spaces, because old Windows consoles know no escapes.
func (c *console) show(line string) {
	if c.shown > 0 || line != "" {
		fmt.Fprintf(c.out, "\r%s\r%s", strings.Repeat(" ", c.shown), line)
		c.shown = len(line)
	}
}

// status shows a line until the next output, on a terminal only.
func (c *console) status(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.terminal {
		c.show(line)
	}
}

// progress returns a function that shows how far some work is, once it has
// taken a second. A total of 0 is unknown.
func (c *console) progress(work string) func(done, total uint64) {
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
			c.status(fmt.Sprintf("%s: %d ticks", work, done))
		} else {
			c.status(fmt.Sprintf("%s: %.0f%%", work, 100*float64(done)/float64(total)))
		}
	}
}

// streamProgress is progress for work that prints a hash stream, which on a
// terminal is progress enough.
func (t *tool) streamProgress(work string) func(done, total uint64) {
	if isTerminal(t.realStdout) {
		return func(_, _ uint64) {}
	}
	return t.stderr.progress(work)
}

// promptStdout buffers a hash stream, but not so long that a slow game looks
// silent to its reader.
type promptStdout struct {
	*tool
	start   time.Time
	flushed time.Duration
}

func (t *tool) hashOutput() io.Writer {
	return &promptStdout{tool: t, start: time.Now(), flushed: -time.Hour}
}

func (p *promptStdout) Write(b []byte) (int, error) {
	n, err := p.stdout.Write(b)
	if now := time.Since(p.start); err != nil || now-p.flushed > 10*time.Millisecond {
		p.flushed = now
		return n, p.flush()
	}
	return n, nil
}
