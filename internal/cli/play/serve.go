package play

import (
	"bufio"
	"io"
	"os"

	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/step"
	"github.com/laige-go/laige/internal/trace"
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

// Serve lets a checker step the engine. The function input returns each
// tick's input, and io.EOF after the last.
func Serve(t *cli.Tool, e *sim.Engine, input func() ([]byte, error), commands io.Reader) error {
	err := step.Serve(trace.NewScenario(e, input), commands, bufio.NewWriter(t.Stdout.File))
	if IsTickError(err) {
		t.Complain(err)
		return cli.ExitFailure
	}
	return cli.InStage("step", fault.IO.Wrap(err))
}
