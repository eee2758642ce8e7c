package cli

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/text"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// gameFlags choose a game and its config.
type gameFlags struct {
	*flags
	scenario string
	config   string
	seed     uint64
	maxBytes int64
}

func newGameFlags(helpPage string) *gameFlags {
	g := &gameFlags{flags: newFlags(helpPage)}
	g.text(&g.scenario, "scenario", "a name")
	g.path(&g.config, "config")
	g.flags.seed(&g.seed)
	number(g.flags, &g.maxBytes, "max-bytes", 0, math.MaxInt64)
	return g
}

// chooseGame returns the game that the flags ask for, with its config. Without
// a word from them, the tools play the built-in named fallback.
func (t *tool) chooseGame(g *gameFlags, fallback string) (sim.Game, error) {
	name := g.scenario
	switch {
	case name != "":
	case !t.builtIn:
		name = t.games[0].Name
	case g.config != "":
		name = "empty" // as in C++
	default:
		name = fallback
	}
	game, ok := t.gameNamed(name)
	if !ok {
		return game, t.usageError("unknown scenario '%s'; choose %s%s", name, strings.Join(t.gameNames(), ", "), t.ownGameHint())
	}
	if g.config != "" {
		config, warnings, err := sim.LoadConfig(g.config, game.Config)
		if err != nil {
			return game, at("config", err)
		}
		for _, warning := range warnings {
			t.say("config: warning: %s: %s", g.config, warning)
		}
		game.Config = config
	}
	if g.given["seed"] {
		game.Config.Seed = g.seed
	}
	return game, nil
}

func (t *tool) ownGameHint() string {
	if !t.builtIn {
		return ""
	}
	return ", or use your game's own program: mygame " + strings.TrimPrefix(t.name, "laige-")
}

func (t *tool) gameNamed(name string) (sim.Game, bool) {
	i := slices.IndexFunc(t.games, func(g sim.Game) bool { return g.Name == name })
	if i < 0 {
		return sim.Game{}, false
	}
	game := t.games[i]
	game.Logger = t.logger
	return game, true
}

func (t *tool) gameNames() (names []string) {
	for _, g := range t.games {
		names = append(names, g.Name)
	}
	return names
}

// listGames answers a program with several games that was given none.
func (t *tool) listGames() error {
	t.name = t.self[0]
	if len(t.args) == 1 && (t.args[0] == "-h" || t.args[0] == "--help") {
		t.print("Usage: %s GAME [run|replay|fuzz] [flags]\n\nGAME --help lists the flags. The games:\n  %s\n", t.name, strings.Join(t.gameNames(), "\n  "))
		return nil
	}
	return t.usageError("the first argument must be a game: %s", strings.Join(t.gameNames(), ", "))
}

// gameForLogs is chooseGame for playing logs. Unless a flag sets the seed,
// it is that of the first log.
func (t *tool) gameForLogs(g *gameFlags, logs ...*replay.Log) (sim.Game, error) {
	var recognized string
	if t.builtIn && g.scenario == "" && g.config == "" {
		if recognized = t.recognize(logs); recognized == "" {
			return sim.Game{}, t.usageError("no built-in game has this log's identity with its default config, so --log and --config are required; " +
				"add --scenario if the game is not empty, or use your game's own program: mygame replay")
		}
	}
	game, err := t.chooseGame(g, recognized)
	if err != nil {
		return game, err
	}
	if g.config == "" && !g.given["seed"] {
		game.Config.Seed = logs[0].Identity().Seed
	}
	// Other games can share the identity of empty, and would pass unseen.
	if t.builtIn && g.scenario == "" && game.Name == "empty" && slices.ContainsFunc(logs, hasInput) {
		return game, at("log", fault.Invalid.Errorf("the log has input in it, which the game empty would ignore; "+
			"name its game with --scenario (%s), or use your game's own program", strings.Join(t.gameNames(), ", ")))
	}
	return game, nil
}

func (t *tool) recognize(logs []*replay.Log) string {
	for _, log := range logs {
		for _, game := range t.games {
			if game.Config.Seed = log.Identity().Seed; log.Check(game) == nil {
				return game.Name
			}
		}
	}
	return ""
}

func hasInput(log *replay.Log) bool { return log.InputSize() > 0 }

// replayCommand returns the command that plays a log made under these flags.
func (t *tool) replayCommand(g *gameFlags, game sim.Game, log string, more ...string) string {
	if strings.HasPrefix(log, "-") {
		log = "./" + log
	}
	args := []string{"--log", log}
	if t.builtIn {
		args = append(args, "--scenario", game.Name)
	}
	if g.config != "" {
		args = append(args, "--config", g.config, "--seed", strconv.FormatUint(game.Config.Seed, 10))
	}
	if g.maxBytes > replay.DefaultMaxBytes {
		args = append(args, "--max-bytes", strconv.FormatInt(g.maxBytes, 10))
	}
	return shellLine(t.sibling("replay"), args, more)
}

func (t *tool) sayGame(name string) { t.say("game %s", text.Word(name)) }
