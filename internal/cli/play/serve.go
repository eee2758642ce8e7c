package play

import (
	"encoding/json"
	"os"
	"sync"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/stdin"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/sim"
)

// Commands returns what was stdin before package stdin hid it from the game.
var Commands = sync.OnceValue(func() *os.File {
	if descriptor, ok := stdin.Hidden(); ok {
		return os.NewFile(descriptor, "stdin")
	}
	return os.Stdin
})

// Serve lets a checker step an engine. The function advance runs the next tick, or
// returns io.EOF after the last. The length counts those ticks, and is 0 for an endless run.
func Serve(t *cli.Tool, e *sim.Engine, advance func() error, length uint64) error {
	scenario := protocol.Game{World: engine.Of(e), Advance: advance, Length: length, Hash: e.World().DeepHash}
	err := protocol.Serve(scenario, Commands(), t.Stdout.File)
	if IsTickError(err) {
		t.Complain(err)
		return cli.ExitFailure
	}
	return cli.InStage("step", fault.IO.Wrap(err))
}

// TakeCheckersConfig leaves the tool with the game of the box that a checker will replay
// in it, with that box's config. It reports whether there is such a box.
func TakeCheckersConfig(t *cli.Tool) (bool, error) {
	encoded := os.Getenv(protocol.ConfigVariable)
	if encoded == "" || !protocol.Requested() {
		return false, nil
	}
	var config protocol.BoxConfig
	if err := json.Unmarshal([]byte(encoded), &config); err != nil {
		return false, fault.Malformed.Errorf("%s holds no config: %w", protocol.ConfigVariable, err)
	}
	game, err := gameOfFile(t, config.Game)
	t.Games = []sim.Game{asRecorded(game, config.Config, config.Edition)}
	return true, err
}
