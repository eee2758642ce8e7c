package detcheckcmd

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/laige-go/laige/detcheck"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/state/fields"
)

// names are what a report calls a check and its two sides.
type names struct {
	scenario string
	sides    [2]string

	// peers are set if the sides are two of several.
	peers cli.Peers
}

// versus names a check after its two files.
func versus(paths [2]string) names {
	return names{scenario: filepath.Base(paths[0]) + " vs " + filepath.Base(paths[1]), sides: paths}
}

// report prints the verdict on a pair, and returns its exit code.
func report(t *cli.Tool, n names, r detcheck.Result) error {
	p := &printer{Tool: t, names: n}
	p.explanation(r)
	return p.conclude(r, proof.Chain{})
}

// A printer prints the verdict on a pair once, whether before it is explained or after.
type printer struct {
	*cli.Tool
	names   names
	printed bool
}

func (p *printer) verdict(r detcheck.Result) {
	if !p.printed {
		p.printed = true
		printVerdict(p.Tool, p.names, r)
		printFilter(p.Tool)
	}
}

// explanation prints all that is known before any source line is.
func (p *printer) explanation(r detcheck.Result) {
	if !cli.JSON.Get(p.Tool) {
		p.verdict(r)
		printExplanation(p.Tool, r)
	}
	p.names.peers.Print(p.Tool)
	p.Stdout.Flush()
	advise(p.Tool, r)
}

// conclude ends the report, and returns its exit code.
func (p *printer) conclude(r detcheck.Result, found proof.Chain) error {
	if cli.JSON.Get(p.Tool) {
		verdict := verdictToJSON(p.names.sides, r)
		verdict.LinesJSON = cli.LinesToJSON(found)
		cli.PrintJSON(p.Tool, detcheckJSON{Mode: "detcheck", Scenario: p.names.scenario, Filter: p.Filter(), verdictJSON: verdict, PeersJSON: p.names.peers.JSON()})
	}
	if repeat := repeatFlag.Get(p.Tool); r.Diverged && repeat > 1 {
		p.Say("diverged in run %d of at most %d", r.Runs, repeat)
	}
	return cli.FailIf(r.Diverged)
}

// advise follows a verdict with what people should know of it.
func advise(t *cli.Tool, r detcheck.Result) {
	// The lines may give better advice.
	if !locateFlag.Get(t) {
		t.Advise(r.Explanation)
	}
	if r.Warning != "" {
		t.Say("warning: %s", r.Warning)
	}
}

// printVerdict prints the three lines of the C++ tool, to the byte.
func printVerdict(t *cli.Tool, n names, r detcheck.Result) {
	t.Printf("detcheck scenario=%s %s\n", text.Printable(n.scenario), outcome(r))
	for i, side := range []detcheck.Side{r.A, r.B} {
		line := text.Printable(n.sides[i])
		if r.LengthDiffers() {
			line = fmt.Sprintf("stream ends: %d ticks", side.Ticks)
		} else if r.Diverged {
			line = fmt.Sprintf("%d %016x", r.Tick, side.Hash)
		}
		t.Printf("  run-%c: %s\n", 'a'+i, line)
	}
}

// printFilter follows a verdict that does not cover the whole state.
func printFilter(t *cli.Tool) {
	if filter := t.Filter(); !filter.IsZero() {
		t.Printf("filtered %s\n", describeFilter(filter))
	}
}

func describeFilter(f fields.Filter) string {
	var words []string
	for _, p := range f.Only {
		words = append(words, "only="+text.Term(p))
	}
	for _, p := range f.Ignore {
		words = append(words, "ignore="+text.Term(p))
	}
	return strings.Join(words, " ")
}

func printExplanation(t *cli.Tool, r detcheck.Result) {
	if r.Explanation != nil {
		t.Printf("%v", r.Explanation)
	}
}

func outcome(r detcheck.Result) string {
	if r.Diverged {
		return fmt.Sprintf("result=DIVERGED first_diff_tick=%d", r.Tick)
	}
	return fmt.Sprintf("result=OK ticks=%d", r.A.Ticks)
}

// verdictJSON is the part that a pair and a matrix target share.
type verdictJSON struct {
	Result        string           `json:"result"`
	Reason        string           `json:"reason,omitempty"`
	Runs          int              `json:"runs,omitempty"`
	FirstDiffTick *uint64          `json:"first_diff_tick,omitempty"`
	RunA          *sideJSON        `json:"run_a,omitempty"`
	RunB          *sideJSON        `json:"run_b,omitempty"`
	Explain       *cli.ExplainJSON `json:"explain,omitempty"`
	Fusion        string           `json:"fusion,omitempty"`
	cli.LinesJSON

	found proof.Chain
}

type sideJSON struct {
	Label string `json:"label"`
	Ticks uint64 `json:"ticks"`
	Hash  string `json:"hash,omitempty"`
}

func verdictToJSON(labels [2]string, r detcheck.Result) verdictJSON {
	out := verdictJSON{
		Result: "OK", Runs: r.Runs, Explain: cli.ExplainToJSON(r.Explanation),
		RunA: &sideJSON{Label: labels[0], Ticks: r.A.Ticks}, RunB: &sideJSON{Label: labels[1], Ticks: r.B.Ticks},
	}
	if r.Diverged {
		out.Result, out.FirstDiffTick = "DIVERGED", &r.Tick
	}
	if r.Diverged && !r.LengthDiffers() {
		out.RunA.Hash, out.RunB.Hash = cli.Hex(r.A.Hash), cli.Hex(r.B.Hash)
	}
	return out
}

type detcheckJSON struct {
	Mode     string        `json:"mode"`
	Scenario string        `json:"scenario"`
	Filter   fields.Filter `json:"filter,omitzero"`
	verdictJSON
	cli.PeersJSON
}
