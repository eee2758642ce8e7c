package source

import (
	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/fields"
)

// A KeptSum is a checksum of the names and printed values of some fields, and so
// owes nothing to their layout. It is a sum, which only the changes have to touch.
type KeptSum struct {
	selection *canon.Selection
	last      *canon.State
	sum       uint64
}

// NewKeptSum returns the sum of the fields that a matcher keeps.
func NewKeptSum(schema *canon.Schema, m *fields.Matcher) *KeptSum {
	return &KeptSum{selection: schema.Select(m)}
}

// Of returns the sum for a state.
func (k *KeptSum) Of(s *canon.State) uint64 {
	hash := func(path fields.Path, value fields.Value) uint64 {
		if !value.Exists() {
			return 0
		}
		return xxh3.HashStringSeed(value.String(), xxh3.HashString(path.String()))
	}
	k.selection.Changes(k.last, s, func(p fields.Pair) { k.sum += hash(p.Path, p.B) - hash(p.Path, p.A) })
	if k.last == nil {
		k.last = &canon.State{Schema: s.Schema, Regions: make([][]byte, len(s.Regions))}
	}
	for i, kept := range k.selection.Regions {
		if kept {
			k.last.Regions[i] = append(k.last.Regions[i][:0], s.Regions[i]...)
		}
	}
	return k.sum
}
