package detcheck

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/compare/drive"
	"github.com/laige-go/laige/internal/compare/step"
	"github.com/laige-go/laige/internal/history/checksums"
	"github.com/laige-go/laige/internal/history/hashstream"
)

// A run is one execution of a scenario.
type run struct {
	*proc.Process

	// hashes reads from lines, which also carries the greeting and the dump of
	// the step protocol.
	lines  *text.Lines
	hashes *hashstream.Reader

	// ticks counts the hashes read so far.
	ticks uint64
	limit *drive.Limit
}

// A request is what a run is asked for besides its hash stream.
type request struct {
	// stepVersion is the highest version of the step protocol, or 0 for a plain run.
	stepVersion int

	// ignoresSigns asks a stepped program that uses laige.h for its hashes without the signs of types.
	ignoresSigns bool

	// checksums is a directory for a Go game's checksums.
	checksums string
}

// environment returns the scenario's variables, without any of a checker's that
// it has inherited: those would make a plain run wait for commands.
func (s Scenario) environment() []string {
	env := s.Env
	if env == nil {
		env = os.Environ()
	}
	return slices.DeleteFunc(slices.Clone(env), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return name == step.Variable || name == step.Offer || name == step.Filter || name == step.Config || name == step.Seed || name == step.Signless || name == checksums.Variable
	})
}

// limit returns the bound on the scenario's runs.
func (s Scenario) limit(ctx context.Context, opts Options) *drive.Limit {
	s.Env = s.environment()
	return drive.Program{Scenario: drive.Scenario(s), Timeout: opts.Timeout}.Limit(ctx, opts.MaxTicks)
}

// start runs one side.
func (p *pair) start(ctx context.Context, side int, opts Options, req request) (*run, error) {
	s := p.sides[side]
	env := s.environment()
	longest := hashstream.MaxLine
	if req.checksums != "" {
		env = append(env, checksums.Variable+"="+req.checksums)
	}
	if req.ignoresSigns {
		env = append(env, step.Signless+"=1")
	}
	if req.stepVersion > 0 {
		env = append(env, step.Variable+"=1", step.Offer+"="+strconv.Itoa(req.stepVersion), step.Side+"="+step.SideName(side))
		longest = step.MaxLine
		if filter := opts.filter(); !filter.IsZero() {
			patterns, _ := json.Marshal(filter) // They are strings.
			env = append(env, step.Filter+"="+string(patterns))
		}
	}
	argv := slices.Concat(s.Launcher, []string{proc.Locate(s.Path)}, s.Args)
	process, err := proc.Start(ctx, proc.Command{Argv: argv, Env: env, Stdin: req.stepVersion > 0, Stderr: opts.Stderr, Silence: opts.Timeout})
	if err != nil {
		return nil, cannotStart(argv[0], err)
	}
	lines := text.NewLines(process, longest)
	return &run{Process: process, lines: lines, hashes: hashstream.NewLive(lines), limit: p.limits[side]}, nil
}

func cannotStart(program string, err error) error {
	advice := fmt.Errorf("if it is for another platform, %w", fault.UseLauncher)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, exec.ErrNotFound):
		advice = fmt.Errorf("give the path of one program, and %w", fault.MoveArguments)
	case errors.Is(err, fs.ErrPermission):
		advice = errors.New("it must be an executable file")
	}
	// The outer error would only repeat the program's name.
	if inner := errors.Unwrap(err); inner != nil {
		err = inner
	}
	return fault.IO.Errorf("cannot start %q: %w; %w", program, err, advice)
}

// next returns the next hash, or io.EOF after a complete run.
func (r *run) next() (uint64, error) { return r.count(r.hashes.Next()) }

// skip makes a later line the next that is expected.
func (r *run) skip(line uint64) {
	r.ticks = line
	r.hashes.Expect(line)
}

// count takes the result of reading a hash, and holds the run to its limits.
func (r *run) count(hash uint64, err error) (uint64, error) {
	_, exited := errors.AsType[*proc.ExitError](err)
	switch {
	case exited, errors.Is(err, proc.ErrTerminal):
		return 0, fmt.Errorf("scenario %w", err)
	case errors.Is(err, proc.ErrSilent):
		return 0, r.timedOut(err)
	case err == io.EOF && r.ticks == 0:
		return 0, errors.New("no ticks emitted")
	case err != nil:
		return 0, err
	}
	r.ticks++
	return hash, r.limit.Check(r.ticks)
}

// sameAs reports whether two scenarios are one command, even if they reach
// the program by different paths.
func (s Scenario) sameAs(t Scenario) bool {
	infoS, errS := os.Stat(proc.Locate(s.Path))
	infoT, errT := os.Stat(proc.Locate(t.Path))
	sameProgram := s.Path == t.Path || errS == nil && errT == nil && os.SameFile(infoS, infoT)
	return sameProgram && slices.Equal(s.Args, t.Args) && slices.Equal(s.Launcher, t.Launcher) && slices.Equal(s.Env, t.Env)
}

func (r *run) timedOut(err error) error {
	return fmt.Errorf("scenario %w after %d ticks; if it is only slow, %w", err, r.ticks, fault.RaiseTimeout)
}
