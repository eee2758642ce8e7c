package replaycmd

import (
	"io"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/logfile"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

var extractFlag = cli.Selector("extract")

var extractMode = cli.Mode{
	Name:     "--extract",
	Chosen:   extractFlag.Given,
	Flags:    []cli.Flag{extractFlag, outFlag, play.Scenario, play.MaxBytes},
	Operands: 1,
	Help:     "  --extract BOX --out LOG            make a log of the match in a black box\n",
	Run:      extract,
}

func extract(t *cli.Tool) error {
	if len(t.Operands) == 0 || !outFlag.Given(t) {
		return t.UsageError("--extract needs a black box and --out LOG")
	}
	if err := t.ProtectOutput(outFlag, safefile.Log, t.Operands[0]); err != nil {
		return err
	}
	box, err := openBox(t, t.Operands[0])
	if err != nil {
		return err
	}
	defer box.Close()
	if len(box.Match.Parts) == 0 {
		return cli.InStage("box", fault.Invalid.Errorf("%s has only its window, and not the input of the whole match; check it as a box", box.Path))
	}
	part := box.Match.Parts[len(box.Match.Parts)-1]
	id, start, err := startOf(t, box, part)
	if err != nil {
		return cli.InStage("box", err)
	}
	err = safefile.Replace(outFlag.Get(t), safefile.Log, func(w io.Writer) error { return logfile.WriteMatch(w, id, start, part, box.Schema) })
	if err != nil {
		return cli.InStage("out", err)
	}
	t.Say("wrote %s, which goes from tick %d to tick %d", outFlag.Get(t), part.Start.Tick, part.Last)
	if count, first := logfile.CountWrites(part); count > 0 {
		t.Say("the game also made %s between ticks, the first after tick %d. A log has only input, so its replay may leave the match there; check the box itself, whose replay repeats them",
			text.Plural(count, "write"), first)
	}
	if part.Last < box.Last {
		t.Say("the box had no room for the input after that")
	}
	return nil
}

// startOf returns the identity for the log of a part, and the state that it starts from. That is nil for a start from Setup.
func startOf(t *cli.Tool, box *boxfile.File, part boxfile.Part) (replay.Identity, *sim.Snapshot, error) {
	isFromSetup := part.Start.Origin == boxfile.Setup
	if box.Schema.HasCells {
		if !isFromSetup {
			return replay.Identity{}, nil, fault.Invalid.Errorf("%s goes on from a save of tick %d, and a log for laige.h cannot; take the box of a player who was there from the start", box.Path, part.Start.Tick)
		}
		return logfile.CellsIdentity(box), nil, nil
	}
	game, err := play.GameOf(t, box.Schema)
	if err != nil {
		return replay.Identity{}, nil, err
	}
	e, err := newEngineFor(box, game)
	if err != nil {
		return replay.Identity{}, nil, err
	}
	if err := boxcheck.CheckFits(engine.Of(e), box); err != nil || isFromSetup {
		return replay.IdentityOf(e.World()), nil, err
	}
	state, err := part.Start.State(box.Schema)
	if err == nil {
		err = engine.Of(e).LoadState(state)
	}
	if err != nil {
		return replay.Identity{}, nil, err
	}
	start := new(sim.Snapshot)
	e.Snapshot(start)
	return replay.IdentityOf(e.World()), start, nil
}
