package cli

import (
	"github.com/laige-go/laige/explain"

	"github.com/laige-go/laige/internal/base/text"
)

// Advise follows a report on stdout with its advice on stderr. The report may be nil.
func (t *Tool) Advise(report *explain.Report) {
	if t.Stdout.Flush() == nil && report != nil {
		t.SayKinds(report)
		t.Say("%s", Advice(report))
	}
}

// SayNoInput follows a check that has passed on a game which nobody played.
func (t *Tool) SayNoInput(ticks uint64, remedy string) {
	t.Say("there was no input in %s, so whatever players do is unchecked; %s, or set Hooks.Bot", text.Plural(int(ticks), "tick"), remedy)
}

// SayKinds sums up the fields of a report that lists only some.
func (t *Tool) SayKinds(report *explain.Report) {
	if len(report.Kinds) > 0 {
		t.Say("the %d differing fields, by kind:", report.Count)
	}
	for _, kind := range report.Kinds {
		t.Detail("%s: %d, such as %v", text.Term(kind.Name), kind.Count, kind.Example)
	}
}

// ExplainJSON is the "explain" object of every JSON report.
type ExplainJSON struct {
	*findingJSON
	Unavailable explain.Reason `json:"unavailable,omitempty"`
	Advice      string         `json:"advice"`
	Kinds       []kindJSON     `json:"kinds,omitempty"`
}

type findingJSON struct {
	Tick            uint64        `json:"tick"`
	Step            *string       `json:"step"`
	Cause           explain.Cause `json:"cause"`
	DifferingFields int           `json:"differing_fields"`
	Fields          []fieldJSON   `json:"fields"`
}

type kindJSON struct {
	Name    string    `json:"name"`
	Count   int       `json:"count"`
	Example fieldJSON `json:"example"`
}

type fieldJSON struct {
	Name string  `json:"name"`
	A    *string `json:"a"`
	B    *string `json:"b"`
}

// ExplainToJSON returns nil for no report.
func ExplainToJSON(r *explain.Report) *ExplainJSON {
	if r == nil {
		return nil
	}
	out := &ExplainJSON{Unavailable: r.Unavailable, Advice: Advice(r)}
	if r.Unavailable != "" {
		return out
	}
	out.findingJSON = &findingJSON{Tick: r.Tick, Step: OrNull(r.Step), Cause: r.Cause, DifferingFields: r.Count, Fields: []fieldJSON{}}
	for _, f := range r.Fields {
		out.Fields = append(out.Fields, fieldToJSON(f))
	}
	for _, k := range r.Kinds {
		out.Kinds = append(out.Kinds, kindJSON{Name: k.Name, Count: k.Count, Example: fieldToJSON(k.Example)})
	}
	return out
}

func fieldToJSON(f explain.Field) fieldJSON {
	return fieldJSON{Name: f.Name, A: OrNull(f.A), B: OrNull(f.B)}
}

// OrNull makes an empty string null in JSON.
func OrNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

// ListFields says the fields of a report that stdout does not have.
func (t *Tool) ListFields(r *explain.Report) {
	for _, field := range r.Fields {
		t.Detail("%v", field)
	}
	if more := r.Count - len(r.Fields); more > 0 {
		t.Detail("%d more fields differ", more)
	}
}
