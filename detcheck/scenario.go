package detcheck

import (
	"os"
	"slices"

	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/protocol"
)

// program returns the scenario as a check with some options runs it.
func (s Scenario) program(opts Options) protocol.Program {
	return protocol.Program{Scenario: protocol.Scenario(s), Timeout: opts.Timeout, Stderr: opts.Stderr}
}

// program returns the program for one side. Only side A reports the progress.
func (p *pair) program(side int) protocol.Program {
	program := p.sides[side].program(p.opts)
	program.Bound = p.limits[side]
	if side == 0 {
		program.Progress = p.opts.Progress
	}
	return program
}

// sameAs reports whether two scenarios are one command, even if they reach
// the program by different paths.
func (s Scenario) sameAs(t Scenario) bool {
	infoS, errS := os.Stat(proc.Locate(s.Path))
	infoT, errT := os.Stat(proc.Locate(t.Path))
	sameProgram := s.Path == t.Path || (errS == nil && errT == nil && os.SameFile(infoS, infoT))
	return sameProgram && slices.Equal(s.Args, t.Args) && slices.Equal(s.Launcher, t.Launcher) && slices.Equal(s.Env, t.Env)
}
