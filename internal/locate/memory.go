package locate

import (
	"github.com/laige-go/laige/internal/locate/instrument"
	"github.com/laige-go/laige/internal/locate/probe"
)

// A pair is one leaf on both sides. A side that lacks it has the zero Leaf.
type pair [2]probe.Leaf

func (p pair) isAddress() bool { return p[0].Kind == probe.Address && p[1].Kind == probe.Address }

// isRare reports whether a leaf is unlikely to turn up twice by chance.
func isRare(leaf probe.Leaf) bool {
	switch leaf.Kind {
	case probe.Float32:
		return leaf.Bits&0xfff != 0
	case probe.Float64:
		return leaf.Bits&0xffffffff != 0
	}
	return int64(leaf.Bits) > 1<<16 || int64(leaf.Bits) < -1<<16
}

// A memory remembers which differences have been written where, so that a read
// which differs can be traced to its writer.
//
// A trace has no addresses for that. But the two values are a fingerprint, and
// where they are too common to be one, the types of the operands narrow it down.
type memory struct {
	// first has the write that brought each pair about. Later ones only copied it.
	first map[pair]*difference

	// These have the latest write: of a pair to a key, of a rare leaf on one side, to
	// a key, to all of something, and to a part of something.
	byKeyAndPair          map[keyedPair]*difference
	byLeaf                [2]map[probe.Leaf]*difference
	byKey, wholes, byPart map[string]*difference

	// touched has the objects that code without probes was given along with a difference.
	touched [2]map[uint64]*difference

	// counterparts has, for each side, the other side's address of an object.
	counterparts [2]map[uint64]uint64
}

type keyedPair struct {
	key string
	pair
}

func newMemory() *memory {
	m := &memory{
		first: map[pair]*difference{}, byKeyAndPair: map[keyedPair]*difference{},
		byKey: map[string]*difference{}, wholes: map[string]*difference{}, byPart: map[string]*difference{},
	}
	for side := range m.counterparts {
		m.byLeaf[side], m.touched[side], m.counterparts[side] = map[probe.Leaf]*difference{}, map[uint64]*difference{}, map[uint64]uint64{}
	}
	return m
}

// differs reports whether two leaves do. Two objects are taken for the same when
// they are first seen together, if trusting is set, and differ from all others after that.
func (m *memory) differs(p pair, trusting bool) bool {
	if !p.isAddress() || p[0].Bits == 0 || p[1].Bits == 0 {
		return p[0] != p[1]
	}
	a, b := p[0].Bits, p[1].Bits
	if counterpart, ok := m.counterparts[0][a]; ok {
		return counterpart != b
	}
	if _, ok := m.counterparts[1][b]; ok || !trusting || m.first[p] != nil {
		return true
	}
	m.counterparts[0][a], m.counterparts[1][b] = b, a
	return false
}

// write remembers that an operand has come to differ, in the given leaves if any are known.
func (m *memory) write(o *instrument.Operand, pairs []pair, d *difference) {
	for _, p := range pairs {
		if m.first[p] == nil {
			m.first[p] = d
		}
		m.byKeyAndPair[keyedPair{o.Key, p}] = d
		for side, leaf := range p {
			if isRare(leaf) && !o.IsLocal {
				m.byLeaf[side][leaf] = d
			}
		}
	}
	m.byKey[o.Key], m.wholes[o.Whole] = d, d
	for _, container := range o.Within {
		m.byPart[container] = d
	}
}

// writerOf returns the write from which a differing leaf of an operand most likely comes, or nil.
func (m *memory) writerOf(o *instrument.Operand, p pair) *difference {
	exact := m.byKeyAndPair[keyedPair{o.Key, p}]
	if exact != nil && (o.IsLocal || exact == m.byKey[o.Key]) {
		return exact
	}
	if d := m.first[p]; d != nil && (isRare(p[0]) || isRare(p[1])) {
		return d
	}
	if exact != nil {
		return exact
	}
	// The sides may have written it at different times, or only one may have.
	d := latest(m.byKeyAndPair[keyedPair{o.Key, pair{p[0], {}}}], m.byKeyAndPair[keyedPair{o.Key, pair{{}, p[1]}}])
	if d == nil {
		d = latest(m.byLeaf[0][p[0]], m.byLeaf[1][p[1]])
	}
	if d == nil {
		d = m.latestWriter(o)
	}
	return d
}

// latestWriter returns the latest differing write that may overlap with an operand, or nil.
func (m *memory) latestWriter(o *instrument.Operand) *difference {
	d := latest(m.byKey[o.Key], m.byPart[o.Whole])
	for _, container := range o.Within {
		d = latest(d, m.wholes[container])
	}
	return d
}

// latest returns the later of two differences, either of which may be nil.
func latest(a, b *difference) *difference {
	if a == nil || (b != nil && b.order > a.order) {
		return b
	}
	return a
}
