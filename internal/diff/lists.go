package diff

import (
	"cmp"
	"errors"
	"fmt"
	"iter"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/state/fields"
)

// A field waits in memory for its counterpart on the other side. Whenever another
// sweepEvery bytes are waiting, those that a sorted list has passed by are let
// go. More than maxWaiting bytes are an error.
const (
	sweepEvery = 8 << 20
	maxWaiting = 80 << 20
)

// trustOrderAfter is how many fields a side must list in order before it counts
// as sorted. One that starts with a high index may be counting down.
const trustOrderAfter = 1024

// Lists matches the fields of two lists by name, whatever their order.
func Lists(a, b fields.List, limit int) (Finding, error) {
	m := matcher{Finding: Finding{limit: limit}, sweepAt: sweepEvery}
	for i, list := range []fields.List{a, b} {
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
		case sa.head.name() == sb.head.name():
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
	// What still waits has no counterpart. The order of the map does not matter,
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
	fields.Field

	// position is the field's place in its list, from 1.
	position int
}

// size estimates the bytes that a waiting entry takes, with its share of the map.
func (e entry) size() int { return len(e.name()) + len(e.Value.Text) + 128 }

func (e entry) name() string { return e.Path.String() }

// A side is one of the two lists, as far as it has been read.
type side struct {
	next func() (fields.Field, bool)

	// head is the next field to match, or the zero entry at the end.
	head entry

	// waiting holds, by name, the fields that the other side has yet to list.
	waiting map[string]entry

	// reached holds the latest index of each list.
	reached map[string]int

	// unsorted is set once an index has gone down, or there are too many
	// lists to follow.
	unsorted bool
}

func (s *side) ended() bool { return s.head.name() == "" }

// passed reports whether the side looks sorted, and has gone beyond e's index.
func (s *side) passed(e entry) bool {
	list, n, ok := e.Path.Position()
	return ok && !s.unsorted && s.head.position > trustOrderAfter && n < s.reached[list]
}

// advance returns the head, and reads the next.
func (s *side) advance() entry {
	old := s.head
	s.head = entry{}
	if f, ok := s.next(); ok {
		s.head = entry{Field: f, position: old.position + 1}
	}
	if list, n, ok := s.head.Path.Position(); ok && !s.unsorted {
		const maxLists = 1024
		s.unsorted = n < s.reached[list] || len(s.reached) > maxLists
		s.reached[list] = n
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

	// swept is set once a sweep has given up on a field's counterpart. The result
	// then holds only if the lists stay sorted.
	swept bool
}

// take pairs the head of side i with its counterpart, or leaves it waiting for one.
func (m *matcher) take(i int) error {
	own, other := &m.sides[i], &m.sides[1-i]
	if own.ended() {
		return nil
	}
	e := own.advance()
	if counterpart, ok := other.waiting[e.name()]; ok || other.ended() {
		if ok {
			m.release(other, counterpart)
		}
		m.pair(i, e, counterpart)
		return nil
	}
	if _, ok := own.waiting[e.name()]; ok {
		return fmt.Errorf("the field %s comes twice", text.Quote(e.name()))
	}
	own.waiting[e.name()] = e
	m.held += e.size()
	return nil
}

func (m *matcher) release(s *side, e entry) {
	delete(s.waiting, e.name())
	m.held -= e.size()
}

// sweep keeps memory flat when one side has many entities that the other lacks.
func (m *matcher) sweep() error {
	sorted := !m.sides[0].unsorted && !m.sides[1].unsorted
	if m.held > maxWaiting || (m.swept && !sorted) {
		return errors.New("too many fields have no counterpart nearby; a dump this large must list them in one order, by ascending index")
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

// pair compares a field of side i with its counterpart, which is the zero entry
// if there is none.
func (m *matcher) pair(i int, own, other entry) {
	if i == 1 {
		own, other = other, own
	}
	m.compare(own, other)
}

func (m *matcher) compare(a, b entry) {
	if !a.Value.Equal(b.Value) {
		first := cmp.Or(a, b)
		m.add(fields.Pair{Path: first.Path, A: a.Value, B: b.Value, Role: first.Role}, first.position)
	}
}
