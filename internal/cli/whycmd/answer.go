package whycmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/cli"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/page"
)

// An answer is all that the command has found out.
type answer struct {
	Result result
	Game   string

	// Warnings come before the verdict, because they may change how it is read.
	Warnings []string

	// Headline says what happened. Label is the word before it, unless the result gives that.
	Headline, Label string

	// Report has the fields, with the values of the two Sides. It is nil if no step is known.
	Report *explain.Report
	Sides  [2]string

	// scene gives the ticks of those sides, for the page. It is nil if only the game could.
	scene func() (page.Scene, error)

	// Source has the lines. Its proof is empty if none were looked for.
	Source proof.Chain

	// Help says how to mend the fault, and Notes have what else a person should know.
	Help  string
	Notes []string

	// Tried lists the checks that found nothing.
	Tried []string

	Next nextStep
}

type result string

const (
	agreed    result = "OK"
	diverged  result = "DIVERGED"
	noVerdict result = "NO_VERDICT"
)

// A nextStep is a command to paste.
type nextStep struct {
	Why     string `json:"why"`
	Command string `json:"command"`
}

// listedFields is the most fields that an answer lists. More are summed up by their kind.
const listedFields = 6

func (a *answer) warn(format string, args ...any) {
	a.Warnings = append(a.Warnings, fmt.Sprintf(format, args...))
}

func (a *answer) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(a.Notes, note) {
		a.Notes = append(a.Notes, note)
	}
}

func (a *answer) conclude(r result, format string, args ...any) {
	a.Result, a.Headline = r, fmt.Sprintf(format, args...)
}

// giveUp takes the error that has ended an inquiry. A desync that has been found stands.
func (a *answer) giveUp(err error) {
	if a.Result == diverged {
		a.note("%s", message(err))
		return
	}
	a.conclude(noVerdict, "%s", strings.TrimPrefix(message(err), "no verdict: "))
}

// message words an error for a person, without the code that scripts look for.
func message(err error) string {
	return strings.Replace(cli.Message(err), string(fault.CodeOf(err))+": ", "", min(len(fault.CodeOf(err)), 1))
}

// setReport makes a report the verdict. The subject says who differs, as in "two runs part".
func (a *answer) setReport(subject string, report *explain.Report, sideA, sideB string) {
	a.Report, a.Sides, a.Help = report, [2]string{sideA, sideB}, cli.Advice(report)
	a.conclude(diverged, "%s %s", subject, moment(report))
}

// moment says in part of a sentence when two sides part.
func moment(r *explain.Report) string {
	switch r.Step {
	case "":
		return fmt.Sprintf("by tick %d", r.Tick)
	case explain.StepSetup:
		return "from the start, after Setup"
	case explain.StepStart:
		return fmt.Sprintf("in the input of tick %d", r.Tick)
	case explain.StepBetweenTicks:
		return fmt.Sprintf("after tick %d, outside any step", r.Tick)
	case explain.StepAfterRestore:
		return fmt.Sprintf("right after a restore of tick %d", r.Tick)
	case explain.StepLoad:
		return fmt.Sprintf("right after a load of tick %d", r.Tick)
	case explain.StepWholeTick:
		return fmt.Sprintf("in tick %d", r.Tick)
	}
	return fmt.Sprintf("in step %s of tick %d", text.Word(r.Step), r.Tick)
}

// setBoxes gives the page the ticks of one box or two.
func (a *answer) setBoxes(boxes ...*boxfile.File) {
	var scene page.Scene
	for _, box := range boxes {
		scene.Sides = append(scene.Sides, source.OfBox(box))
	}
	a.scene = func() (page.Scene, error) { return scene, nil }
}

// setSource takes the lines of a game whose sources lie under a folder.
func (a *answer) setSource(found proof.Chain, dir string) {
	for i, l := range found.Lines {
		found.Lines[i].File = cli.NearPath(l.File, dir)
	}
	a.Source, a.Help = found, cmp.Or(found.Cause, a.Help)
}

// allNotes has those on the lines first.
func (a *answer) allNotes() []string { return slices.Concat(a.Source.Notes, a.Notes) }

// answerJSON has the shape that docs/json.md promises.
type answerJSON struct {
	Mode     string           `json:"mode"`
	Result   result           `json:"result"`
	Game     string           `json:"game,omitempty"`
	Warnings []string         `json:"warnings,omitempty"`
	Headline string           `json:"headline"`
	Sides    [2]string        `json:"sides,omitzero"`
	Explain  *cli.ExplainJSON `json:"explain,omitempty"`
	cli.LinesJSON
	Help  string   `json:"help,omitempty"`
	Notes []string `json:"notes,omitempty"`
	Tried []string `json:"tried,omitempty"`
	Next  nextStep `json:"next,omitzero"`
}

func (a *answer) toJSON() answerJSON {
	out := answerJSON{
		Mode: "why", Result: a.Result, Game: a.Game, Warnings: a.Warnings, Headline: a.Headline, Sides: a.Sides,
		Explain: cli.ExplainToJSON(a.Report), LinesJSON: cli.LinesToJSON(a.Source), Help: a.Help, Notes: a.allNotes(), Tried: a.Tried, Next: a.Next,
	}
	if out.Explain != nil {
		out.Explain.Advice = a.Help
	}
	return out
}

func (a *answer) toPage() *page.Page {
	p := &page.Page{
		Game: a.Game, Warnings: a.Warnings, Headline: a.label() + ": " + a.Headline, Fine: a.Result == agreed,
		Report: a.Report, Source: a.Source, Next: a.Next.Command, NextWhy: a.Next.Why,
	}
	if a.Report != nil {
		p.Sides = a.Sides[:]
	}
	if a.Help != "" {
		p.Remarks = []string{a.Help}
	}
	for _, check := range a.Tried {
		p.Remarks = append(p.Remarks, "Passed: "+check+".")
	}
	for _, note := range a.Notes {
		p.Notes = append(p.Notes, strings.TrimSuffix(note, ".")+".")
	}
	switch {
	case a.Result != diverged:
	case a.scene != nil:
		p.FilmOrSayWhy(a.scene())
	default:
		p.Window = "This page has no ticks to move through, because no state of the game was recorded. A player's black box has those."
	}
	return p
}

// label is the word before the headline.
func (a *answer) label() string {
	return cmp.Or(a.Label, map[result]string{agreed: "ok", diverged: "desync", noVerdict: "no verdict"}[a.Result])
}
