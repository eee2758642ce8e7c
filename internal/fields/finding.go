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

	// The first fields that A has, and the first that it lacks, by position in their list.
	inA, onlyInB []placed
}

type placed struct {
	explain.Field
	position int
}

func (f *Finding) add(field explain.Field, position int) {
	f.count++
	f.clues.note(field)
	list := &f.inA
	if field.A == "" {
		list = &f.onlyInB
	}
	at, _ := slices.BinarySearchFunc(*list, position, func(p placed, position int) int { return cmp.Compare(p.position, position) })
	if at < f.limit {
		*list = slices.Insert((*list)[:min(len(*list), f.limit-1)], at, placed{field, position})
	}
}

// first merges the two lists by how many shared fields come before each, which
// keeps an entity's fields together.
func (f *Finding) first() (merged []explain.Field) {
	a, b, onlyInA := 0, 0, 0
	for len(merged) < min(f.limit, f.count) {
		if a == len(f.inA) || b < len(f.onlyInB) && f.onlyInB[b].position-b <= f.inA[a].position-onlyInA {
			merged = append(merged, f.onlyInB[b].Field)
			b++
			continue
		}
		if merged = append(merged, f.inA[a].Field); f.inA[a].B == "" {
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
