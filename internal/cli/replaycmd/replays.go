package replaycmd

import (
	"context"
	"io"
	"os"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/sim"
)

// A box is replayed several times. The first replay runs in this process. For each
// later one the command starts itself again, and drives that process as a checker does.

// replaysOf returns the runner for a box, whose first replay is in an engine.
func replaysOf(t *cli.Tool, box *boxfile.File, first *sim.Engine) boxcheck.Runner {
	var later boxcheck.Runner
	return func(use func(engine.Engine) error) error {
		if later != nil {
			return later(use)
		}
		self, err := os.Executable()
		if err != nil {
			return fault.IO.Wrap(err)
		}
		later = protocol.Program{Scenario: protocol.Scenario{Path: self, Args: t.Argv[1:]}}.ForBox(box).Repeatedly(context.Background())
		return use(engine.Of(first))
	}
}

// orServeReplay returns a mode's function that, in one of those later processes, lets it be driven instead.
func orServeReplay(run func(*cli.Tool) error) func(*cli.Tool) error {
	return func(t *cli.Tool) error {
		isDriven, err := play.TakeCheckersConfig(t)
		if err != nil {
			return err
		}
		if !isDriven {
			return run(t)
		}
		game := t.Games[0]
		game.Logger = t.Logger
		e, err := sim.NewEngine(game)
		if err != nil {
			return err
		}
		return play.Serve(t, e, func() error { return io.EOF }, 0)
	}
}
