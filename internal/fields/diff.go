// Package fields compares states as lists of named values. The diff of two
// logs, the sync test and laige-detcheck --explain all use it.
package fields

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/text"
)

// A List yields names and values, which are never empty.
type List = iter.Seq2[string, string]

// A Section is the state after one step of a tick.
type Section struct {
	Label  string
	Fields List
}

// How many differences a report lists.
const (
	DefaultEntries = 16
	MaxEntries     = 64
)

// Limit turns an Entries option, where 0 is the default and a negative number
// is none, into a limit.
func Limit(entries int) int { return min(max(cmp.Or(entries, DefaultEntries), 0), MaxEntries) }

// maxWaiting bounds the bytes of fields that wait for their namesake. Lists in
// much the same order use almost none of it.
const maxWaiting = 128 << 20

// Explain finds the first step after which two runs of a tick differ, and
// lists at most limit of its fields. The caller fills in the tick, and the
// cause through [Finding.Report].
func Explain(a, b iter.Seq[Section], limit int) (Finding, error) {
	nextA, stopA := iter.Pull(a)
	defer stopA()
	nextB, stopB := iter.Pull(b)
	defer stopB()
	for {
		sa, okA := nextA()
		sb, okB := nextB()
		if !okA && !okB {
			return Finding{}, nil
		}
		if sa.Label != sb.Label {
			f := Finding{step: cmp.Or(sa.Label, sb.Label), limit: limit, clues: clues{otherSteps: true}}
			f.add(explain.Field{Name: "step", A: sa.Label, B: sb.Label}, 0)
			return f, nil
		}
		if f, err := Diff(sa.Label, sa.Fields, sb.Fields, limit); f.count > 0 || err != nil {
			return f, err
		}
	}
}

// Diff matches the fields of one step by name, whatever their order.
func Diff(step string, a, b List, limit int) (Finding, error) {
	m := matcher{Finding: Finding{step: step, limit: limit}}
	for i, list := range []List{a, b} {
		next, stop := iter.Pull2(list)
		defer stop()
		m.sides[i] = side{next: next, waiting: map[string]entry{}}
	}
	for ; !m.sides[0].ended || !m.sides[1].ended; m.position++ {
		ea, eb := m.read(0), m.read(1)
		if ea.name == eb.name {
			m.compare(ea, eb)
		} else if err := cmp.Or(m.match(0, ea), m.match(1, eb)); err != nil {
			return Finding{}, err
		}
	}
	for i := range m.sides {
		for _, e := range m.sides[i].waiting {
			m.pair(i, e, entry{})
		}
	}
	return m.Finding, nil
}

type matcher struct {
	Finding
	sides    [2]side
	position int
	held     int // bytes
}

type side struct {
	next    func() (string, string, bool)
	waiting map[string]entry
	ended   bool
}

// An entry is a field on one side, or the zero value for none.
type entry struct {
	name, value string
	position    int
}

func (e entry) size() int { return len(e.name) + len(e.value) + 96 }

func (m *matcher) read(i int) entry {
	name, value, ok := m.sides[i].next()
	if !ok {
		m.sides[i].ended = true
		return entry{}
	}
	return entry{name, value, m.position}
}

// match pairs side i's entry with its namesake, or leaves it waiting for one.
func (m *matcher) match(i int, e entry) error {
	own, other := &m.sides[i], &m.sides[1-i]
	if own.ended {
		return nil
	}
	if twin, ok := other.waiting[e.name]; ok || other.ended {
		if ok {
			delete(other.waiting, e.name)
			m.held -= twin.size()
		}
		m.pair(i, e, twin)
		return nil
	}
	if _, ok := own.waiting[e.name]; ok {
		return fmt.Errorf("the field %s comes twice in step %s", text.Quote(e.name), text.Quote(m.step))
	}
	if m.held += e.size(); m.held > maxWaiting {
		return fmt.Errorf("over %d MiB of fields have no namesake nearby; print both dumps in one order", maxWaiting>>20)
	}
	own.waiting[e.name] = e
	return nil
}

func (m *matcher) pair(i int, own, other entry) {
	if i == 1 {
		own, other = other, own
	}
	m.compare(own, other)
}

func (m *matcher) compare(a, b entry) {
	if a.value == b.value {
		return
	}
	m.add(explain.Field{Name: cmp.Or(a.name, b.name), A: a.value, B: b.value}, cmp.Or(a, b).position)
}
