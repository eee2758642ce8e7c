package diff

import (
	"cmp"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/state/fields"
)

// A Finding is the differing fields of two states.
type Finding struct {
	Count int
	Clues Clues

	limit int
	kinds map[string]*kind

	// inA holds the first differing fields that A has, and onlyInB the first
	// that it lacks. Each is sorted by position and has at most limit of them.
	inA, onlyInB []placed

	// appended holds the first of the fields that come after all those.
	appended []fields.Pair
}

// Single returns the finding of one differing field.
func Single(p fields.Pair, limit int) Finding {
	f := Finding{limit: limit}
	f.append(p)
	return f
}

// append counts a differing field that comes after all the others.
func (f *Finding) append(p fields.Pair) {
	f.count(p, f.Count)
	if len(f.appended) < f.limit {
		f.appended = append(f.appended, p)
	}
}

// extend appends all the fields of another finding.
func (f *Finding) extend(other Finding) {
	f.Count += other.Count
	f.Clues.merge(other.Clues)
	for _, k := range other.kinds {
		f.addKind(*k)
	}
	f.appended = append(f.appended, other.Fields()...)
}

// A placed field has its position in A's list, or in B's if A lacks it.
type placed struct {
	fields.Pair
	position int
}

// add counts a differing field, and keeps it if it is among the first. Fields
// may arrive in any order.
func (f *Finding) add(field fields.Pair, position int) {
	f.count(field, position)
	list := &f.inA
	if !field.A.Exists() {
		list = &f.onlyInB
	}
	rank, _ := slices.BinarySearchFunc(*list, position, func(p placed, position int) int { return cmp.Compare(p.position, position) })
	if rank < f.limit {
		// A full list drops its last field to make room.
		kept := (*list)[:min(len(*list), f.limit-1)]
		*list = slices.Insert(kept, rank, placed{Pair: field, position: position})
	}
}

// Fields returns the first differing fields. It merges the two lists by how many
// shared fields come before each, which keeps an entity's fields together.
func (f *Finding) Fields() (merged []fields.Pair) {
	// a and b index the two lists, and onlyInA counts the merged fields that B
	// lacks. A position less the unshared fields before it counts shared ones.
	var a, b, onlyInA int
	for len(merged) < min(f.limit, len(f.inA)+len(f.onlyInB)) {
		if a == len(f.inA) || (b < len(f.onlyInB) && f.onlyInB[b].position-b <= f.inA[a].position-onlyInA) {
			merged = append(merged, f.onlyInB[b].Pair)
			b++
			continue
		}
		merged = append(merged, f.inA[a].Pair)
		if !f.inA[a].B.Exists() {
			onlyInA++
		}
		a++
	}
	return append(merged, f.appended[:min(len(f.appended), f.limit-len(merged))]...)
}

// Print returns some fields as a report has them.
func Print(pairs []fields.Pair) (printed []explain.Field) {
	for _, p := range pairs {
		printed = append(printed, explain.Field{Name: p.Path.String(), A: p.A.String(), B: p.B.String()})
	}
	return printed
}

// First names the first differing field, for a message.
func (f *Finding) First() string {
	if listed := f.Fields(); len(listed) > 0 {
		return listed[0].Path.String()
	}
	return "a field"
}
