package replaycmd

import (
	"bufio"
	"encoding/json"
	"math"

	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/fields"
	"github.com/laige-go/laige/internal/step"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

var dumpFlag = cli.Number[uint64]("dump", 0, math.MaxUint64)

var dumpMode = cli.Mode{
	Name:   "--dump",
	Chosen: dumpFlag.Given,
	Check:  needLog,
	Flags:  logFlags(dumpFlag),
	Help:   "  --log LOG --dump TICK              print the state at a tick, by field\n",
	Run:    dump,
}

func dump(t *cli.Tool) error {
	game, log, err := play.OpenLog(t)
	if err != nil {
		return err
	}
	defer log.Close()
	tick := dumpFlag.Get(t)
	if tick > log.Frames() {
		return t.UsageError("--dump needs a tick in 0..%d for this log, not %d", log.Frames(), tick)
	}
	player, err := replay.NewPlayer(game, log)
	if err != nil {
		return play.Stopped(t, "dump", err)
	}
	w := player.Engine().World()
	progress := t.Stderr.Progress("replaying")
	for w.Tick() < tick {
		progress(w.Tick(), tick)
		err := player.Step()
		if err == nil {
			continue
		}
		// The state in which an invariant broke is the one most worth seeing.
		if failure := play.FailedTick(err); failure != nil && failure.Tick == tick && !cli.JSON.Get(t) {
			printFields(t, w.Fields())
		}
		return play.Stopped(t, "dump", err)
	}
	play.SayGame(t, game)
	if cli.JSON.Get(t) {
		printDumpJSON(t, game.Name, w)
	} else {
		printFields(t, w.Fields())
	}
	return nil
}

func printFields(t *cli.Tool, list fields.List) {
	out := bufio.NewWriter(t.Stdout)
	step.WriteFields(out, list)
	out.Flush()
}

// printDumpJSON streams the fields, of which there can be millions.
func printDumpJSON(t *cli.Tool, game string, w *sim.World) {
	t.Printf(`{"mode":"dump","game":%s,"tick":%d,"hash":"%016x","fields":`, quoteJSON(game), w.Tick(), w.Hash())
	printFieldsJSON(t, w.Fields())
	t.Printf("}\n")
}

func printFieldsJSON(t *cli.Tool, list fields.List) {
	t.Printf("{")
	comma := ""
	for name, value := range list {
		t.Printf("%s%s:%s", comma, quoteJSON(name), quoteJSON(value))
		comma = ","
	}
	t.Printf("}")
}

func quoteJSON(s string) []byte {
	quoted, _ := json.Marshal(s) // A string always encodes.
	return quoted
}
