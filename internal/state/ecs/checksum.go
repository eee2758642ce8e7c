package ecs

import (
	"github.com/zeebo/xxh3"
)

// A Hasher computes checksums, and keeps its memory from one to the next. The
// zero value is ready.
type Hasher struct {
	columns []column

	// scratch holds the words of one hash.
	scratch [64]byte
	stream  xxh3.Hasher
}

// A column hashes the values of one component, for the entities that have it.
type column struct {
	// digest is the component's share of the checksum, or 0 if no entity has it.
	digest uint64

	// stale is set if the digest has to be computed again.
	stale bool

	// The items from start up to end wait to be hashed. Neighbours join them,
	// because one long write is much faster than many short ones.
	start, end int

	// streaming is set once stream has been written to.
	streaming bool
	stream    xxh3.Hasher
}

// Checksum returns the checksum of a state, whose other parts have the given
// hash. If changed is not nil, it marks the only regions that have changed since the last call.
func (h *Hasher) Checksum(s *State, otherParts uint64, changed []bool) uint64 {
	schema := s.Schema
	if h.columns == nil || len(h.columns) != len(schema.Components) {
		h.columns = make([]column, len(schema.Components))
		changed = nil
	}
	moved := changed == nil || changed[ArchetypeOf] || changed[Archetypes]
	for i := range h.columns {
		h.columns[i].stale = changed == nil || changed[FirstColumn+i] || (moved && !schema.Components[i].Singleton)
	}
	h.hashColumns(s)

	// Sums do not depend on the order in which the game added things.
	values, generators := otherParts, uint64(0)
	for i := range h.columns {
		values += h.columns[i].digest
	}
	for i, key := range schema.systemKeys {
		if g := s.generator(i); s.counts(i) {
			generators += h.hashWords(key, g.s0, g.s1, g.draws)
		}
	}
	var floor uint64
	if len(s.Regions[Generations]) > 0 {
		floor = uint64(s.Floor())
	}
	return h.hashWords(floor, xxh3.Hash(s.Regions[Generations]), xxh3.Hash(s.Regions[ArchetypeOf]),
		xxh3.Hash(s.Regions[FreeStack]), h.hashArchetypes(s), values, generators)
}

func (h *Hasher) hashWords(words ...uint64) uint64 {
	b := h.scratch[:0]
	for _, word := range words {
		b = le.AppendUint64(b, word)
	}
	return xxh3.Hash(b)
}

func (h *Hasher) hashArchetypes(s *State) uint64 {
	h.stream.Reset()
	for i := 1; i < s.archetypeCount(); i++ {
		var sum uint64
		for c := range s.archetype(i).components() {
			sum += s.Schema.componentKeys[c]
		}
		h.stream.Write(le.AppendUint64(h.scratch[:0], sum))
	}
	return h.stream.Sum64()
}

// hashColumns computes the stale digests, in one pass over the slots.
func (h *Hasher) hashColumns(s *State) {
	archetypeOf := s.Regions[ArchetypeOf]
	for start := 0; start < len(archetypeOf)/2; {
		index := le.Uint16(archetypeOf[2*start:])
		end := start + runLength(archetypeOf[2*start:])
		if index != FreeSlot {
			for c := range s.archetype(int(index)).components() {
				h.columns[c].add(s, c, start, end)
			}
		}
		start = end
	}
	for c := range h.columns {
		col := &h.columns[c]
		if !col.stale {
			continue
		}
		col.digest = 0
		if hash, ok := col.finish(s, c); ok {
			col.digest = h.hashWords(s.Schema.componentKeys[c], hash)
		}
	}
}

// runLength counts the equal u16s that b starts with. It takes four at a time,
// because entities that were created together usually have one archetype.
func runLength(b []byte) int {
	first := le.Uint16(b)
	four := uint64(first) * 0x0001_0001_0001_0001
	rest := b[2:]
	for len(rest) >= 8 && le.Uint64(rest) == four {
		rest = rest[8:]
	}
	for len(rest) >= 2 && le.Uint16(rest) == first {
		rest = rest[2:]
	}
	return (len(b) - len(rest)) / 2
}

// add takes the items from start up to end, which come after all earlier ones.
func (col *column) add(s *State, component, start, end int) {
	switch {
	case !col.stale:
		return
	case col.start == col.end:
		col.start = start
	case col.end != start:
		if !col.streaming {
			col.streaming = true
			col.stream.Reset()
		}
		col.stream.Write(col.waiting(s, component))
		col.start = start
	}
	col.end = end
}

func (col *column) waiting(s *State, component int) []byte {
	values := s.Regions[FirstColumn+component]
	c := &s.Schema.Components[component]
	if c.Singleton {
		return values
	}
	return values[col.start*c.size() : col.end*c.size()]
}

// finish returns the hash of all that was added, if anything was.
func (col *column) finish(s *State, component int) (hash uint64, ok bool) {
	if col.start == col.end {
		return 0, false
	}
	if col.streaming {
		col.stream.Write(col.waiting(s, component))
		hash = col.stream.Sum64()
	} else {
		hash = xxh3.Hash(col.waiting(s, component))
	}
	col.start, col.end = 0, 0
	col.streaming = false
	return hash, true
}
