package gamefuzz

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"time"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/proc"
	"github.com/laige-go/laige/internal/text"
	"github.com/laige-go/laige/replay"
)

// run has a new worker do a job. A worker that dies or hangs is a Failure; an
// error is the fuzzer's own.
func (f *Fuzzer) run(ctx context.Context, j job) (Case, error) {
	stderr, err := os.CreateTemp("", "laige-fuzz-")
	if err != nil {
		return Case{}, fault.IO.Wrap(err)
	}
	defer os.Remove(stderr.Name())
	defer stderr.Close()
	// The clock runs between messages, because a hung game may go on printing.
	watched, stop := context.WithCancel(ctx)
	defer stop()
	worker, err := proc.Start(watched, proc.Command{
		Argv: f.Worker, Env: append(os.Environ(), workerVariable+"=1"), Stdin: true, Stderr: stderr, Silence: f.Timeout,
	})
	if err != nil {
		return Case{}, fault.IO.Errorf("cannot start a worker: %w", err)
	}
	defer worker.Close()

	c, inSync := Case{Identity: replay.Identity{Seed: j.Config.Seed}}, false
	order, _ := json.Marshal(j) // plain data
	clock := time.AfterFunc(f.Timeout, stop)
	defer clock.Stop()
	err = worker.Send(string(order))
	for lines := text.NewLines(worker, 2*replay.MaxInput); err == nil; clock.Reset(f.Timeout) {
		var m message
		switch m, err = receive(lines); {
		case m.Refusal != "":
			return Case{}, fault.Invalid.Errorf("%s", m.Refusal)
		case m.Identity != nil:
			c.Identity = *m.Identity
		case m.Tick != 0:
			c.Inputs = append(c.Inputs, m.Input)
		case m.Syncing:
			inSync = true
		case m.Done:
			c.Failure = m.Failure
			return c, nil
		}
	}
	if ctx.Err() != nil {
		return Case{}, ctx.Err()
	}
	c.Failure = &Failure{Kind: Crash, Tick: uint64(len(c.Inputs)), InSync: inSync}
	switch {
	case errors.Is(err, proc.ErrSilent), errors.Is(err, context.Canceled):
		c.Failure.Kind, c.Failure.Message = Hang, fmt.Sprintf("a tick did not end within %v", f.Timeout)
	case err == io.EOF:
		c.Failure.Message = "the process exited with code 0 in the middle of the run"
	default:
		c.Failure.Message = "the " + err.Error() + lastWords(stderr)
	}
	return c, nil
}

// receive passes over anything that the game printed before the worker took stdout.
func receive(lines *text.Lines) (m message, err error) {
	for {
		line, err := lines.Next()
		if err != nil && err != text.ErrLongLine {
			return m, err
		}
		if _, body, ok := bytes.Cut(line, []byte(marker)); ok && json.Unmarshal(body, &m) == nil {
			return m, nil
		}
	}
}

// lastWords returns the Go runtime's reason for a crash, if it gave one.
func lastWords(stderr *os.File) string {
	info, err := stderr.Stat()
	if err != nil {
		return ""
	}
	tail := make([]byte, min(info.Size(), 256<<10))
	n, _ := stderr.ReadAt(tail, info.Size()-int64(len(tail)))
	fatalLine := regexp.MustCompile(`(?m)^(fatal error|panic): .{0,200}`)
	if line := fatalLine.Find(tail[:n]); line != nil {
		return ": " + string(line)
	}
	return ""
}
