package whycmd

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/check/matrix"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/find"
	"github.com/laige-go/laige/internal/protocol"
)

// A game is a program that the checks can run.
type game struct {
	*locate.Side

	// builds is nil for a program that was given ready.
	builds  matrix.Builds
	targets []string

	// root is the folder that stands for ours, in a copy of another revision.
	root string
}

// errNoGame is for a command that names no game, in a folder that has none.
var errNoGame = errors.New("there is no game here; run this in its Go module, or name it with --package, --run or --build")

// goTargets are the likeliest and cheapest first.
var goTargets = []string{"nofma", "amd64v3", "386", "arm64", "noopt", "wasm"}

// openGame finds and builds the game. If it is for a box, it is of that box's revision.
func (q *inquiry) openGame(box *boxInfo) (*game, error) {
	q.Stderr.Status("building the game")
	switch {
	case runFlag.Given(q.Tool):
		return &game{Side: &locate.Side{Scenario: detcheck.Scenario{Path: runFlag.Get(q.Tool), Args: q.Trailing}}}, nil
	case buildFlag.Given(q.Tool):
		compilers, err := matrix.NewCompilers(q.ctx, buildFlag.Get(q.Tool), q.Trailing, cli.Timeout.Get(q.Tool))
		if err != nil {
			return nil, err
		}
		q.atEnd(compilers.Close)
		return &game{Side: compilers.Native(), builds: compilers, targets: matrix.CompilerTargets}, nil
	case box != nil && !box.build.IsGo():
		return nil, errNoGame
	}
	pkg, err := q.findPackage(box)
	if err != nil {
		return nil, err
	}
	if box != nil {
		if g := q.buildRevision(pkg, *box); g != nil {
			return g, nil
		}
	}
	return q.buildPackage(pkg)
}

func (q *inquiry) buildPackage(pkg string) (*game, error) {
	m, err := matrix.New(q.ctx, pkg, q.Trailing)
	if err != nil {
		return nil, err
	}
	q.atEnd(m.Close)
	return &game{Side: m.Native(), builds: m, targets: goTargets}, nil
}

// findPackage returns the Go game that is named, or else the only one that can be meant.
func (q *inquiry) findPackage(box *boxInfo) (string, error) {
	if named := cmp.Or(packageFlag.Get(q.Tool), q.gameDir); named != "" {
		return named, nil
	}
	all, err := gobuild.FindGames(q.ctx)
	if err != nil || len(all) == 0 {
		return "", cmp.Or(err, errNoGame)
	}
	narrow := func(keep func(gobuild.Game) bool) {
		if kept := slices.DeleteFunc(slices.Clone(all), func(g gobuild.Game) bool { return !keep(g) }); len(kept) > 0 && len(all) > 1 {
			all = kept
		}
	}
	if box != nil {
		narrow(func(g gobuild.Game) bool { return g.Mentions(box.game) })
	}
	narrow(func(g gobuild.Game) bool { return !filepath.IsAbs(cli.NearPath(g.Dir, ".")) })
	narrow(func(g gobuild.Game) bool { return cli.NearPath(g.Dir, ".") == "." })
	if len(all) == 1 {
		return all[0].Dir, nil
	}
	var dirs []string
	for _, g := range all {
		dir := cli.NearPath(g.Dir, ".")
		if !filepath.IsAbs(dir) {
			dir = "./" + dir
		}
		dirs = append(dirs, dir)
	}
	q.Next = nextStep{"name the game, as in", q.again(append([]string{"--package=" + dirs[0]}, q.Operands...)...)}
	return "", fmt.Errorf("the module has %d games, so choose one with --package: %s", len(dirs), strings.Join(dirs, ", "))
}

// program returns the game's command.
func (q *inquiry) program(g *game) protocol.Program {
	return protocol.Program{Scenario: protocol.Scenario(g.Scenario), Dir: g.Dir, Timeout: cli.Timeout.Get(q.Tool), Stderr: q.stderr.File()}
}

// drive starts the game for a check. An error has what the game printed last.
func (q *inquiry) drive(p protocol.Program, check func(protocol.Player) error) error {
	q.stderr.Reset()
	return q.stderr.Explain(p.Run(q.ctx, check))
}

// tryArguments gives the game the first list of arguments with which a function succeeds. Otherwise
// it leaves them as they were, and returns the error for those.
func (g *game) tryArguments(try func() error, others ...[]string) error {
	own := g.Scenario.Args
	err := try()
	for _, args := range others {
		if err == nil {
			break
		}
		g.Scenario.Args = args
		if try() == nil {
			return nil
		}
	}
	g.Scenario.Args = own
	return err
}

// subcommand returns the command for one of the tools in a Go game's program.
func (g *game) subcommand(words ...string) []string {
	// Only the name of one of its games may stand before that.
	name := g.Scenario.Args[:min(len(g.Scenario.Args), 1)]
	if len(name) > 0 && strings.HasPrefix(name[0], "-") {
		name = nil
	}
	return slices.Concat([]string{proc.Locate(g.Scenario.Path)}, name, words)
}

// playLog makes a log the game's input.
func (g *game) playLog(path string) {
	path, _ = filepath.Abs(path) // It has been opened, so there is a working directory.
	g.Scenario.Args = append(slices.Clip(g.Scenario.Args), "--log="+path)
}

// findLines adds the source lines for the answer's report.
func (q *inquiry) findLines(g *game, job locate.Job) {
	if hasMarks := job.Box != nil && len(job.Box.Result.Source.Lines) > 0; !hasMarks && !job.Sides[0].HasSource() {
		q.note("for the source line, give the game's package in place of its program")
		return
	}
	job.Report, job.Timeout, job.Status = q.Report, cli.Timeout.Get(q.Tool), q.Stderr.Status
	q.setSource(find.Lines(q.ctx, job), cmp.Or(g.root, "."))
}
