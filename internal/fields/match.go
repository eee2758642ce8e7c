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

// A field waits in memory for its namesake on the other side. Whenever another
// sweepEvery bytes are waiting, those that a sorted list has passed by are let
// go. More than maxWaiting bytes are an error.
const (
	sweepEvery = 8 << 20
	maxWaiting = 80 << 20
)

// trustOrderAfter is how many fields a side must list in order before it counts
// as sorted. One that starts with a high index may be counting down.
const trustOrderAfter = 1024

// Diff matches the fields of one step by name, whatever their order.
func Diff(step string, a, b List, limit int) (Finding, error) {
	m := matcher{Finding: NewFinding(step, limit), sweepAt: sweepEvery}
	for i, list := range []List{a, b} {
		next, stop := iter.Pull(list)
		defer stop()
		m.sides[i] = side{next: next, waiting: map[string]entry{}, reached: map[string]int{}}
		m.sides[i].advance()
	}
	sa, sb := &m.sides[0], &m.sides[1]
	for !sa.ended() || !sb.ended() {
		// If one side is ahead, only the other moves, so that few fields wait.
		var err error
		switch {
		case sa.head.Name == sb.head.Name:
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
	// What still waits has no namesake. The order of the map does not matter,
	// because a Finding sorts by position.
	for i := range m.sides {
		for _, e := range m.sides[i].waiting {
			m.pair(i, e, entry{})
		}
	}
	return m.Finding, nil
}

// An entry is a field on one side, or the zero value for none.
type entry struct {
	Field

	// position is the field's place in its list, from 1.
	position int
}

// size estimates the bytes that a waiting entry takes, with its share of the map.
func (e entry) size() int { return len(e.Name) + len(e.Value) + 96 }

// index splits a name like entity[62].X into "entity" and 62.
func (e entry) index() (family string, n int, ok bool) {
	family, rest, _ := strings.Cut(e.Name, "[")
	digits, _, ok := strings.Cut(rest, "]")
	if !ok {
		return "", 0, false
	}
	n, err := strconv.Atoi(digits)
	return family, n, err == nil
}

// A side is one of the two lists, as far as it has been read.
type side struct {
	next func() (Field, bool)

	// head is the next field to match, or the zero entry at the end.
	head entry

	// waiting holds, by name, the fields that the other side has yet to list.
	waiting map[string]entry

	// reached holds the latest index of each family.
	reached map[string]int

	// unsorted is set once an index has gone down, or there are too many
	// families to follow.
	unsorted bool
}

func (s *side) ended() bool { return s.head.Name == "" }

// passed reports whether the side looks sorted, and has gone beyond e's index.
func (s *side) passed(e entry) bool {
	family, n, ok := e.index()
	return ok && !s.unsorted && s.head.position > trustOrderAfter && n < s.reached[family]
}

// advance returns the head, and reads the next.
func (s *side) advance() entry {
	old := s.head
	s.head = entry{}
	if f, ok := s.next(); ok {
		s.head = entry{Field: f, position: old.position + 1}
	}
	if family, n, ok := s.head.index(); ok && !s.unsorted {
		const mostFamilies = 1024
		s.unsorted = n < s.reached[family] || len(s.reached) > mostFamilies
		s.reached[family] = n
	}
	return old
}

// A matcher fills in a Finding from two lists.
type matcher struct {
	Finding
	sides [2]side

	// held is the size in bytes of the waiting fields. The next sweep comes
	// when it reaches sweepAt.
	held, sweepAt int

	// swept is set once a sweep has given up on a field's namesake. The result
	// then holds only if the lists stay sorted.
	swept bool
}

// take pairs the head of side i with its namesake, or leaves it waiting for one.
func (m *matcher) take(i int) error {
	own, other := &m.sides[i], &m.sides[1-i]
	if own.ended() {
		return nil
	}
	e := own.advance()
	if twin, ok := other.waiting[e.Name]; ok || other.ended() {
		if ok {
			m.release(other, twin)
		}
		m.pair(i, e, twin)
		return nil
	}
	if _, ok := own.waiting[e.Name]; ok {
		return fmt.Errorf("the field %s comes twice in step %s", text.Quote(e.Name), text.Quote(m.Step))
	}
	own.waiting[e.Name] = e
	m.held += e.size()
	return nil
}

func (m *matcher) release(s *side, e entry) {
	delete(s.waiting, e.Name)
	m.held -= e.size()
}

// sweep keeps memory flat when one side has many entities that the other lacks.
func (m *matcher) sweep() error {
	sorted := !m.sides[0].unsorted && !m.sides[1].unsorted
	if m.held > maxWaiting || m.swept && !sorted {
		return fmt.Errorf("step %s has too many fields without a namesake nearby; a dump this large must list them in one order, by ascending index", text.Quote(m.Step))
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

// pair compares a field of side i with its namesake, which is the zero entry
// if there is none.
func (m *matcher) pair(i int, own, other entry) {
	if i == 1 {
		own, other = other, own
	}
	m.compare(own, other)
}

func (m *matcher) compare(a, b entry) {
	if a.Value != b.Value {
		m.add(explain.Field{Name: cmp.Or(a.Name, b.Name), A: a.Value, B: b.Value}, cmp.Or(a, b).Kind, cmp.Or(a, b).position)
	}
}
