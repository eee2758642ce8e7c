package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/state/fields"
)

// A kind counts the differing fields that have one [fields.Path.Kind].
type kind struct {
	name  string
	count int
	first placed
}

// These bound the kinds that a finding tells apart, and the kinds that a report shows.
const (
	maxKinds      = 4096
	reportedKinds = 64
)

// count takes a differing field, whether it will be listed or not.
func (f *Finding) count(p fields.Pair, position int) {
	f.Count++
	f.Clues.add(p)
	if f.limit > 0 {
		f.addKind(kind{p.Path.Kind(), 1, placed{p, position}})
	}
}

func (f *Finding) addKind(k kind) {
	known := f.kinds[k.name]
	switch {
	case known != nil:
		known.count += k.count
		// Fields arrive in no fixed order, and the report must not vary.
		if cmp.Or(cmp.Compare(k.first.position, known.first.position), cmp.Compare(k.first.Path.String(), known.first.Path.String())) < 0 {
			known.first = k.first
		}
	case f.kinds == nil:
		f.kinds = map[string]*kind{k.name: new(k)}
	case len(f.kinds) < maxKinds:
		f.kinds[k.name] = new(k)
	}
}

// Kinds sums up the differing fields, from the most frequent kind down. It is
// empty for a finding that only counts.
func (f *Finding) Kinds() (summary []explain.Kind) {
	kinds := slices.SortedFunc(maps.Values(f.kinds), func(a, b *kind) int { return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.name, b.name)) })
	for _, k := range kinds[:min(len(kinds), reportedKinds)] {
		summary = append(summary, explain.Kind{Name: k.name, Count: k.count, Example: Print([]fields.Pair{k.first.Pair})[0]})
	}
	return summary
}
