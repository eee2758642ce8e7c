package detcheckcmd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/base/gobuild"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/locate"
)

// packageFlag names the package of both sides.
var packageFlag = cli.Text("package", "a Go package")

// sideFlags are the flags that describe one side.
type sideFlags struct {
	program, pkg, build, argument *cli.Value[string]
	launcher                      *cli.Value[[]string]
}

var sideA, sideB = newSideFlags("a"), newSideFlags("b")

func newSideFlags(letter string) sideFlags {
	return sideFlags{
		program:  cli.Path("run-" + letter),
		pkg:      cli.Text("package-"+letter, "a Go package"),
		build:    cli.Text("build-"+letter, "a command"),
		argument: cli.NewValue("arg-"+letter, "", func(s string) (string, bool) { return s, true }),
		launcher: cli.NewValue("exec-"+letter, "a command with closed quotes", splitWords),
	}
}

func (s sideFlags) scenario(t *cli.Tool) detcheck.Scenario {
	return detcheck.Scenario{Path: s.program.Get(t), Args: append(s.argument.All(t), t.Trailing...), Launcher: s.launcher.Get(t)}
}

// label returns a side's name with its own launcher and arguments, which may be all that tells it from the other.
func (s sideFlags) label(t *cli.Tool, name string) string {
	return strings.Join(slices.Concat(s.launcher.Get(t), []string{name}, s.argument.All(t)), " ")
}

// name returns the package, the command or the program that was given for the side.
func (s sideFlags) name(t *cli.Tool) string {
	return cmp.Or(packageFlag.Get(t), s.pkg.Get(t), buildFlag.Get(t), s.build.Get(t), s.program.Get(t))
}

// withSides calls run with the given sides, of which it first builds those that are no programs yet.
func withSides(ctx context.Context, t *cli.Tool, given []sideFlags, run func([2]locate.Side) error) error {
	var sides [2]locate.Side
	built := map[string]locate.Side{}
	for i, flags := range given {
		sides[i].Scenario = flags.scenario(t)
		if flags.program.Given(t) {
			continue
		}
		build, isBuilt := built[flags.name(t)]
		switch {
		case isBuilt:
		case buildFlag.Given(t) || flags.build.Given(t):
			compilers, err := buildNative(ctx, t, flags.name(t))
			if err != nil {
				return err
			}
			defer compilers.Close()
			build = *compilers.Native()
		default:
			t.Stderr.Status("building")
			var err error
			build.Builder, build.Scenario.Path, err = gobuild.Native(ctx, flags.name(t))
			if err != nil {
				return cli.InStage("package", err)
			}
			defer build.Builder.Close()
		}
		built[flags.name(t)] = build
		sides[i].Builder, sides[i].Toolchain, sides[i].Scenario.Path = build.Builder, build.Toolchain, build.Scenario.Path
	}
	return run(sides)
}

// splitWords splits a launcher at spaces, as go test -exec does: a word may be
// in single or double quotes, without escapes. It refuses an open quote.
func splitWords(s string) (words []string, ok bool) {
	rest := strings.TrimSpace(s)
	for rest != "" {
		var word string
		if quote := rest[:1]; quote == `"` || quote == "'" {
			var closed bool
			word, rest, closed = strings.Cut(rest[1:], quote)
			if !closed {
				return nil, false
			}
		} else {
			word, rest, _ = strings.Cut(rest, " ")
		}
		words = append(words, word)
		rest = strings.TrimSpace(rest)
	}
	return words, len(words) > 0
}
