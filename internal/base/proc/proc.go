// Package proc runs a child program that may misbehave. No call waits on it
// without a bound, and nothing that it starts outlives it.
package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// A Command describes a child. No shell is involved.
type Command struct {
	Argv []string

	// Env is the child's whole environment. If it is nil, ours is inherited.
	Env []string

	// Dir is where it runs. If it is empty, that is where we do.
	Dir string

	// Stdin gives the child a pipe for Send, in place of the null device.
	Stdin bool

	// Stderr receives the child's stderr. If it is nil, that is discarded.
	Stderr *os.File

	// Silence is the longest wait for output, or for the exit after it.
	Silence time.Duration

	// Heartbeat is for a child that may go on printing while it hangs. Only
	// [Process.Beat] then ends a silence, and output does not.
	Heartbeat bool
}

// ErrSilent reports a child that has neither printed nor exited in time.
var ErrSilent = errors.New("timed out")

// ErrTerminal reports a child that was stopped for using the terminal.
var ErrTerminal = errors.New("tried to use the terminal, as a password prompt does, but it runs in the background; " +
	"let it do without one, such as by an ssh key or by running sudo -v first")

// A silence is measured in slices of a ticker, and not by the clock. However
// long this process is suspended, by Ctrl-Z or a laptop's sleep, that is one slice.
const sliceCount = 20

// lingering is how long output may pause after the child has exited. The pipe
// is open then only if something has escaped the kill.
const lingering = time.Second

// A Process is a running child, and a reader of its stdout. Close it.
type Process struct {
	ctx     context.Context
	command Command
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

	// silent counts the slices since the last sign of life.
	ticker *time.Ticker
	silent int

	// closed releases pump when no one will read any more.
	closed chan struct{}
}

// Start starts a child. Reads fail once ctx ends.
func Start(ctx context.Context, c Command) (*Process, error) {
	p := &Process{ctx: ctx, command: c, chunks: make(chan []byte), exited: make(chan struct{}), closed: make(chan struct{})}
	cmd := exec.Command(c.Argv[0], c.Argv[1:]...)
	cmd.Env, cmd.Dir = c.Env, c.Dir
	// A nil *os.File would not be a nil io.Writer.
	if c.Stderr != nil {
		cmd.Stderr = c.Stderr
	}
	started := make(chan error)
	go p.supervise(cmd, started)
	if err := <-started; err != nil {
		p.stdout.Close()
		p.stdin.Close()
		return nil, err
	}
	p.ticker = time.NewTicker(max(c.Silence/sliceCount, 1))
	go p.pump(p.chunks)
	return p, nil
}

// supervise starts the child and waits for it.
func (p *Process) supervise(cmd *exec.Cmd, started chan<- error) {
	// Linux kills the child when the thread that started it ends. Go ends a
	// thread along with a goroutine that is locked to it, so no other goroutine
	// may have this one while the child lives.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	kill, err := p.start(cmd, p.command.Stdin)
	if err != nil {
		started <- err
		return
	}
	p.kill = sync.OnceFunc(kill)
	started <- nil
	p.status = await(cmd, p.kill)
	// What the child leaves behind would hold its stdout open.
	p.kill()
	cmd.Process.Release()
	close(p.exited)
}

// start uses its own pipes, because the pipes of exec.Cmd tie Wait to their end.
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
	var buffers [2][64 << 10]byte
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
	if !p.command.Heartbeat {
		p.Beat()
	}
	for len(p.pending) == 0 {
		if err := p.wait(); err != nil {
			return 0, err
		}
	}
	n := copy(b, p.pending)
	p.pending = p.pending[n:]
	return n, nil
}

// Beat notes a sign of life, from which the next silence is measured.
func (p *Process) Beat() { p.silent = 0 }

// timedOut counts a slice. The first may have been short, so it takes one more.
func (p *Process) timedOut() bool {
	p.silent++
	return p.silent > sliceCount
}

// wait takes the next event: output, its end, the exit, or a slice of silence.
func (p *Process) wait() error {
	select {
	case <-p.exited:
		return p.drain()
	default:
	}
	select {
	case chunk, ok := <-p.chunks:
		p.take(chunk, ok)
	case <-p.exited:
	case <-p.ticker.C:
		if p.timedOut() {
			return fmt.Errorf("%w: no output or exit for %v", ErrSilent, p.command.Silence)
		}
	case <-p.ctx.Done():
	}
	return p.ctx.Err()
}

// drain is wait for a child that has exited.
func (p *Process) drain() error {
	for range sliceCount {
		if p.chunks == nil {
			break
		}
		select {
		case chunk, ok := <-p.chunks:
			p.take(chunk, ok)
			return p.ctx.Err()
		case <-time.After(lingering / sliceCount):
		case <-p.ctx.Done():
			return p.ctx.Err()
		}
	}
	p.chunks = nil
	return p.status
}

func (p *Process) take(chunk []byte, ok bool) {
	p.pending = chunk
	if !ok {
		p.chunks = nil
	}
}

// Send writes a line to the child's stdin. If the child has closed that, the
// line is dropped, and Read shows what it did instead.
func (p *Process) Send(line string) error {
	sent := make(chan struct{})
	go func() {
		p.stdin.WriteString(line + "\n")
		close(sent)
	}()
	p.Beat()
	for {
		select {
		case <-p.ticker.C:
			if !p.timedOut() {
				continue
			}
			return fmt.Errorf("%w: stdin not read for %v", ErrSilent, p.command.Silence)
		case <-sent:
		case <-p.exited:
		case <-p.ctx.Done():
		}
		return p.ctx.Err()
	}
}

// CloseStdin lets the child see the end of its input.
func (p *Process) CloseStdin() { p.stdin.Close() }

// Close kills the child and its descendants, and waits for the child.
func (p *Process) Close() {
	p.kill()
	<-p.exited
	close(p.closed)
	p.ticker.Stop()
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
