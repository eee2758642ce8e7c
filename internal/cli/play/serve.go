package play

import (
	"encoding/json"
	"io"
	"os"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/compare/step"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/state/ecs"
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

// TakeCheckersConfig gives the game the config of the box that a checker will
// replay in it, and reports whether there is one.
func TakeCheckersConfig(t *cli.Tool) (bool, error) {
	encoded := os.Getenv(step.Config)
	if encoded == "" || !step.Requested() {
		return false, nil
	}
	var config ecs.Config
	if err := json.Unmarshal([]byte(encoded), &config); err != nil {
		return false, fault.Malformed.Errorf("%s holds no config: %w", step.Config, err)
	}
	t.Games[0].Config = configOf(config)
	return true, nil
}
