package play

import (
	"io"
	"os"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/compare/step"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/sim"
)

// TakeStdin returns the checker's commands, or nil outside the step protocol.
// Everything else then finds stdin empty, as in a plain run under the checker.
func TakeStdin() io.Reader {
	if !step.Requested() {
		return nil
	}
	commands := os.Stdin
	os.Stdin, _ = os.Open(os.DevNull)
	return commands
}

// Serve lets a checker step an engine. The function advance runs the next tick,
// or returns io.EOF after the last.
func Serve(t *cli.Tool, e *sim.Engine, advance func() error, commands io.Reader) error {
	err := step.Serve(engine.Of(e), e.World().DeepHash, advance, commands, t.Stdout.File)
	if IsTickError(err) {
		t.Complain(err)
		return cli.ExitFailure
	}
	return cli.InStage("step", fault.IO.Wrap(err))
}
