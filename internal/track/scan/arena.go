package scan

import "slices"

// An arena holds a row of values for each span, in one slice.
type arena[T any] struct {
	all []T
	// unused counts the values that belong to no row.
	unused int
}

// A region is a row of an arena.
type region struct{ start, len uint32 }

func (a *arena[T]) at(r region) []T { return a.all[r.start : r.start+r.len] }

// take adds a row of zero values.
func (a *arena[T]) take(n int) region {
	r := region{uint32(len(a.all)), uint32(n)}
	a.all = slices.Grow(a.all, n)[:len(a.all)+n]
	clear(a.at(r))
	return r
}

func (a *arena[T]) release(r *region) {
	a.unused += int(r.len)
	*r = region{}
}

// replace makes a row of the values from first on, in the place of an old one if they fit there.
func (a *arena[T]) replace(old region, first int) region {
	row := a.all[first:]
	clear(a.at(old))
	if len(row) > int(old.len) {
		a.unused += int(old.len)
		return region{uint32(first), uint32(len(row))}
	}
	copy(a.at(old), row)
	clear(row)
	a.all = a.all[:first]
	a.unused += int(old.len) - len(row)
	return region{old.start, uint32(len(row))}
}

// compact closes the gaps between the rows, once they take more than those.
func (a *arena[T]) compact(sc *scanner, rowOf func(*Span) *region) {
	if a.unused <= len(a.all)/2 {
		return
	}
	rows := sc.keyItems[:0]
	for _, index := range sc.queue {
		rows = append(rows, Item{uint64(rowOf(&sc.Spans[index]).start), index})
	}
	sc.sort(rows)
	end := 0
	for _, it := range rows {
		row := rowOf(&sc.Spans[it.Index])
		copy(a.all[end:], a.at(*row))
		row.start = uint32(end)
		end += int(row.len)
	}
	clear(a.all[end:])
	a.all, a.unused, sc.keyItems = a.all[:end], 0, rows
}

// compact comes between two scans.
func (sc *scanner) compact() {
	sc.links.compact(sc, func(sp *Span) *region { return &sp.links })
	sc.memory.compact(sc, func(sp *Span) *region { return &sp.saved })
}
