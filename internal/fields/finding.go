package fields

import (
	"cmp"
	"slices"

	"github.com/laige-go/laige/explain"
)

// A Finding is the differing fields of one step.
type Finding struct {
	step  string
	count int
	limit int
	clues clues

	// inA holds the first differing fields that A has, and onlyInB the first
	// that it lacks. Each is sorted by position and has at most limit of them.
	inA, onlyInB []placed
}

// A placed field has its position in A's list, or in B's if A lacks it.
type placed struct {
	explain.Field
	position int
}

// add counts a differing field, and keeps it if it is among the first. Fields
// may arrive in any order.
func (f *Finding) add(field explain.Field, position int) {
	f.count++
	f.clues.note(field)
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

// first merges the two lists by how many shared fields come before each, which
// keeps an entity's fields together.
func (f *Finding) first() (merged []explain.Field) {
	// a and b index the two lists, and onlyInA counts the merged fields that B
	// lacks. A position less the unshared fields before it counts shared ones.
	var a, b, onlyInA int
	for len(merged) < min(f.limit, f.count) {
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
	return merged
}

// Report completes a finding. If no field differs, the report says so.
func (f Finding) Report(tick uint64, cause explain.Cause) explain.Report {
	r := explain.Report{Tick: tick, Step: f.step, Cause: cause, Count: f.count, Fields: f.first(), Advice: f.clues.advice(f.step, cause)}
	if f.count == 0 {
		r.Unavailable = explain.NoFieldDiffers
		r.Advice = "The hashes differ but no field does: the hash covers something that the dump leaves out, or prints too few digits of."
	}
	return r
}
