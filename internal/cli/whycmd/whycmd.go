// Package whycmd is laige-why, the one command for a person with a desync.
//
// It has no check of its own. It sorts the files by their content (files.go), finds the game
// (game.go) at the right revision (revision.go), and runs the checks that fit (boxes.go, folder.go,
// logs.go and sweep.go). They fill in one answer (answer.go), which the terminal, the page and
// the JSON all print.
package whycmd

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/internal/state/canon"
)

// Command is laige-why.
var Command = &cli.Command{
	Name: "why",
	Modes: []cli.Mode{{
		Name:     "--play",
		Chosen:   playFlag.Get,
		Check:    checkGameFlags,
		Flags:    []cli.Flag{playFlag, packageFlag, htmlFlag, cli.JSON},
		Trailing: true,
		Run:      playClient,
	}, {
		Name:     "an explanation",
		Check:    checkGameFlags,
		Flags:    []cli.Flag{packageFlag, runFlag, buildFlag, htmlFlag, cli.JSON, cli.Timeout},
		Operands: cli.AnyOperands,
		Trailing: true,
		Run:      cli.Supervised(explainDesync),
	}},
	Usage: `Usage: $0 [FILE...] [-- arguments for the game]
       $0 --play [-- arguments for the game]

Explains a desync. Give it what you have: players' black boxes, a folder of
them, logs or baselines. With no file it runs every check on the bot's input.

`,
	Notes: `  --play             run the real client, and report each line that writes to
                     the state from outside a tick
  --package=PACKAGE  the Go game, if the module has several
  --run=PROGRAM      a game in another language, built already
  --build=COMMAND    or the command that builds it, as for laige-detcheck
  --html FILE        also write the answer as a page
  --timeout D        the longest silence of the game (default 10m)
  --json, --verbose, --version

Exit: 0 no desync, 1 a desync, 2 no verdict.

Examples:
  $0 player.lgbox
  $0 reports/
  $0 --run=./scenario host.lgbox guest.lgbox
`,
}

var (
	packageFlag = cli.Text("package", "a Go package")
	runFlag     = cli.Path("run")
	buildFlag   = cli.Text("build", "a command")
	htmlFlag    = cli.Path("html")

	gameFlags = []*cli.Value[string]{packageFlag, runFlag, buildFlag}
)

func checkGameFlags(t *cli.Tool) error {
	if len(givenGameFlags(t)) > 1 {
		return t.UsageError("name the game with only one of --package, --run and --build")
	}
	return t.ProtectOutput(htmlFlag, safefile.Page, append([]string{runFlag.Get(t)}, t.Operands...)...)
}

// givenGameFlags returns the flags that name the game, as they would be typed.
func givenGameFlags(t *cli.Tool) (words []string) {
	for _, flag := range gameFlags {
		if flag.Given(t) {
			words = append(words, "--"+flag.Name()+"="+flag.Get(t))
		}
	}
	return words
}

// An inquiry is one run of the command. Close it.
type inquiry struct {
	*cli.Tool
	ctx context.Context

	files
	answer

	// scratch is a temporary folder, and stderr takes what the game prints.
	scratch string
	stderr  *proc.Transcript

	// During a sweep, stage says how far it has got. The checks leave the length of a run, and the game's schema.
	stage  string
	lines  uint64
	schema *canon.Schema

	// cleanups run in reverse when the inquiry ends.
	cleanups []func()
}

func newInquiry(ctx context.Context, t *cli.Tool) (*inquiry, error) {
	scratch, err := os.MkdirTemp("", "laige-why-")
	if err != nil {
		return nil, fault.IO.Wrap(err)
	}
	q := &inquiry{Tool: t, ctx: ctx, scratch: scratch, stderr: proc.NewTranscript()}
	q.atEnd(func() { os.RemoveAll(scratch) })
	q.atEnd(q.stderr.Close)
	if htmlFlag.Given(t) {
		// Every program that is started inherits this, and leaves its latest ticks if it parts from another.
		return q, os.Setenv(protocol.WindowVariable, scratch)
	}
	return q, nil
}

func (q *inquiry) atEnd(cleanup func()) { q.cleanups = append(q.cleanups, cleanup) }

func (q *inquiry) close() {
	for _, cleanup := range slices.Backward(q.cleanups) {
		cleanup()
	}
}

func explainDesync(ctx context.Context, t *cli.Tool) error {
	q, err := newInquiry(ctx, t)
	if err != nil {
		return err
	}
	defer q.close()
	err = q.investigate()
	if ctx.Err() != nil && q.Result != diverged {
		return ctx.Err()
	}
	if err != nil {
		q.giveUp(err)
	}
	return q.print()
}

// investigate fills in the answer. Its error is why there is no verdict.
func (q *inquiry) investigate() error {
	q.sortFiles()
	switch {
	case len(q.boxes) > 0:
		return q.explainBoxes()
	case len(q.logs)+len(q.baselines) > 0:
		return q.explainRecordings()
	case len(q.Operands) > 0 && (q.gameDir == "" || len(q.Warnings) > 0):
		return errors.New("none of the files is a black box, a log or a baseline that can be read")
	}
	g, err := q.openGame(nil)
	if err != nil {
		return err
	}
	return q.sweep(g, "the bot's input")
}

// print prints the answer in each form that is wanted, and returns its exit code.
func (q *inquiry) print() error {
	if cli.JSON.Get(q.Tool) {
		cli.PrintJSON(q.Tool, q.answer.toJSON())
	} else {
		q.answer.write(newScreen(q.Stdout))
	}
	if htmlFlag.Given(q.Tool) {
		q.Stdout.Flush()
		q.Stderr.Status("making the page")
		if err := q.answer.toPage().Save(htmlFlag.Get(q.Tool)); err != nil {
			return cli.InStage("html", err)
		}
	}
	return map[result]cli.ExitCode{agreed: cli.ExitOK, diverged: cli.ExitFailure, noVerdict: cli.ExitTrouble}[q.Result]
}

// again returns this command with other operands. It keeps the game and its arguments.
func (q *inquiry) again(operands ...string) string {
	words := slices.Concat(q.Self, givenGameFlags(q.Tool), operands)
	if q.gameDir != "" && !slices.Contains(operands, q.gameDir) {
		words = append(words, q.gameDir)
	}
	if len(q.Trailing) > 0 {
		words = slices.Concat(words, []string{"--"}, q.Trailing)
	}
	return cli.ShellLine(words)
}
