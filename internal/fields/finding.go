package fields

import (
	"cmp"
	"slices"

	"github.com/laige-go/laige/explain"
)

// A Finding is the differing fields of one step.
type Finding struct {
	Step  string
	Count int
	Clues Clues

	limit int

	// inA holds the first differing fields that A has, and onlyInB the first
	// that it lacks. Each is sorted by position and has at most limit of them.
	inA, onlyInB []placed

	// appended holds the first of the fields that come after all those.
	appended []explain.Field
}

// NewFinding returns a finding without fields, which will list at most limit.
func NewFinding(step string, limit int) Finding { return Finding{Step: step, limit: limit} }

// Append counts a differing field that comes after all the others.
func (f *Finding) Append(field explain.Field, kind Kind) {
	f.Count++
	f.Clues.note(field, kind)
	if len(f.appended) < f.limit {
		f.appended = append(f.appended, field)
	}
}

// Extend appends all the fields of another finding.
func (f *Finding) Extend(other Finding) {
	f.Count += other.Count
	f.Clues.merge(other.Clues)
	f.appended = append(f.appended, other.Fields()...)
}

// Single returns the finding of one differing field.
func Single(step string, field explain.Field, kind Kind, limit int) Finding {
	f := NewFinding(step, limit)
	f.add(field, kind, 0)
	return f
}

// A placed field has its position in A's list, or in B's if A lacks it.
type placed struct {
	explain.Field
	position int
}

// add counts a differing field, and keeps it if it is among the first. Fields
// may arrive in any order.
func (f *Finding) add(field explain.Field, kind Kind, position int) {
	f.Count++
	f.Clues.note(field, kind)
	list := &f.inA
	if field.A == "" {
		list = &f.onlyInB
	}
	rank, _ := slices.BinarySearchFunc(*list, position, func(p placed, position int) int { return cmp.Compare(p.position, position) })
	if rank < f.limit {
		// A full list drops its last field to make room.
		kept := (*list)[:min(len(*list), f.limit-1)]
		*list = slices.Insert(kept, rank, placed{Field: field, position: position})
	}
}

// Fields returns the first differing fields. It merges the two lists by how many
// shared fields come before each, which keeps an entity's fields together.
func (f *Finding) Fields() (merged []explain.Field) {
	// a and b index the two lists, and onlyInA counts the merged fields that B
	// lacks. A position less the unshared fields before it counts shared ones.
	var a, b, onlyInA int
	for len(merged) < min(f.limit, len(f.inA)+len(f.onlyInB)) {
		if a == len(f.inA) || b < len(f.onlyInB) && f.onlyInB[b].position-b <= f.inA[a].position-onlyInA {
			merged = append(merged, f.onlyInB[b].Field)
			b++
			continue
		}
		merged = append(merged, f.inA[a].Field)
		if f.inA[a].B == "" {
			onlyInA++
		}
		a++
	}
	return append(merged, f.appended[:min(len(f.appended), f.limit-len(merged))]...)
}
