package protocol

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"

	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
)

// Run starts a program, and gives it to a check.
func (p Program) Run(ctx context.Context, check func(Player) error) error {
	process, err := p.Start(ctx, 0)
	if err != nil {
		return err
	}
	defer process.Close()
	e, err := process.Drive()
	if err != nil {
		return err
	}
	player := Player(e)
	if e.state.Schema.HasCells {
		c := newCellsEngine(ctx, p, e)
		defer c.processes.close()
		player = c.player()
	}
	err = check(player)
	return cmp.Or(ctx.Err(), e.Err(), err)
}

// Repeatedly returns a function that does what [Program.Run] does, each time in a new process.
// Later runs would only repeat what the first has printed, so their stderr is shown only in an error.
func (p Program) Repeatedly(ctx context.Context) func(check func(engine.Engine) error) error {
	next := p
	return func(check func(engine.Engine) error) error {
		run := next
		next.Stderr = nil
		var transcript *proc.Transcript
		if run.Stderr == nil {
			transcript = proc.NewTranscript()
			defer transcript.Close()
			run.Stderr = transcript.File()
		}
		return transcript.Explain(run.Run(ctx, func(e Player) error { return check(e) }))
	}
}

// ForBox returns the program with the config of a box.
func (p Program) ForBox(box *boxfile.File) Program {
	if box.Schema.ECS == nil {
		return p.With(SeedVariable + "=" + strconv.FormatUint(box.Schema.Seed, 10))
	}
	config, _ := json.Marshal(BoxConfig{Config: box.Schema.Config(), Game: box.Schema.Game, Edition: box.Schema.Edition()}) // It always encodes.
	return p.With(ConfigVariable + "=" + string(config))
}
