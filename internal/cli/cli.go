// Package cli holds the command lines: the four tools, and the program that
// laige.Main makes of a game. It alone prints and chooses exit codes.
package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/laige-go/laige/internal/tool/games"
	"github.com/laige-go/laige/internal/tool/parsefuzz"
	"github.com/laige-go/laige/sim"
)

// Run is laige-run. Like the other entry points, it takes os.Args and returns
// the exit code.
func Run(args []string) int { return builtIn("laige-run", args).main((*tool).run) }

// Replay is laige-replay.
func Replay(args []string) int { return builtIn("laige-replay", args).main((*tool).replay) }

// Detcheck is laige-detcheck.
func Detcheck(args []string) int { return builtIn("laige-detcheck", args).main((*tool).detcheck) }

// Fuzz is laige-fuzz.
func Fuzz(args []string) int { return FuzzParsers(parsefuzz.Targets(), args) }

// FuzzParsers is laige-fuzz with other parsers, such as one broken on purpose.
func FuzzParsers(parsers []parsefuzz.Target, args []string) int {
	t := builtIn("laige-fuzz", args)
	t.parsers = parsers
	return t.main((*tool).fuzz)
}

// Game is a game's own program.
func Game(choices []sim.Game, args []string) int {
	t := &tool{name: cmp.Or(choices[0].Name, "laige"), games: choices, argv: args, args: args[1:], self: args[:1]}
	if len(choices) > 1 {
		i := slices.IndexFunc(choices, func(g sim.Game) bool { return len(t.args) > 0 && g.Name == t.args[0] })
		if i < 0 {
			return t.main((*tool).listGames)
		}
		t.name, t.games, t.args, t.self = choices[i].Name, choices[i:i+1], args[2:], args[:2]
	}
	subcommands := map[string]func(*tool) error{"run": (*tool).run, "replay": (*tool).replay, "fuzz": (*tool).fuzz}
	if len(t.args) > 0 && subcommands[t.args[0]] != nil {
		name := t.args[0]
		// Messages keep the tool's name, so one grep fits both forms.
		t.name, t.args, t.self = "laige-"+name, t.args[1:], args[:len(t.self)+1]
		t.subcommand = true
		return t.main(subcommands[name])
	}
	return t.main((*tool).scenario)
}

// A tool is one run of a command line.
type tool struct {
	name       string   // that starts each message
	argv       []string // the whole command
	self       []string // the part of it that selects this tool
	args       []string // the rest
	builtIn    bool
	subcommand bool
	games      []sim.Game
	parsers    []parsefuzz.Target

	realStdout *os.File
	stdout     *bufio.Writer
	flushing   sync.Mutex // guards stdout once hashOutput has been called
	stderr     *console
	logger     *slog.Logger
	logLevel   slog.LevelVar
}

func builtIn(name string, args []string) *tool {
	return &tool{name: name, argv: args, self: args[:1], args: args[1:], builtIn: true, games: games.All()}
}

func (t *tool) main(command func(*tool) error) int {
	reportBrokenPipes()
	// A game's debugging prints must not land in a hash stream.
	t.realStdout, os.Stdout = os.Stdout, os.Stderr
	t.stderr = newConsole(os.Stderr)
	t.stdout = bufio.NewWriterSize(t.stderr.share(t.realStdout), 32<<10)
	t.logLevel.Set(slog.LevelWarn)
	t.logger = slog.New(slog.NewTextHandler(t.stderr, &slog.HandlerOptions{Level: &t.logLevel, ReplaceAttr: withoutTime}))

	err := command(t)
	t.stderr.clearProgress()
	code, quiet := errors.AsType[exitCode](err)
	if lost := t.flush(); lost != nil {
		err, quiet = lost, false // it outranks any verdict, which nobody has seen
	}
	if err != nil && !quiet {
		t.complain(err)
		return 2
	}
	return int(code)
}

// An exitCode ends a command that has already said why. Any other error is
// printed, and exits with 2.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit code ", int(c)) }

const (
	exitOK      exitCode = 0
	exitFailure exitCode = 1 // the check ran, and its answer is no
	exitTrouble exitCode = 2 // the check could not be made
)

func failIf(failed bool) error {
	if failed {
		return exitFailure
	}
	return nil
}

// interruptible returns a context that ends at Ctrl-C or SIGTERM.
func interruptible() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), append([]os.Signal{os.Interrupt, syscall.SIGTERM}, hangUp()...)...)
	// If cleaning up gets stuck, a later signal kills. Not one at once, which
	// is how timeout and some shells send the first.
	context.AfterFunc(ctx, func() { time.AfterFunc(2*patience, stop) })
	return ctx, stop
}

func withoutTime(_ []string, a slog.Attr) slog.Attr {
	if a.Key == slog.TimeKey {
		return slog.Attr{}
	}
	return a
}
