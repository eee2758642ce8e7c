package cli

import "github.com/laige-go/laige/explain"

// Advise follows a report on stdout with its advice on stderr. The report may be nil.
func (t *Tool) Advise(report *explain.Report) {
	if t.Stdout.Flush() == nil && report != nil {
		t.Say("%s", Advice(report))
	}
}

// ExplainJSON is the "explain" object of every JSON report.
type ExplainJSON struct {
	*findingJSON
	Unavailable explain.Reason `json:"unavailable,omitempty"`
	Advice      string         `json:"advice"`
}

type findingJSON struct {
	Tick            uint64        `json:"tick"`
	Step            *string       `json:"step"`
	Cause           explain.Cause `json:"cause"`
	DifferingFields int           `json:"differing_fields"`
	Fields          []fieldJSON   `json:"fields"`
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
		out.Fields = append(out.Fields, fieldJSON{Name: f.Name, A: OrNull(f.A), B: OrNull(f.B)})
	}
	return out
}

// OrNull makes an empty string null in JSON.
func OrNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
