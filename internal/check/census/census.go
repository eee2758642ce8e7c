// Package census goes through two sides to their end, and lists each kind of difference
// once. Between a client and a server that play alike, those are what is cosmetic.
//
// A difference may also be a desync, which must not be skipped. So [Result.FindUses] tries each
// kind on both sides. It gives those fields other values before a tick, and looks whether
// anything else comes out otherwise. A use that is found is certain. One that none of the
// tried ticks makes is missed.
package census

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/internal/state/fields"
	"github.com/laige-go/laige/internal/state/graph"
)

// An Entry is a field of one type that differs, or a type of which only one side has some objects.
type Entry struct {
	// Name is Type.Field, or the type's name.
	Name   string
	IsType bool

	// Skip is the text with which sim.Skip leaves it out, or "" if that cannot.
	Skip string

	// FirstTick is the first tick that shows it, and Ticks counts all that do.
	FirstTick, Ticks uint64

	// Example is a field that differs at the first tick. A type has none.
	Example fields.Pair

	// Use says how the rules of both sides use it, if they are known to.
	Use string

	// IsInConstant is set for a field of a constant. Those are compared only at the last tick.
	IsInConstant bool

	lastTick uint64
	// affects counts the other entries that it has been seen to change.
	affects int
}

// covers reports whether the entry stands for the fields of a kind.
func (e *Entry) covers(kind fields.Path) bool {
	return (e.IsType && kind.Owner() == e.Name) || kind.HasKind(e.Name)
}

// A Result lists the entries, earliest first.
type Result struct {
	Entries []*Entry

	// First and Last are the ticks that both sides have. Longer is "a" or "b" if that side has more.
	First, Last uint64
	Longer      string

	hasConstants bool
}

// Take compares two sides at the end of each tick.
func Take(a, b source.Source, progress func(tick uint64)) (*Result, error) {
	found := list{}
	result := &Result{First: a.State().Tick}
	result.hasConstants = a.State().Schema.HasImage() && bytes.Contains(a.State().Image()[graph.Types], []byte(graph.ConstSuffix))
	if b.State().Tick != result.First {
		return nil, fault.Invalid.Errorf("the sides start at the ticks %d and %d; give both the same save or log", result.First, b.State().Tick)
	}
	for {
		result.Last = a.State().Tick
		progress(result.Last)
		if err := found.compare(a.State(), b.State()); err != nil {
			return nil, err
		}
		_, errA := a.Next()
		_, errB := b.Next()
		for _, err := range []error{errA, errB} {
			if err != nil && err != io.EOF {
				return nil, err
			}
		}
		switch {
		case errA == nil && errB == nil:
			continue
		case errA == nil:
			result.Longer = "a"
		case errB == nil:
			result.Longer = "b"
		}
		result.Entries = slices.Collect(maps.Values(found))
		result.sort()
		return result, nil
	}
}

// sort puts causes before their consequences, as far as those are known.
func (r *Result) sort() {
	// Nothing in a match can change a constant, so one that differs comes from outside.
	rank := func(e *Entry) int {
		if strings.HasSuffix(e.Example.Path.String(), graph.ConstSuffix) {
			return math.MaxInt
		}
		return e.affects
	}
	slices.SortFunc(r.Entries, func(a, b *Entry) int {
		return cmp.Or(cmp.Compare(a.FirstTick, b.FirstTick), cmp.Compare(rank(b), rank(a)), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Skip, b.Skip))
	})
}

// A list has entries by their names and their skips.
type list map[[2]string]*Entry

// see counts a tick for an entry, and returns it if it is new.
func (l list) see(tick uint64, name, skip string) *Entry {
	e := l[[2]string{name, skip}]
	if e == nil {
		e = &Entry{Name: name, Skip: skip, FirstTick: tick, lastTick: tick, Ticks: 1}
		l[[2]string{name, skip}] = e
		return e
	}
	if e.lastTick != tick {
		e.lastTick = tick
		e.Ticks++
	}
	return nil
}

// compare adds what differs between two states.
func (l list) compare(a, b *canon.State) error {
	found := false
	seeField := func(kind fields.Path, describe func() fields.Pair) {
		found = true
		name, skip := kind.Kind(), ""
		if kind.Owner() != "" && kind.Root() != ecs.EntityRoot {
			skip = name
		}
		if e := l.see(a.Tick, name, skip); e != nil {
			e.Example = describe()
		}
	}
	seeObject := func(name, qualified string) {
		found = true
		skip, _, _ := strings.Cut(qualified, "[")
		if e := l.see(a.Tick, name, skip); e != nil {
			e.IsType = true
		}
	}
	seePair := func(p fields.Pair) { seeField(p.Path, func() fields.Pair { return p }) }
	if !a.HasSameEntityBytes(b, canon.Everything) {
		fields.Changes(a.EntitiesUnlike(b, canon.Everything), b.EntitiesUnlike(a, canon.Everything), seePair)
	}
	if a.HasSameTracked(b) {
		return nil
	}
	if a.Schema.HasCells && b.Schema.HasCells {
		return a.TrackedDifferences(b, seePair)
	}
	if a.Schema.HasImage() && b.Schema.HasImage() {
		graphA, graphB, err := canon.Graphs(a, b)
		if err != nil {
			return fault.Malformed.Errorf("tick %d: the tracked values are damaged: %w", a.Tick, err)
		}
		found = false
		if (graph.Census{Field: seeField, Object: seeObject}).Take(graphA, graphB) && found {
			return nil
		}
	}
	// The images differ, so a census must not come out empty.
	fields.Changes(a.TrackedFields, b.TrackedFields, seePair)
	return nil
}
