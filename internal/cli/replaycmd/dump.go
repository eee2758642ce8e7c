package replaycmd

import (
	"bufio"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/replay"
)

var dumpFlag = cli.Number[uint64]("dump", 0, math.MaxUint64)

var dumpMode = cli.Mode{
	Name:   "--dump",
	Chosen: dumpFlag.Given,
	Check:  needLog,
	Flags:  logFlags(dumpFlag, play.Save, cli.Only, cli.Ignore),
	Help: `  --log LOG --dump TICK              print the state at a tick, by field
    [--save FILE]                    or save it; LOG may also be a black box
`,
	Run: dump,
}

type dumpJSON struct {
	Mode string `json:"mode"`
	Game string `json:"game"`
	Tick uint64 `json:"tick"`
	Hash string `json:"hash"`
}

func dump(t *cli.Tool) error {
	if play.Save.Given(t) && !t.Filter().IsZero() {
		return t.UsageError("a save holds the whole state, so --only and --ignore do not go with --save")
	}
	if err := t.ProtectOutput(play.Save, safefile.Save, play.Log.Get(t), play.ConfigPath(t)); err != nil {
		return err
	}
	if kindOf(play.Log.Get(t)) == safefile.Box {
		return dumpBox(t)
	}
	game, log, err := play.OpenLog(t)
	if err != nil {
		return err
	}
	defer log.Close()
	tick, run := dumpFlag.Get(t), play.RunOf(log)
	if tick < run.First || tick > run.Last() {
		return t.UsageError("--dump needs a tick in %d..%d for this log, not %d", run.First, run.Last(), tick)
	}
	player, err := replay.NewPlayer(game, log)
	if err != nil {
		return play.Stopped(t, "dump", err)
	}
	e, w := engine.Of(player.Engine()), player.Engine().World()
	progress := t.Stderr.Progress("replaying")
	for w.Tick() < tick {
		progress(w.Tick()-run.First, tick-run.First)
		err := player.Step()
		if err == nil {
			continue
		}
		// The state in which an invariant broke is the one most worth seeing.
		if failure := play.FailedTick(err); failure != nil && failure.Tick == tick && !cli.JSON.Get(t) && !play.Save.Given(t) {
			printFields(t, fields.Printed(fields.Where(e.View().Fields(), fields.NewMatcher(t.Filter()).Keeps)))
		}
		return play.Stopped(t, "dump", err)
	}
	play.SayGame(t, game)
	hash := w.Hash()
	state, err := e.Peek()
	if err != nil {
		// The view has a field that says what cannot be tracked.
		return dumpState(t, e.View(), hash)
	}
	hinted := *state
	hinted.Hints = e.AppendHints(nil)
	return dumpState(t, &hinted, hash)
}

// dumpBox shows what a player had, which needs no game.
func dumpBox(t *cli.Tool) error {
	box, err := openBox(t, play.Log.Get(t))
	if err != nil {
		return err
	}
	defer box.Close()
	tick := dumpFlag.Get(t)
	if tick < box.First || tick > box.Last {
		return t.UsageError("--dump needs a tick in %d..%d for this box, not %d", box.First, box.Last, tick)
	}
	if tick == box.Last && box.Failure != "" && play.Save.Given(t) {
		return t.UsageError("tick %d failed part way, so it cannot be saved; save the one before it", tick)
	}
	state, err := source.StateAt(box, tick)
	if err != nil {
		return cli.InStage("box", err)
	}
	return dumpState(t, state, state.Checksum())
}

func dumpState(t *cli.Tool, state *canon.State, hash uint64) error {
	report := dumpJSON{Mode: "dump", Game: state.Schema.Game, Tick: state.Tick, Hash: cli.Hex(hash)}
	if play.Save.Given(t) {
		return saveState(t, state, report)
	}
	list, err := keptFields(t, state)
	switch {
	case err != nil:
		return cli.InStage("dump", err)
	case cli.JSON.Get(t):
		printWithFields(t, report, fields.Printed(list))
	default:
		printFields(t, fields.Printed(list))
	}
	return nil
}

// keptFields refuses a pattern that matches nothing, before any field is printed.
func keptFields(t *cli.Tool, state *canon.State) (fields.List, error) {
	if t.Filter().IsZero() {
		return state.Fields(), nil
	}
	matcher := fields.NewMatcher(t.Filter())
	var kept []fields.Field
	state.Schema.Select(matcher).Changes(nil, state, func(p fields.Pair) { kept = append(kept, fields.Field{Path: p.Path, Value: p.B}) })
	return slices.Values(kept), fields.RefuseMisses(matcher.Misses(state.Fields()))
}

func saveState(t *cli.Tool, state *canon.State, report dumpJSON) error {
	save, err := state.Save()
	if err == nil {
		err = safefile.WriteFile(play.Save.Get(t), safefile.Save, save)
	}
	if err != nil {
		return cli.InStage("save", err)
	}
	if cli.JSON.Get(t) {
		report.Mode = "save"
		cli.PrintJSON(t, report)
	}
	t.Say("saved tick %d in %s", state.Tick, play.Save.Get(t))
	return nil
}

func printFields(t *cli.Tool, list iter.Seq2[string, string]) {
	out := bufio.NewWriter(t.Stdout)
	protocol.WriteFields(out, list)
	out.Flush()
}

// printWithFields prints an object with one more key, "fields". It streams
// those, because there can be millions.
func printWithFields[Report any](t *cli.Tool, report Report, list iter.Seq2[string, string]) {
	t.Printf(`%s,"fields":{`, strings.TrimSuffix(cli.EncodeJSON(report), "}"))
	comma := ""
	for name, value := range list {
		t.Printf("%s%s:%s", comma, cli.EncodeJSON(name), cli.EncodeJSON(value))
		comma = ","
	}
	t.Printf("}}\n")
}
