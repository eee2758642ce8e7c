package fuzz

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/replay"
)

// delegate has a new worker do a job. A worker that dies or hangs is a Failure;
// an error is the fuzzer's own.
func (f *Fuzzer) delegate(ctx context.Context, j job) (Case, error) {
	stderr, err := os.CreateTemp("", "laige-fuzz-")
	if err != nil {
		return Case{}, fault.IO.Wrap(err)
	}
	defer os.Remove(stderr.Name())
	defer stderr.Close()
	worker, err := proc.Start(ctx, proc.Command{
		Argv:    f.Worker,
		Env:     append(os.Environ(), workerVariable+"=1"),
		Stdin:   true,
		Stderr:  stderr,
		Silence: f.Timeout,
		// A hung game may go on printing, so only a message is a sign of life.
		Heartbeat: true,
	})
	if err != nil {
		return Case{}, fault.IO.Errorf("cannot start a worker: %w", err)
	}
	defer worker.Close()

	c := Case{Identity: replay.Identity{Seed: j.Config.Seed}}
	inSync := false
	// lost completes the case when the worker stops short of its last message.
	lost := func(cause error) (Case, error) {
		if ctx.Err() != nil {
			return Case{}, ctx.Err()
		}
		kind, reason := f.diagnose(cause, stderr)
		c.Failure = &Failure{Kind: kind, Tick: uint64(len(c.Inputs)), Message: reason, InSync: inSync}
		return c, nil
	}

	// A job is plain data, so encoding it cannot fail.
	order, _ := json.Marshal(j)
	if err := worker.Send(string(order)); err != nil {
		return lost(err)
	}
	lines := text.NewLines(worker, 2*replay.MaxInput)
	for {
		m, err := receive(lines)
		switch {
		case m.Refusal != "":
			return Case{}, fault.Invalid.Errorf("%s", m.Refusal)
		case m.Identity != nil:
			c.Identity = *m.Identity
		case m.Tick != 0:
			c.Inputs = append(c.Inputs, m.Input)
		case m.Syncing:
			inSync = true
		case m.Done && m.Activity != nil:
			c.Failure = m.Failure
			c.activity = *m.Activity
			return c, nil
		}
		if err != nil {
			return lost(err)
		}
		worker.Beat()
	}
}

// diagnose tells a hang from a crash by the error that cut a worker off.
func (f *Fuzzer) diagnose(cause error, stderr *os.File) (kind Kind, reason string) {
	switch {
	case errors.Is(cause, proc.ErrSilent):
		return Hang, fmt.Sprintf("a tick did not end within %v", f.Timeout)
	case cause == io.EOF:
		return Crash, "the process exited with code 0 in the middle of the run"
	default:
		return Crash, "the " + cause.Error() + lastWords(stderr)
	}
}

// receive returns the worker's next message. It passes over anything that the
// game printed before the worker took stdout.
func receive(lines *text.Lines) (m message, err error) {
	for {
		line, err := lines.Next()
		if err != nil && err != text.ErrLongLine {
			return m, err
		}
		_, body, ok := bytes.Cut(line, []byte(marker))
		if !ok {
			continue
		}
		if err := json.Unmarshal(body, &m); err == nil {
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
