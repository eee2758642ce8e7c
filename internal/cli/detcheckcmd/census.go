package detcheckcmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/proc"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/census"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/protocol"
)

var censusFlag = cli.Switch("census")

// checkCensus refuses the flags that a census would ignore.
func checkCensus(t *cli.Tool) error {
	if censusFlag.Get(t) && (explains(t) || repeatFlag.Given(t) || serialFlag.Given(t) || !t.Filter().IsZero()) {
		return t.UsageError("--census does not go with --explain, --locate, --html, --repeat, --serial, --only or --ignore")
	}
	return checkEntries(t)
}

type censusJSON struct {
	Mode     string            `json:"mode"`
	Scenario string            `json:"scenario"`
	Result   string            `json:"result"`
	Ticks    uint64            `json:"ticks"`
	Entries  []censusEntryJSON `json:"entries"`
}

type censusEntryJSON struct {
	Field     string `json:"field,omitempty"`
	Type      string `json:"type,omitempty"`
	FirstTick uint64 `json:"first_tick"`
	Ticks     uint64 `json:"ticks"`

	Example *censusExampleJSON `json:"example,omitempty"`
	Use     string             `json:"use,omitempty"`
}

type censusExampleJSON struct {
	Name string  `json:"name"`
	A    *string `json:"a"`
	B    *string `json:"b"`
}

func takeCensus(ctx context.Context, t *cli.Tool, n names, a, b detcheck.Scenario) error {
	result, err := compareStreams(ctx, t, a, b)
	if err != nil {
		return err
	}
	untried := findUses(ctx, t, result, [2]detcheck.Scenario{a, b})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	differs := len(result.Entries) > 0 || result.Longer != ""
	report := censusJSON{Mode: "census", Scenario: n.scenario, Result: "OK", Ticks: result.Last - result.First + 1, Entries: []censusEntryJSON{}}
	if differs {
		report.Result = "DIVERGED"
	}
	for _, e := range result.Entries {
		entry := censusEntryJSON{FirstTick: e.FirstTick, Ticks: e.Ticks, Use: e.Use}
		lines := fmt.Sprintf("%s first_tick=%d ticks=%d\n", text.Term(e.Name), e.FirstTick, e.Ticks)
		if e.IsType {
			entry.Type, lines = e.Name, "census type="+lines
		} else {
			example := explain.Field{Name: e.Example.Path.String(), A: e.Example.A.String(), B: e.Example.B.String()}
			entry.Field, entry.Example = e.Name, &censusExampleJSON{example.Name, cli.OrNull(example.A), cli.OrNull(example.B)}
			lines = fmt.Sprintf("census field=%sfield %v\n", lines, example)
		}
		report.Entries = append(report.Entries, entry)
		if !cli.JSON.Get(t) {
			t.Printf("%s", lines)
		}
	}
	if cli.JSON.Get(t) {
		cli.PrintJSON(t, report)
	}
	t.Stdout.Flush()
	adviseOnCensus(t, result, untried)
	return cli.FailIf(differs)
}

// findUses runs the sides on forged values, so each gets a folder that it may spoil.
func findUses(ctx context.Context, t *cli.Tool, result *census.Result, scenarios [2]detcheck.Scenario) error {
	progress := t.Stderr.Progress("trying the fields")
	return result.FindUses(func(side int, check func(protocol.Player) error) error {
		dir, err := os.MkdirTemp("", "laige-census")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		program := programOf(t, scenarios[side])
		program.Stderr = nil
		if program.Scenario.Path, err = filepath.Abs(proc.Locate(program.Scenario.Path)); err != nil {
			return err
		}
		if program.Dir, err = locate.NewScratch(locate.Side{}, dir); err != nil {
			return err
		}
		return program.Run(ctx, check)
	}, func(tick uint64) { progress(tick, result.Last) })
}

// compareStreams runs both scenarios to their end, and compares their states after each tick.
func compareStreams(ctx context.Context, t *cli.Tool, a, b detcheck.Scenario) (*census.Result, error) {
	var sides [2]source.Source
	for i, scenario := range []detcheck.Scenario{a, b} {
		side := namedSide{name: "run-" + protocol.SideName(i)}
		program := programOf(t, scenario)
		program.Bound = program.Limit(ctx, maxTicksFlag.Get(t))
		process, err := program.Start(ctx, i)
		if err != nil {
			return nil, side.blame(err)
		}
		defer process.Close()
		if side.Source, err = process.Stream(); err != nil {
			return nil, side.blame(err)
		}
		sides[i] = side
	}
	progress := t.Stderr.Progress("checking")
	result, err := census.Take(sides[0], sides[1], func(tick uint64) { progress(tick, 0) })
	return result, cmp.Or(ctx.Err(), err)
}

// A namedSide puts its name in its errors.
type namedSide struct {
	source.Source
	name string
}

func (s namedSide) blame(err error) error { return &detcheck.ScenarioError{Side: s.name, Err: err} }

func (s namedSide) Next() (*journal.Tick, error) {
	tick, err := s.Source.Next()
	if err != nil && err != io.EOF {
		err = s.blame(err)
	}
	return tick, err
}

// adviseOnCensus takes the reason why the entries could not be tried, if there is one.
func adviseOnCensus(t *cli.Tool, result *census.Result, untried error) {
	if result.Longer != "" {
		t.Say("run-%s goes on after tick %d, where the other ends", result.Longer, result.Last)
	}
	if len(result.Entries) == 0 {
		t.Say("the sides agree from tick %d to tick %d", result.First, result.Last)
		return
	}
	var used, cosmetic []*census.Entry
	var unnamed []string
	for _, e := range result.Entries {
		switch {
		case e.Use != "":
			used = append(used, e)
		case e.Skip != "":
			cosmetic = append(cosmetic, e)
		default:
			unnamed = append(unnamed, e.Name)
		}
	}
	if untried != nil {
		t.Say("no skips are offered, because it is not known which of these the rules use: %s", fault.Detail(untried))
	}
	if len(used) > 0 {
		t.Say("The rules of both sides use these. So the first is a desync, unless it only feeds what is shown, and later ones may follow from it:")
		for _, e := range used {
			t.Detail("%s, from tick %d: %s", e.Name, e.FirstTick, e.Use)
		}
	}
	if len(unnamed) > 0 && untried == nil {
		t.Say("these were not tried, because sim.Skip cannot name them; if they are only for show, take them out of the state: %s", strings.Join(unnamed, ", "))
	}
	if len(cosmetic) == 0 || untried != nil {
		return
	}
	t.Say("one side has made no use of these, at the ticks that were tried; add this to sim.Track:")
	slices.SortFunc(cosmetic, func(a, b *census.Entry) int { return strings.Compare(a.Skip, b.Skip) })
	t.Detail("sim.Skip(")
	for _, e := range cosmetic {
		if e.IsInConstant {
			t.Detail("  %q, // in a constant, which only one side changes", e.Skip)
		} else {
			t.Detail("  %q, // from tick %d", e.Skip, e.FirstTick)
		}
	}
	t.Detail("),")
}
