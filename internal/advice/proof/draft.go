package proof

import (
	"cmp"
	"slices"
)

// A Draft has the lines from an origin to the field. There may be more than a report can show.
type Draft struct {
	Links []Link

	// Cause is a sentence on the earliest origin.
	Cause string
}

// A Link is a line of a draft.
type Link struct {
	Line
	Need Need
}

// A Need says which lines to keep if there are too many.
type Need int

// The needs, from the greatest down.
const (
	Essential Need = iota // It is a cause, or the write of the field.
	Origin                // A cause stems from it.
	Near                  // It is the nearest line that carries a cause on.
	Helpful
	Spare
)

// Add passes over a line without a file.
func (d *Draft) Add(need Need, l Line) {
	if l.File != "" {
		d.Links = append(d.Links, Link{l, need})
	}
}

// Has reports whether the draft has a line at the same place.
func (d *Draft) Has(l Line) bool {
	return slices.ContainsFunc(d.Links, func(other Link) bool { return other.File == l.File && other.Line.Line == l.Line })
}

// Lines returns the most needed lines, in their order. A line that has several parts in the chain stands for the most needed.
func (d *Draft) Lines() []Line {
	byNeed := slices.Clone(d.Links)
	slices.SortStableFunc(byNeed, func(a, b Link) int { return cmp.Compare(a.Need, b.Need) })
	var kept, ordered Chain
	for _, l := range byNeed {
		kept.Add(l.Line)
	}
	for _, l := range d.Links {
		isKept := func(k Line) bool { return k.File == l.File && k.Line == l.Line.Line && k.Meaning == l.Meaning }
		if slices.ContainsFunc(kept.Lines, isKept) {
			ordered.Add(l.Line)
		}
	}
	return ordered.Lines
}
