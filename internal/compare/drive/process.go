// Package drive is the checker's end of version 3 of the step protocol. It makes a
// program an [engine.Engine], on which the sync test and the replay of a box then run.
package drive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/compare/step"
	"github.com/laige-go/laige/internal/history/journal"
)

// DefaultTimeout is the longest silence of a program, unless it is given another.
const DefaultTimeout = 10 * time.Minute

// A Scenario is a command, as in package detcheck.
type Scenario struct {
	Path     string
	Args     []string
	Launcher []string
	Env      []string
}

// A Program is a scenario to start.
type Program struct {
	Scenario Scenario

	// Timeout is the longest silence. Stderr may be nil.
	Timeout time.Duration
	Stderr  *os.File
}

// With returns the program with more variables.
func (p Program) With(variables ...string) Program {
	if p.Scenario.Env == nil {
		p.Scenario.Env = os.Environ()
	}
	p.Scenario.Env = slices.Concat(p.Scenario.Env, variables)
	return p
}

// A Process is a program that waits for commands. Close it.
type Process struct {
	*proc.Process
	lines     *text.Lines
	closeOnce sync.Once

	// Hash is that of the latest line.
	Hash uint64
}

// Start starts a program as side 0 or 1, and waits for its first line.
func (p Program) Start(ctx context.Context, side int) (*Process, error) {
	s := p.With(step.Variable+"=1", step.Offer+"=3", step.Side+"="+step.SideName(side)).Scenario
	child, err := proc.Start(ctx, proc.Command{
		Argv: slices.Concat(s.Launcher, []string{proc.Locate(s.Path)}, s.Args), Env: s.Env, Stdin: true, Stderr: p.Stderr, Silence: cmp.Or(p.Timeout, DefaultTimeout),
	})
	if err != nil {
		return nil, fault.IO.Errorf("cannot start %s: %w", text.Word(s.Path), err)
	}
	process := &Process{Process: child, lines: text.NewLines(child, step.MaxLine)}
	greeting, err := process.lines.Next()
	if err == io.EOF || err == nil && string(greeting) != step.Greeting3 {
		err = errors.New("does not speak version 3 of the step protocol; build it with this release, and let any launcher pass on stdin and the environment")
	}
	if err == nil {
		err = process.ReadHash()
	}
	if err != nil {
		child.Close()
		return nil, fmt.Errorf("the scenario %w", err)
	}
	return process, nil
}

// Close ends the process, if that has not been done.
func (p *Process) Close() { p.closeOnce.Do(p.Process.Close) }

// ReadHash reads the answer to [step.Next] or [step.Skip]. It returns io.EOF after the last.
func (p *Process) ReadHash() error {
	line, err := p.lines.Next()
	if err != nil {
		return err
	}
	_, hash, _ := strings.Cut(string(line), " ")
	if p.Hash, err = strconv.ParseUint(hash, 16, 64); err != nil {
		return fmt.Errorf("printed %s in place of a hash", text.Quote(line))
	}
	return nil
}

// Dump asks for the latest tick, which ends the program.
func (p *Process) Dump() (journal.Transition, error) {
	if err := p.Send(step.Dump); err != nil {
		return journal.Transition{}, err
	}
	tick, _, err := step.ReadJournal(p.lines)
	return tick, err
}
