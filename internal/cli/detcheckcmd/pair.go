package detcheckcmd

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/locate"
)

// sideFlags are the flags that describe one side.
type sideFlags struct {
	program, argument *cli.Value[string]
	launcher          *cli.Value[[]string]
}

var sideA, sideB = newSideFlags("a"), newSideFlags("b")

func newSideFlags(letter string) sideFlags {
	return sideFlags{
		program:  cli.Path("run-" + letter),
		argument: cli.NewValue("arg-"+letter, "", func(s string) (string, bool) { return s, true }),
		launcher: cli.NewValue("exec-"+letter, "a command with closed quotes", splitWords),
	}
}

func (s sideFlags) scenario(t *cli.Tool) detcheck.Scenario {
	return detcheck.Scenario{Path: s.program.Get(t), Args: append(s.argument.All(t), t.Trailing...), Launcher: s.launcher.Get(t)}
}

var pairMode = cli.Mode{
	Name:     "--run-a and --run-b",
	Check:    needPair,
	Flags:    scenarioFlags(censusFlag, locateFlag, sideA.program, sideA.argument, sideA.launcher, sideB.program, sideB.argument, sideB.launcher),
	Trailing: true,
	Help:     "  --run-a=BIN --run-b=BIN         compare the hashes that two programs print\n",
	Run:      supervised(runPair),
}

func needPair(t *cli.Tool) error {
	if !sideA.program.Given(t) || !sideB.program.Given(t) {
		return t.UsageError("--run-a and --run-b are required, unless you give --scenario, --compare, --package, --matrix or --build")
	}
	return cmp.Or(checkLocate(t, sideA, sideB), checkCensus(t))
}

func runPair(ctx context.Context, t *cli.Tool) error {
	a, b := sideA.scenario(t), sideB.scenario(t)
	return comparePair(ctx, t, versus([2]string{a.Path, b.Path}), [2]locate.Side{{Scenario: a}, {Scenario: b}})
}

// comparePair runs two sides and reports on them.
func comparePair(ctx context.Context, t *cli.Tool, n names, sides [2]locate.Side) error {
	if censusFlag.Get(t) {
		return takeCensus(ctx, t, n, sides[0].Scenario, sides[1].Scenario)
	}
	pager, err := newPager(t)
	if err != nil {
		return err
	}
	defer pager.close()
	p := &printer{Tool: t, names: n}
	result, err := detcheck.Run(ctx, pager.prepare(0, sides[0].Scenario), pager.prepare(1, sides[1].Scenario), optionsPrinting(t, p.verdict))
	if err == nil {
		return reportPair(ctx, p, pager, sides, result)
	}
	if parted := partedBefore(t, err); parted != nil {
		if errReport := reportPair(ctx, p, pager, sides, *parted); errReport != cli.ExitFailure {
			return errReport
		}
	}
	return err
}

// partedBefore returns the explained divergence that came before a side's failure, or nil.
// One that is not explained only gets a line on stderr, because the C++ tool prints no
// verdict for a broken side.
func partedBefore(t *cli.Tool, err error) *detcheck.Result {
	failure, _ := errors.AsType[*detcheck.ScenarioError](err)
	if failure == nil || failure.Divergence == nil {
		return nil
	}
	if failure.Divergence.Explanation == nil {
		t.Say("the sides parted at tick %d, before %s failed; for the step and the fields, add --explain", failure.Divergence.Tick, failure.Side)
		return nil
	}
	return failure.Divergence
}

// reportPair prints a verdict with its source lines and its page, and returns its exit code.
func reportPair(ctx context.Context, p *printer, pager *pager, sides [2]locate.Side, result detcheck.Result) error {
	t := p.Tool
	p.explanation(result)
	sources := findLines(ctx, t, pairJob(t, sides, result))
	if err := pager.write(p.names, result, sources); err != nil {
		return err
	}
	err := p.conclude(result, sources)
	if !result.Diverged && sides[0].Builder != nil {
		sayIfIdle(ctx, t, sides[0].Scenario)
	}
	if result.Diverged && !result.LengthDiffers() {
		sayNextCommand(t, result.Explanation, isGoProgram(sides[1].Scenario))
	}
	return err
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
