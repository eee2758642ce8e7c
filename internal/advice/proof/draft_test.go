package proof

import (
	"slices"
	"testing"
)

func TestADraftKeepsTheMostNeededLinesInTheirOrder(t *testing.T) {
	var d Draft
	for i, need := range []Need{Spare, Origin, Essential, Helpful, Near, Spare, Essential} {
		d.Add(need, Line{File: "a.go", Line: i + 1})
	}
	d.Add(Spare, Line{File: "a.go", Line: 3, Meaning: "again"})
	var got []int
	for _, l := range d.Lines() {
		got = append(got, l.Line)
	}
	if !slices.Equal(got, []int{2, 3, 4, 5, 7}) || d.Lines()[1].Meaning != "" {
		t.Errorf("got %v", d.Lines())
	}
}
