package golang

import (
	"fmt"
	"os"

	"github.com/laige-go/laige/internal/base/gobuild"
)

// hashOf runs a side with another program in it, and returns its hash at the tick of the desync.
func (s *search) hashOf(side int, path string) (uint64, error) {
	command := s.Command(side, path)
	command.Filter = s.filter()
	process, err := command.Start(s.ctx, side)
	if err != nil {
		return 0, err
	}
	defer process.Close()
	if line := s.Report.Tick - s.Pair.Result.Start; line > 0 {
		if err := process.GoTo(line); err != nil {
			return 0, err
		}
		return process.NextHash()
	}
	return process.Hash(), nil
}

// rebuiltHash is [search.hashOf] for a new build of a side.
func (s *search) rebuiltHash(side int, settings gobuild.Settings, flags ...string) (uint64, error) {
	path, err := s.Sides[side].Builder.Build(s.ctx, settings, flags...)
	if err != nil {
		return 0, fmt.Errorf("cannot build an experiment: %w", err)
	}
	defer os.Remove(path)
	return s.hashOf(side, path)
}
