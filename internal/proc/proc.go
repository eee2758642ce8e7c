// Package proc runs a child program that may misbehave. No call waits on it
// without a bound, and nothing that it starts outlives it.
//
// It builds on no other mechanism, and imports no tool or command line.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// A Command describes a child. No shell is involved.
type Command struct {
	Argv []string

	// Env is the child's whole environment. If it is nil, ours is inherited.
	Env []string

	// Stdin gives the child a pipe for Send, in place of the null device.
	Stdin bool

	// Stderr receives the child's stderr. If it is nil, that is discarded.
	Stderr *os.File

	// Silence is the longest wait for output, or for the exit after it.
	Silence time.Duration
}

// ErrSilent reports a child that has neither printed nor exited in time.
var ErrSilent = errors.New("timed out")

// lingering is how long output may pause after the child has exited. The pipe
// is open then only if something has escaped the kill.
const lingering = time.Second

// A Process is a running child, and a reader of its stdout. Close it.
type Process struct {
	ctx     context.Context
	silence time.Duration
	stdin   *os.File
	stdout  *os.File

	// kill ends the child and its descendants. Only its first call acts.
	kill func()

	// chunks brings the output from pump, and is set to nil once that has
	// ended. pending is what Read has yet to return of the latest chunk.
	chunks  chan []byte
	pending []byte

	// status is what Read returns at the end. It is valid once exited is closed.
	exited chan struct{}
	status error

	// closed releases pump when no one will read any more.
	closed chan struct{}
}

// Start starts a child. Reads fail once ctx ends.
func Start(ctx context.Context, c Command) (*Process, error) {
	p := &Process{ctx: ctx, silence: c.Silence, chunks: make(chan []byte), exited: make(chan struct{}), closed: make(chan struct{})}
	cmd := exec.Command(c.Argv[0], c.Argv[1:]...)
	cmd.Env = c.Env
	// A nil *os.File would not be a nil io.Writer.
	if c.Stderr != nil {
		cmd.Stderr = c.Stderr
	}
	kill, err := p.start(cmd, c.Stdin)
	if err != nil {
		p.stdout.Close()
		p.stdin.Close()
		return nil, err
	}
	p.kill = sync.OnceFunc(kill)
	go p.pump(p.chunks)
	go func() {
		p.status = exitStatus(cmd.Wait())
		// What the child leaves behind would hold its stdout open.
		p.kill()
		close(p.exited)
	}()
	return p, nil
}

// start uses its own pipes, because those of exec.Cmd tie Wait to their end.
func (p *Process) start(cmd *exec.Cmd, wantStdin bool) (kill func(), err error) {
	var childOut, childIn *os.File
	p.stdout, childOut, err = os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childOut.Close()
	cmd.Stdout = childOut
	if wantStdin {
		childIn, p.stdin, err = os.Pipe()
		if err != nil {
			return nil, err
		}
		defer childIn.Close()
		cmd.Stdin = childIn
	}
	return startTree(cmd)
}

// pump turns reads into channel receives, because pipes on Windows have no deadlines.
func (p *Process) pump(chunks chan<- []byte) {
	defer close(chunks)
	// Read copies from one buffer while the other fills. Two are enough,
	// because the channel is unbuffered.
	var buffers [2][16 << 10]byte
	for i := 0; ; i ^= 1 {
		n, err := p.stdout.Read(buffers[i][:])
		if err != nil {
			return
		}
		select {
		case chunks <- buffers[i][:n]:
		case <-p.closed:
			return
		}
	}
}

// Read reads the child's stdout. At the end it waits for the child, and
// returns io.EOF only if that exited with code 0.
func (p *Process) Read(b []byte) (int, error) {
	for len(p.pending) == 0 {
		if err := p.wait(); err != nil {
			return 0, err
		}
	}
	n := copy(b, p.pending)
	p.pending = p.pending[n:]
	return n, nil
}

// wait takes the next event: output, its end, or the exit.
func (p *Process) wait() error {
	exited := p.exited
	patience := p.silence
	select {
	case <-p.exited:
		if p.chunks == nil {
			return p.status
		}
		// Only the rest of the output is to come. A nil channel is never ready.
		exited = nil
		patience = lingering
	default:
	}
	select {
	case chunk, ok := <-p.chunks:
		p.pending = chunk
		if !ok {
			p.chunks = nil
		}
	case <-exited:
	case <-time.After(patience):
		if exited != nil {
			return fmt.Errorf("%w: no output or exit for %v", ErrSilent, p.silence)
		}
		p.chunks = nil
	case <-p.ctx.Done():
	}
	return p.ctx.Err()
}

// Send writes a line to the child's stdin. If the child has closed that, the
// line is dropped, and Read shows what it did instead.
func (p *Process) Send(line string) error {
	sent := make(chan struct{})
	go func() {
		p.stdin.WriteString(line + "\n")
		close(sent)
	}()
	select {
	case <-sent:
	case <-p.exited:
	case <-time.After(p.silence):
		return fmt.Errorf("%w: stdin not read for %v", ErrSilent, p.silence)
	case <-p.ctx.Done():
	}
	return p.ctx.Err()
}

// Close kills the child and its descendants, and waits for the child.
func (p *Process) Close() {
	p.kill()
	<-p.exited
	close(p.closed)
	p.stdin.Close()
	p.stdout.Close()
}

// An ExitError reports a child that did not exit with code 0.
type ExitError struct{ Code, Signal int }

func (e *ExitError) Error() string {
	if e.Signal != 0 {
		return fmt.Sprintf("process was killed by signal %d", e.Signal)
	}
	return fmt.Sprintf("process exited with code %d", e.Code)
}

// exitStatus turns the result of Wait into the error that ends the output,
// which is io.EOF after exit code 0.
func exitStatus(waited error) error {
	if exit, ok := errors.AsType[*exec.ExitError](waited); ok {
		return &ExitError{Code: exit.ExitCode(), Signal: signalOf(exit)}
	}
	if waited != nil {
		return waited
	}
	return io.EOF
}
