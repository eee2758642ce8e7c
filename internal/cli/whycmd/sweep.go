package whycmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/mutate"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/fuzz"
	"github.com/laige-go/laige/internal/check/matrix"
	"github.com/laige-go/laige/internal/check/synctest"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/cli/fuzzcmd"
	"github.com/laige-go/laige/internal/cli/play"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/page"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/replay"
)

// A check looks for a desync in a game. It either makes that the verdict, or adds itself to those that were tried.
type check func(*game) error

// sweep runs every check on an input, cheapest first, until one fails.
func (q *inquiry) sweep(g *game, input string) error {
	if err := q.settleLength(g); err != nil {
		return err
	}
	checks := []check{q.repeats, q.syncTest, q.environment}
	for _, target := range g.targets {
		checks = append(checks, q.target(target))
	}
	checks = append(checks, q.fuzz)
	defer func() { q.stage = "" }()
	for i, run := range checks {
		q.stage = fmt.Sprintf("check %d of %d, ", i+1, len(checks))
		if err := run(g); err != nil || q.ctx.Err() != nil {
			return cmp.Or(q.ctx.Err(), err)
		}
		if q.Result == diverged {
			q.Next = cmp.Or(q.Next, nextStep{"once it is mended, check again", q.again(q.Operands...)})
			return nil
		}
	}
	q.conclude(agreed, "no check found a desync on %s", input)
	q.Help = "No check here can see what only a player's machine has: writes by the renderer, the sound or the UI, " +
		"local settings and data files, the network code, or input that these runs did not have. A black box records those."
	q.Next = nextStep{"ship a black box, and give this command a player's file", q.again("player.lgbox")}
	return nil
}

// defaultTicks is the length of a run for a game that has none of its own.
const defaultTicks = "--ticks=3600"

// settleLength makes sure that the game starts, and gives it a length if it needs one for that.
func (q *inquiry) settleLength(g *game) error {
	return g.tryArguments(func() error {
		q.stderr.Reset()
		process, err := q.program(g).StartPlain(q.ctx)
		if err == nil {
			_, err = process.NextHash()
			process.Close()
		}
		if err == nil {
			return nil
		}
		// The path of a temporary build would mean nothing to the reader.
		why := strings.ReplaceAll(message(q.stderr.Explain(err)), g.Scenario.Path, filepath.Base(cmp.Or(runFlag.Get(q.Tool), "game")))
		return fmt.Errorf("the game does not start: %s. Its arguments go after --", why)
	}, append(slices.Clip(g.Scenario.Args), defaultTicks))
}

func (q *inquiry) pairOptions(work string) detcheck.Options {
	progress := q.Stderr.Progress(q.stage + work)
	q.stderr.Reset()
	return detcheck.Options{
		Timeout: cli.Timeout.Get(q.Tool), Explain: true, Entries: listedFields, Stderr: q.stderr.File(),
		Progress:      func(ticks uint64) { progress(ticks, q.lines) },
		BeforeExplain: func(detcheck.Result) { progress = q.Stderr.Progress("finding the step and the fields") },
	}
}

// A pairCheck is the outcome of comparing two runs.
type pairCheck struct {
	matrix.Check
	opts detcheck.Options
	err  error

	// name is the check's, and subject says who parts, if they do. labels name the sides.
	name, subject string
	labels        [2]string
}

// settle makes a divergence the verdict, or notes that the check has passed.
func (q *inquiry) settle(g *game, c pairCheck) error {
	if failure, ok := errors.AsType[*detcheck.ScenarioError](c.err); ok && failure.Divergence != nil {
		q.note("later, %s", message(c.err))
		c.Result, c.err = *failure.Divergence, nil
	}
	if c.err != nil {
		return fmt.Errorf("%s could not finish: %w", c.name, q.stderr.Explain(c.err))
	}
	if c.Warning != "" {
		q.note("%s", c.Warning)
	}
	if !c.Diverged {
		q.Tried = append(q.Tried, c.name)
		return nil
	}
	report := *c.Explanation
	if report.Unavailable != "" {
		report.Tick = c.Tick
	}
	if report.Cause == explain.Unstable {
		c.subject, c.labels = "the game does not repeat itself: two runs part", [2]string{"one run", "another run"}
	}
	q.setReport(c.subject, &report, c.labels[0], c.labels[1])
	scene, err := page.OfWindows(q.scratch)
	q.scene = func() (page.Scene, error) { return scene, err }
	q.findLines(g, locate.Job{Sides: c.Sides, Pair: &locate.PairEvidence{Options: c.opts, Result: c.Result}})
	return nil
}

const (
	// The game is run against itself mostRepeats times, or as often as repeatTicks ticks allow.
	mostRepeats  = 20
	leastRepeats = 2
	repeatTicks  = 20_000
)

func (q *inquiry) repeats(g *game) error {
	c := pairCheck{name: "a second run", subject: "two runs part", labels: [2]string{"one run", "another run"}, opts: q.pairOptions("repeats")}
	c.Sides = [2]locate.Side{*g.Side, *g.Side}
	c.Result, c.err = detcheck.Run(q.ctx, g.Scenario, g.Scenario, c.opts)
	if c.err == nil && !c.Diverged {
		q.lines = c.A.Ticks
		c.opts.Repeat = int(max(min(repeatTicks/q.lines, mostRepeats), leastRepeats))
		c.name = fmt.Sprintf("%d pairs of runs of %s", 1+c.opts.Repeat, text.Plural(int(q.lines-1), "tick"))
		c.Result, c.err = detcheck.Run(q.ctx, g.Scenario, g.Scenario, c.opts)
	}
	return q.settle(g, c)
}

