package sim

import (
	"github.com/laige-go/laige/internal/base/fnv1a"
	"github.com/laige-go/laige/internal/state/ecs"
)

// Hash returns the number that a baseline has for this tick, which is [World.Checksum].
//
// With [EditionCPP] it is the state hash of the C++ engine. That covers the tick, the
// entities, their components and the systems' generators, but not which entity has
// which components.
func (w *World) Hash() uint64 {
	if w.edition == ecs.Named {
		return w.Checksum()
	}
	h, rest := w.hashComponents()
	for i := range w.rands {
		// Each system gives its id, then 1 or 0 for whether a generator follows.
		if w.config.Nondeterministic {
			rest = fnv1a.AppendWords(rest, uint64(i+1), 0)
		} else {
			seed, s0, s1 := w.rands[i].State()
			rest = fnv1a.AppendWords(rest, uint64(i+1), 1, seed, s0, s1)
		}
	}
	return uint64(h.Bytes(rest))
}

// ComponentHash is the hash of the C++ engine without the generators.
func (w *World) ComponentHash() uint64 {
	h, rest := w.hashComponents()
	return uint64(h.Bytes(rest))
}

// DeepHash extends [World.Hash] with the free slots and the order of the
// archetypes. They decide which slots later entities get and the order of
// loops, so it shows some desyncs sooner. Version 1 of the step protocol sends
// it, so its value never changes. For any other use, [World.Checksum] sees more.
//
// In edition 2 it returns the checksum.
func (w *World) DeepHash() uint64 {
	if w.edition == ecs.Named {
		return w.Checksum()
	}
	h := fnv1a.Hash(w.Hash()).Words(uint64(w.floor))
	for _, slot := range w.freed {
		h = h.Short(slot).Short(w.generations[slot])
	}
	for a := range w.archetypes {
		for _, c := range w.archetypes[a].components() {
			h = h.Short(uint16(c) + 1)
		}
		// IDs count from 1, so a 0 ends the list.
		h = h.Short(0)
	}
	return uint64(h)
}

// A hasher holds a world's scratch space and caches for hashing.
type hasher struct {
	pages  []pageCache
	cursor cursor
	buf    []byte
}

// hashChunk is how many bytes gather before they are hashed, so that they
// are still in the CPU's cache.
const hashChunk = 16 << 10

// hashComponents hashes the tick, the entities and their components. It returns
// the last bytes unhashed, so that the caller can append to them and hash all
// in one call, which is faster than two short ones.
func (w *World) hashComponents() (_ fnv1a.Hash, rest []byte) {
	if w.hasher == nil {
		// The buffer needs room for a chunk, an archetype's heading, the
		// generators, and the widest row that there could be.
		room := hashChunk + 8*(maxPerEntity+2) + 40*len(w.rands)
		for _, c := range w.components {
			room += c.Size
		}
		w.hasher = &hasher{
			pages: make([]pageCache, len(w.generations)/pageSlots),
			buf:   make([]byte, 0, room),
		}
	}
	h := fnv1a.Offset.Words(w.tick, uint64(w.live))
	for page := w.floor / pageSlots; page < len(w.hasher.pages); page++ {
		h = w.hasher.pages[page].hash(h, &w.state, page*pageSlots)
	}
	return w.hashArchetypes(h)
}

// hashArchetypes continues h with each archetype that has entities: a heading
// of its component IDs and its count, then a row of values for each entity.
func (w *World) hashArchetypes(h fnv1a.Hash) (_ fnv1a.Hash, rest []byte) {
	buf := w.hasher.buf[:0]
	members := &w.hasher.cursor
	for _, index := range w.sorted {
		a := &w.archetypes[index]
		if a.count == 0 {
			continue
		}
		rowSize := 0
		buf = fnv1a.AppendWords(buf, uint64(a.length))
		for _, c := range a.components() {
			buf = fnv1a.AppendWords(buf, uint64(c)+1)
			rowSize += w.components[c].Size
		}
		buf = fnv1a.AppendWords(buf, uint64(a.count))

		members.start(w.members(int(index)), w.floor)
		slots := members.next()
		for len(slots) > 0 {
			// Take rows until one crosses the end of the chunk.
			n := min(len(slots), max(hashChunk-len(buf), 0)/rowSize+1)
			w.gather(buf[len(buf):][:n*rowSize], rowSize, a, slots[:n])
			buf = buf[:len(buf)+n*rowSize]
			slots = slots[n:]
			if whole := len(buf) / hashChunk * hashChunk; whole > 0 {
				h = h.Bytes(buf[:whole])
				kept := copy(buf, buf[whole:])
				buf = buf[:kept]
			}
			if len(slots) == 0 {
				slots = members.next()
			}
		}
	}
	return h, buf
}

// gather fills dst with one row of canonical bytes for each slot.
func (s *state) gather(dst []byte, rowSize int, a *archetype, slots []uint16) {
	for _, c := range a.components() {
		t := &s.components[c]
		if t.singleton {
			t.Encode(dst, s.columns[c])
		} else {
			t.Gather(dst, rowSize, s.columns[c], slots)
		}
		dst = dst[t.Size:]
	}
}
