package fields

import (
	"cmp"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/text"
)

// Fields wait in memory for their namesake. Each time sweepEvery more bytes
// do, those that sorted lists have passed by are let go.
const (
	sweepEvery = 8 << 20
	maxWaiting = 80 << 20
)

// proof is how many fields a side must list in order before it is waited for.
// One that starts with a high index may be counting down.
const proof = 1024

// Diff matches the fields of one step by name, whatever their order.
func Diff(step string, a, b List, limit int) (Finding, error) {
	m := matcher{Finding: Finding{step: step, limit: limit}, sweepAt: sweepEvery}
	for i, list := range []List{a, b} {
		next, stop := iter.Pull2(list)
		defer stop()
		m.sides[i] = side{next: next, waiting: map[string]entry{}, reached: map[string]int{}}
		m.sides[i].advance()
	}
	for sa, sb := &m.sides[0], &m.sides[1]; !sa.ended() || !sb.ended(); {
		var err error
		switch {
		case sa.head.name == sb.head.name:
			m.compare(sa.advance(), sb.advance())
		case sb.passed(sa.head):
			err = m.take(0)
		case sa.passed(sb.head):
			err = m.take(1)
		default:
			err = cmp.Or(m.take(0), m.take(1))
		}
		if err := cmp.Or(err, m.sweep()); err != nil {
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

// An entry is a field on one side, or the zero value for none.
type entry struct {
	name, value string
	position    int
}

func (e entry) size() int { return len(e.name) + len(e.value) + 96 }

// index splits a name like entity[62].X into "entity" and 62.
func (e entry) index() (family string, n int, ok bool) {
	family, rest, _ := strings.Cut(e.name, "[")
	digits, _, ok := strings.Cut(rest, "]")
	if !ok {
		return "", 0, false
	}
	n, err := strconv.Atoi(digits)
	return family, n, err == nil
}

type side struct {
	next    func() (string, string, bool)
	head    entry
	waiting map[string]entry

	reached  map[string]int // the latest index of each family
	unsorted bool           // an index has gone down
}

func (s *side) ended() bool { return s.head.name == "" }

// passed reports whether the side looks sorted, and has gone beyond e's index.
func (s *side) passed(e entry) bool {
	family, n, ok := e.index()
	return ok && !s.unsorted && s.head.position > proof && n < s.reached[family]
}

// advance returns the head, and reads the next.
func (s *side) advance() entry {
	old := s.head
	s.head = entry{}
	if name, value, ok := s.next(); ok {
		s.head = entry{name, value, old.position + 1}
	}
	if family, n, ok := s.head.index(); ok && !s.unsorted {
		const mostFamilies = 1024
		s.unsorted = n < s.reached[family] || len(s.reached) > mostFamilies
		s.reached[family] = n
	}
	return old
}

type matcher struct {
	Finding
	sides         [2]side
	held, sweepAt int  // bytes
	swept         bool // so the result holds only if the lists stay sorted
}

// take pairs the head of side i with its namesake, or leaves it waiting for one.
func (m *matcher) take(i int) error {
	own, other := &m.sides[i], &m.sides[1-i]
	if own.ended() {
		return nil
	}
	e := own.advance()
	if twin, ok := other.waiting[e.name]; ok || other.ended() {
		if ok {
			m.release(other, twin)
		}
		m.pair(i, e, twin)
		return nil
	}
	if _, ok := own.waiting[e.name]; ok {
		return fmt.Errorf("the field %s comes twice in step %s", text.Quote(e.name), text.Quote(m.step))
	}
	own.waiting[e.name] = e
	m.held += e.size()
	return nil
}

func (m *matcher) release(s *side, e entry) {
	delete(s.waiting, e.name)
	m.held -= e.size()
}

// sweep keeps memory flat when one side has many entities that the other lacks.
func (m *matcher) sweep() error {
	sorted := !m.sides[0].unsorted && !m.sides[1].unsorted
	if m.held > maxWaiting || m.swept && !sorted {
		return fmt.Errorf("step %s has too many fields without a namesake nearby; a dump this large must list them in one order, by ascending index", text.Quote(m.step))
	}
	if m.held < m.sweepAt || !sorted {
		return nil
	}
	for i := range m.sides {
		own, other := &m.sides[i], &m.sides[1-i]
		for _, e := range own.waiting {
			if other.passed(e) {
				m.release(own, e)
				m.pair(i, e, entry{})
				m.swept = true
			}
		}
	}
	m.sweepAt = m.held + sweepEvery
	return nil
}

func (m *matcher) pair(i int, own, other entry) {
	if i == 1 {
		own, other = other, own
	}
	m.compare(own, other)
}

func (m *matcher) compare(a, b entry) {
	if a.value != b.value {
		m.add(explain.Field{Name: cmp.Or(a.name, b.name), A: a.value, B: b.value}, cmp.Or(a, b).position)
	}
}
