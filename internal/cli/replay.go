package cli

import (
	"errors"
	"fmt"
	"math"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/text"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

type replayFlags struct {
	*gameFlags
	log, expect, html, out string
	entries, depth         int
	dump                   uint64
	syncTest, frames, json bool
}

// replay is laige-replay.
func (t *tool) replay() error {
	f := &replayFlags{gameFlags: newGameFlags("replay")}
	f.path(&f.log, "log")
	f.path(&f.expect, "expect")
	f.path(&f.html, "html")
	f.path(&f.out, "out")
	f.flags.entries(&f.entries)
	number(f.flags, &f.depth, "depth", 1, replay.MaxDepth)
	number(f.flags, &f.dump, "dump", 0, math.MaxUint64)
	f.BoolVar(&f.syncTest, "sync-test", false, "")
	f.BoolVar(&f.frames, "frames", false, "")
	f.BoolVar(&f.json, "json", false, "")
	f.mode("diff")
	f.mode("inspect")
	f.mode("recover")
	if err := t.parse(f.flags); err != nil {
		return err
	}

	const withGame = " scenario config max-bytes json"
	in := func(mode, allowed string, operands int, command func(*replayFlags) error) error {
		if err := t.restrict(f.flags, mode, allowed, operands); err != nil {
			return err
		}
		return command(f)
	}
	switch {
	case f.given["diff"] && (f.given["log"] || f.given["expect"]):
		return t.usageError("--diff is mutually exclusive with --log/--expect")
	case f.given["diff"]:
		return in("--diff", "diff entries html"+withGame, math.MaxInt, t.diff)
	case f.given["inspect"]:
		return in("--inspect", "inspect frames max-bytes json", 1, t.inspect)
	case f.given["recover"]:
		return in("--recover", "recover out max-bytes json", 1, t.recoverLog)
	case f.log == "" && len(f.operands) > 0:
		return t.usageError("a mode and its logs are required: to play one, give --log %s", text.Word(f.operands[0]))
	case f.log == "" && !t.builtIn:
		return t.usageError("a mode and its logs are required, such as --log LOG")
	case f.log == "":
		return t.usageError("nothing to do: --log and, unless the game is built in with its default config, --config are required")
	case f.syncTest:
		return in("--sync-test", "log sync-test depth entries seed"+withGame, 0, t.syncTest)
	case f.given["dump"]:
		return in("--dump", "log dump seed"+withGame, 0, t.dump)
	}
	return in("a plain replay", "log expect seed"+withGame, 0, func(f *replayFlags) error { return t.playLog(f, takeStdin()) })
}

// openLog checks the log of --log whole, and finds its game.
func (t *tool) openLog(f *replayFlags) (sim.Game, *replay.Log, error) {
	log, err := replay.Open(f.log, f.maxBytes)
	if err != nil {
		return sim.Game{}, nil, at("log", err)
	}
	game, err := t.gameForLogs(f.gameFlags, log)
	// Playing checks all but the seed. Setting the game up only for a check
	// would disturb one that keeps package-level state.
	if err == nil && game.Config.Seed != log.Identity().Seed {
		err = t.rejected(log.Check(game))
	}
	if err != nil {
		log.Close()
		return game, nil, err
	}
	return game, log, nil
}

// rejected reports why logs could not be played.
func (t *tool) rejected(err error) error {
	all := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		all = joined.Unwrap()
	}
	var reported bool
	for _, each := range all {
		if mismatch, ok := errors.AsType[*replay.IdentityError](each); ok {
			t.sayIdentity(mismatch)
			reported = true
		}
	}
	if reported {
		return exitTrouble
	}
	if _, ok := errors.AsType[*replay.FormatError](err); ok {
		return at("log", err)
	}
	return at("engine", err)
}

func (t *tool) sayIdentity(e *replay.IdentityError) {
	t.say("%s", fault.Detail(e))
	config := identityRows(e.Game)
	for i, row := range identityRows(e.Log) {
		verdict := "match"
		if row != config[i] {
			verdict = "DIFFERS"
		}
		t.detail("%-20s %s  log=%s  config=%s", row[0], verdict, row[1], config[i][1])
	}
	if e.Log.Seed != e.Game.Seed {
		t.say("to play it with its own seed, give --seed 0x%x", e.Log.Seed)
	} else if e.Log.SchemaHash == e.Game.SchemaHash {
		t.say("give the config that it was recorded with in --config")
	}
}

func identityRows(id replay.Identity) [][2]string {
	return [][2]string{
		{"seed", hex16(id.Seed)},
		{"tick_rate_hz", fmt.Sprint(id.TickRate)},
		{"component_schema_hash", hex16(id.SchemaHash)},
		{"math_backend_id", fmt.Sprint(uint32(id.Backend))},
		{"config_hash", hex16(id.ConfigHash)},
	}
}

func hex16(n uint64) string { return fmt.Sprintf("%016x", n) }

// failedTick returns the failure of a tick, or nil. One of Setup does not
// count, because then nothing could be played.
func failedTick(err error) *sim.TickError {
	if failure, ok := errors.AsType[*sim.TickError](err); ok && failure.Tick > 0 {
		return failure
	}
	return nil
}

// stopped reports why a mode other than a plain replay has no answer.
func (t *tool) stopped(mode string, err error, asJSON bool) error {
	failure := failedTick(err)
	if failure == nil {
		return t.rejected(err)
	}
	if asJSON {
		printJSON(t, stoppedJSON{mode, "failed", failureToJSON(failure)})
	}
	t.complain(err)
	fmt.Fprintf(t.stderr, "%s result=failed\n", t.name)
	return exitFailure
}