func (q *inquiry) environment(g *game) error {
	c := pairCheck{
		name: "another time zone, locale and number of cores", subject: "a run in another environment parts from one here",
		labels: [2]string{"here", "another environment"}, opts: q.pairOptions("the environment"),
	}
	c.Check, c.err = matrix.CheckEnvironment(q.ctx, *g.Side, q.scratch, c.opts)
	return q.settle(g, c)
}

// target returns the check of one target of the matrix.
func (q *inquiry) target(name string) check {
	return func(g *game) error {
		c := pairCheck{
			name: "target " + name, subject: "the target " + name + " parts from the native build",
			labels: [2]string{"native", name}, opts: q.pairOptions("target " + name),
		}
		c.Check, c.err = g.builds.Check(q.ctx, name, c.opts)
		if found, ok := errors.AsType[*matrix.Fault](c.err); ok {
			q.note("no tick differed under the sanitizers, but they found a fault: %s", found.Complaint)
			return nil
		}
		if _, isOfRun := errors.AsType[*detcheck.ScenarioError](c.err); c.err != nil && !isOfRun {
			q.note("target %s was not checked: %s", name, message(c.err))
			return nil
		}
		return q.settle(g, c)
	}
}

func (q *inquiry) syncTest(g *game) error { return q.syncTestAt(g, replay.DefaultDepth) }

func (q *inquiry) syncTestAt(g *game, depth int) error {
	progress := q.Stderr.Progress(q.stage + "the sync test")
	program := q.program(g)
	test := synctest.Driven{Bound: program.Limit(q.ctx, 0).Check, WantsSides: htmlFlag.Given(q.Tool), Options: synctest.Options{
		Depth: depth, Limit: listedFields, Logger: slog.New(noteHandler{&q.answer}), Progress: func(done uint64) { progress(done, 0) },
	}}
	var result synctest.Result
	err := q.drive(program, func(e protocol.Player) (err error) {
		q.schema, q.Game = e.View().Schema, e.View().Schema.Game
		result, err = test.Run(e)
		return err
	})
	switch {
	case engine.IsFailure(err):
		return fmt.Errorf("the sync test could not finish: %w", err)
	case err != nil:
		q.note("the sync test was not made: %s", message(err))
	case result.Report == nil:
		q.Tried = append(q.Tried, "the sync test")
	default:
		q.setReport("a run with restores parts from a plain one", result.Report, "a plain run", "with restores")
		q.scene = func() (page.Scene, error) { return page.OfSyncTest(result) }
		test.WantsSides = false
		q.findLines(g, locate.Job{Sides: [2]locate.Side{*g.Side}, Sync: &test})
	}
	return nil
}

// A noteHandler turns a check's warnings into notes.
type noteHandler struct{ *answer }

func (noteHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
func (h noteHandler) WithAttrs([]slog.Attr) slog.Handler             { return h }
func (h noteHandler) WithGroup(string) slog.Handler                  { return h }

func (h noteHandler) Handle(_ context.Context, r slog.Record) error {
	for attribute := range r.Attrs {
		// That warning goes by the clock, and an answer must not.
		if r.Message != "replay/slow_setup" {
			h.note("%v", attribute.Value)
		}
	}
	return nil
}

const (
	fuzzRuns  = 24
	fuzzTicks = 200
)

// fuzz plays a Go game on other seeds and input.
func (q *inquiry) fuzz(g *game) error {
	if q.schema == nil || q.schema.ECS == nil {
		q.note("only a Go game can be fuzzed")
		return nil
	}
	fuzzer := fuzz.Fuzzer{
		Worker: g.subcommand("fuzz"), Config: play.ConfigOf(q.schema.Config()), Sweep: mutate.Sweep{Seed: 1, Runs: fuzzRuns, Shards: 1},
		Ticks: fuzzTicks, Jobs: runtime.GOMAXPROCS(0), Timeout: cli.Timeout.Or(time.Minute).Get(q.Tool),
		Progress: q.Stderr.Progress(q.stage + "a short fuzz"), Shrinking: func() { q.Stderr.Status("shrinking the input") },
	}
	finding, err := fuzzer.Fuzz(q.ctx)
	switch {
	case finding != nil && q.ctx.Err() == nil:
		return q.explainFinding(g, finding.Shrunk)
	case err != nil:
		q.note("the game was not fuzzed: %s", message(err))
	default:
		q.Tried = append(q.Tried, fmt.Sprintf("%d fuzzed runs of %d ticks", fuzzRuns, fuzzTicks))
	}
	return nil
}

// explainFinding saves the input that the fuzzer has found, and runs the checks on it.
func (q *inquiry) explainFinding(g *game, found fuzz.Case) error {
	path, err := fuzzcmd.Save(q.Tool, cmp.Or(q.Game, "game"), ".lgrp", found.Log())
	if err != nil {
		return err
	}
	q.note("the fuzzer has found this input, and saved it as %s", path)
	q.Next = nextStep{"once it is mended, check that input again", q.again(path)}
	if found.Failure.Kind == fuzz.Desync {
		g.Scenario.Args = g.subcommand()[1:]
		g.playLog(path)
		if err := q.syncTestAt(g, fuzz.SyncDepth); err != nil || q.Result == diverged {
			return err
		}
	}
	q.Result, q.Label = diverged, "failure"
	q.Headline = fmt.Sprintf("the game fails at tick %d of fuzzed input: %s", found.Failure.Tick, found.Failure.Message)
	return nil
}
