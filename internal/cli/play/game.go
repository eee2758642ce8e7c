// Package play holds what the commands that play a game have in common:
// choosing the game, opening its logs, and reporting on a run.
package play

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// The flags that choose a game and its config, and cap its files.
var (
	Scenario = cli.Text("scenario", "a name")
	Config   = cli.Path("config")
	MaxBytes = cli.Number[int64]("max-bytes", 0, math.MaxInt64)

	// Headless is what the C++ laige-run calls --config.
	Headless = cli.Path("headless")
)

// GameFlags returns the flags of a mode that plays a game, after the mode's own.
func GameFlags(own ...cli.Flag) []cli.Flag { return append(own, Scenario, Config, MaxBytes) }

// ConfigPath returns the config file that the flags name, or "".
func ConfigPath(t *cli.Tool) string { return cmp.Or(Config.Get(t), Headless.Get(t)) }

// PipeCap returns how much text may come from a pipe. A small --max-bytes is
// meant for the log, and does not lower it.
func PipeCap(t *cli.Tool) int64 { return max(MaxBytes.Get(t), replay.DefaultMaxBytes) }

// ChooseGame returns the game that the flags ask for, with its config and
// seed. Without a word from them, a standalone tool plays the one named fallback.
func ChooseGame(t *cli.Tool, fallback string) (sim.Game, error) {
	name := fallback
	switch {
	case Scenario.Given(t):
		name = Scenario.Get(t)
	case t.Kind != cli.Standalone:
		name = t.Games[0].Name
	case ConfigPath(t) != "":
		name = "empty" // That is the game of the C++ tools.
	}
	game, ok := GameNamed(t, name)
	if !ok {
		return game, t.UsageError("unknown scenario '%s'; choose %s%s", name, strings.Join(GameNames(t), ", "), OwnGameHint(t))
	}
	game, err := Configure(t, game)
	if cli.Seed.Given(t) {
		game.Config.Seed = cli.Seed.Get(t)
	}
	return game, err
}

// Configure returns the game with the config file applied, if there is one.
func Configure(t *cli.Tool, game sim.Game) (sim.Game, error) {
	path := ConfigPath(t)
	if path == "" {
		return game, nil
	}
	config, warnings, err := game.LoadConfig(path)
	if err != nil {
		return game, cli.InStage("config", err)
	}
	for _, warning := range warnings {
		t.Say("config: warning: %s: %s", path, warning)
	}
	game.Config = config
	return game, nil
}

// OwnGameHint tells the user of a standalone tool where to find it for another game.
func OwnGameHint(t *cli.Tool) string {
	if t.Kind != cli.Standalone {
		return ""
	}
	return ", or use your game's own program: mygame " + strings.TrimPrefix(t.Name, "laige-")
}

// GameNamed returns one of the tool's games, which then logs to the tool's stderr.
func GameNamed(t *cli.Tool, name string) (sim.Game, bool) {
	i := slices.IndexFunc(t.Games, func(g sim.Game) bool { return g.Name == name })
	if i < 0 {
		return sim.Game{}, false
	}
	game := t.Games[i]
	game.Logger = t.Logger
	return game, true
}

// GameNames lists the tool's games.
func GameNames(t *cli.Tool) []string {
	var names []string
	for _, g := range t.Games {
		names = append(names, g.Name)
	}
	return names
}

// SayGame names the game that was played, since the tool may have chosen it.
func SayGame(t *cli.Tool, game sim.Game) { t.Say("game %s", text.Word(game.Name)) }

// GameForLogs is [ChooseGame] for playing logs. Unless a flag sets the seed,
// it comes from the first log.
func GameForLogs(t *cli.Tool, logs ...*replay.Log) (sim.Game, error) {
	guessing := t.Kind == cli.Standalone && !Scenario.Given(t)
	var recognized string
	if guessing && ConfigPath(t) == "" {
		recognized = recognize(t.Games, logs)
		if recognized == "" {
			return sim.Game{}, t.UsageError("no built-in game has this log's identity with its default config, so --log and --config are required; " +
				"add --scenario if the game is not empty, or use your game's own program: mygame replay. " +
				"With laige.h, look at a box instead: SCENARIO --log LOG --blackbox BOX")
		}
	}
	game, err := ChooseGame(t, recognized)
	if err != nil {
		return game, err
	}
	if ConfigPath(t) == "" && !cli.Seed.Given(t) {
		game.Config.Seed = logs[0].Identity().Seed
	}
	// Other games can share the identity of empty, and would pass unseen.
	if guessing && game.Name == "empty" && slices.ContainsFunc(logs, hasInput) {
		return game, cli.InStage("log", fault.Invalid.Errorf("the log has input in it, which the game empty would ignore; "+
			"name its game with --scenario (%s), or use your game's own program", strings.Join(GameNames(t), ", ")))
	}
	return game, nil
}

// recognize names the first game that one of the logs fits, or returns "".
func recognize(games []sim.Game, logs []*replay.Log) string {
	for _, log := range logs {
		for _, game := range games {
			game.Config.Seed = log.Identity().Seed
			if log.Check(game) == nil {
				return game.Name
			}
		}
	}
	return ""
}

func hasInput(log *replay.Log) bool { return log.InputSize() > 0 }

// ReplayCommand returns the command that plays a log that this tool has made.
func ReplayCommand(t *cli.Tool, game sim.Game, log string, more ...string) string {
	if strings.HasPrefix(log, "-") {
		log = "./" + log
	}
	args := []string{"--log", log}
	if t.Kind == cli.Standalone {
		args = append(args, "--scenario", game.Name)
	}
	if config := ConfigPath(t); config != "" {
		args = append(args, "--config", config, "--seed", strconv.FormatUint(game.Config.Seed, 10))
	}
	if maxBytes := MaxBytes.Get(t); maxBytes > replay.DefaultMaxBytes {
		args = append(args, "--max-bytes", strconv.FormatInt(maxBytes, 10))
	}
	return cli.ShellLine(t.Sibling("replay"), args, more)
}
