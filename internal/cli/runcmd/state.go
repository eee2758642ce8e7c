package runcmd

import (
	"cmp"

	"github.com/laige-go/laige/blackbox"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/sim"
)

var (
	loadFlag     = cli.Path("load")
	blackboxFlag = cli.Path("blackbox")
)

// startEngine sets the game up, and resumes it from the save of --load if there is one.
func startEngine(t *cli.Tool) (*sim.Engine, error) {
	if loadFlag.Given(t) {
		return resume(t)
	}
	game, err := play.ChooseGame(t, "arena")
	if err != nil {
		return nil, err
	}
	e, err := sim.NewEngine(game)
	return e, cli.InStage("engine", err)
}

// resume takes the config from the save. A flag that asks for another is
// applied all the same, so that Restore refuses it and says what differs.
func resume(t *cli.Tool) (*sim.Engine, error) {
	state, err := play.ReadSave(t, loadFlag.Get(t))
	if err != nil {
		return nil, cli.InStage("load", err)
	}
	game, err := play.GameOf(t, state.Schema)
	if err != nil {
		return nil, err
	}
	game, err = play.Configure(t, game)
	if err != nil {
		return nil, err
	}
	game.Config.Seed = cli.Seed.Or(game.Config.Seed).Get(t)
	e, err := sim.NewEngine(game)
	if err != nil {
		return nil, cli.InStage("load", fault.Invalid.Errorf("%s: the save does not fit: it is of the game %q, and with its config this one fails: %s",
			loadFlag.Get(t), state.Schema.Game, fault.Detail(err)))
	}
	err = engine.Of(e).LoadState(state.State)
	return e, cli.InStage("load", fault.At(loadFlag.Get(t), err))
}

// attachBox returns nil if no black box is wanted.
func (l *Live) attachBox() (*blackbox.Box, error) {
	if !blackboxFlag.Given(l.tool) {
		return nil, nil
	}
	box, err := blackbox.Attach(l.Engine, blackbox.Options{})
	return box, cli.InStage("blackbox", err)
}

// saveStates writes the black box however the run ended, and the save if it ended well.
func (l *Live) saveStates(box *blackbox.Box, runErr error) error {
	var boxErr, saveErr error
	if box != nil {
		boxErr = box.Save(blackboxFlag.Get(l.tool))
	}
	if runErr == nil && play.Save.Given(l.tool) {
		saveErr = l.save(play.Save.Get(l.tool))
	}
	return cmp.Or(cli.InStage("blackbox", boxErr), cli.InStage("save", saveErr))
}

func (l *Live) save(path string) error {
	var snapshot sim.Snapshot
	l.Engine.Snapshot(&snapshot)
	save, err := snapshot.MarshalBinary()
	if err != nil {
		return err
	}
	return safefile.WriteFile(path, safefile.Save, save)
}
