package cli

import (
	"maps"
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/triage"
)

// ConcludeTriage prints a report, and returns the exit code.
func (t *Tool) ConcludeTriage(report *triage.Report) error {
	printTriage(t, report)
	if report.Boxes > 0 && report.Unreadable == report.Boxes {
		return InStage("triage", fault.Invalid.Errorf("no box could be checked; run this with the build that made them"))
	}
	return FailIf(report.Diverged > 0)
}

func printTriage(t *Tool, r *triage.Report) {
	term := func(s string) string {
		if s == "" {
			return "-"
		}
		return text.Term(s)
	}
	if JSON.Get(t) {
		PrintJSON(t, r)
	} else {
		t.Printf("triage boxes=%d ok=%d diverged=%d unreadable=%d\n", r.Boxes, r.OK, r.Diverged, r.Unreadable)
		for _, g := range r.Groups {
			t.Printf("group boxes=%d step=%s cause=%s field=%s example=%s\n", g.Boxes, term(g.Step), term(g.Cause), term(g.Field), term(g.Example))
		}
	}
	t.Stdout.Flush()
	for _, g := range r.Groups {
		t.Say("the group of %s has in common:", g.Example)
		for _, name := range slices.Sorted(maps.Keys(g.Common)) {
			t.Detail("%s=%s", text.Word(name), text.Word(g.Common[name]))
		}
	}
	for _, s := range r.PassedOver {
		t.Say("passed over %d as %s, such as %s: %s", s.Boxes, s.Reason, s.Example, s.Why)
	}
	if len(r.Groups) > 0 {
		t.SayWhy([]string{r.Groups[0].Example}, nil)
	}
}
