package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/laige-go/laige/internal/fault"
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

// share returns a writer to f that first clears the progress line, if f is a
// terminal too.
func (c *console) share(f *os.File) io.Writer {
	if !isTerminal(f) {
		return f
	}
	return sharedScreen{c, f}
}

type sharedScreen struct {
	console *console
	out     io.Writer
}

func (s sharedScreen) Write(p []byte) (int, error) {
	s.console.clearProgress()
	return s.out.Write(p)
}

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

// hashOutput returns stdout for a hash stream. It is flushed in the background,
// so that its reader sees how far a slow or hung game got.
func (t *tool) hashOutput() io.Writer {
	go func() {
		for range time.Tick(20 * time.Millisecond) {
			t.flush() // its error sticks
		}
	}()
	return sharedStdout{t}
}

type sharedStdout struct{ *tool }

func (s sharedStdout) Write(b []byte) (int, error) {
	s.flushing.Lock()
	defer s.flushing.Unlock()
	n, err := s.stdout.Write(b)
	if err != nil {
		err = at("stdout", fault.IO.Wrap(err))
	}
	return n, err
}
