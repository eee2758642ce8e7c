package locate

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/packed"
	"github.com/laige-go/laige/internal/locate/instrument"
	"github.com/laige-go/laige/internal/locate/probe"
)

// An event is one execution of a watched site.
type event struct {
	site   *instrument.Site
	values values

	// The step is empty between steps. Before Setup, the tick is 0 too.
	tick uint64
	step string

	// isOther is set if it ran on another goroutine than the engine's.
	isOther bool
}

// parseWrites reads a log of writes.
func (t *trace) parseWrites(data []byte, sites []*instrument.Site) error {
	var now event
	for p := (parser{packed.Cursor{Rest: data}}); len(p.Rest) > 0; {
		kind := probe.Event(p.Uint64())
		if kind == probe.Cut {
			break
		}
		if kind == probe.Name {
			t.readName(&p)
			continue
		}
		number, site, list := p.Uint64(), p.Uint64(), p.values()
		switch {
		case p.Failed() || site >= uint64(len(sites)):
			return errBadTrace
		case kind == probe.Step:
			now.tick, now.step = number, t.names[list.first().Bits]
		default:
			now.site, now.values, now.isOther = sites[site], list, number != 0
			t.events = append(t.events, now)
		}
	}
	return nil
}

// first returns the first leaf, or the zero one.
func (v values) first() probe.Leaf {
	for _, leaves := range v.leaves() {
		if len(leaves) > 0 {
			return leaves[0]
		}
	}
	return probe.Leaf{}
}

// when says when an event was.
func (e event) when() string {
	switch {
	case e.step == explain.StepSetup:
		return "in Setup"
	case e.step == "" && e.tick == 0:
		return "before the first tick"
	case e.step == "":
		return fmt.Sprintf("after tick %d", e.tick)
	}
	return fmt.Sprintf("in %s of tick %d", e.step, e.tick)
}

func (e event) isInTick() bool { return e.step != "" && e.step != explain.StepSetup }

// before orders events by their ticks. Within one, that of side A wins a tie.
func (e event) before(other event) bool {
	return e.tick < other.tick || (e.tick == other.tick && (e.step == "" || (e.step == explain.StepSetup && other.step != "")))
}

// firstUnlike returns the first event that two logs do not have alike, and its side. If both
// have it, with other values, it returns those too.
func firstUnlike(a, b []event) (e event, side int, shown pair, ok bool) {
	i := 0
	isSameMoment := func() bool { return a[i].site == b[i].site && a[i].tick == b[i].tick && a[i].step == b[i].step }
	for i < min(len(a), len(b)) && isSameMoment() && bytes.Equal(a[i].values, b[i].values) {
		i++
	}
	switch {
	case i < min(len(a), len(b)) && isSameMoment():
		leavesA, leavesB := slices.Concat(a[i].values.leaves()...), slices.Concat(b[i].values.leaves()...)
		for j := 0; j < min(len(leavesA), len(leavesB)) && shown[0] == shown[1]; j++ {
			shown = pair{leavesA[j], leavesB[j]}
		}
		return a[i], 0, shown, true
	case i < len(a) && (i == len(b) || a[i].before(b[i]) || (a[i].tick == b[i].tick && len(a) >= len(b))):
		return a[i], 0, shown, true
	case i < len(b):
		return b[i], 1, shown, true
	}
	return e, 0, shown, false
}

// writersOf returns the sites that may write to some operands. They go by the field or
// the variable that holds each, or else by the type of its elements.
func (s *search) writersOf(operands []instrument.Operand, byType bool) map[*instrument.Site]bool {
	writers := map[*instrument.Site]bool{}
	for _, site := range slices.Concat(s.sites[:]...) {
		for _, o := range operands {
			writes := func(w instrument.Operand) bool {
				return w.Holder == o.Holder || (slices.Contains(o.Within, w.Whole) && isWholeValue(w)) || (byType && !w.IsLocal && w.Key == o.Key)
			}
			isHanded := func(r instrument.Operand) bool {
				return r.Handed && (r.Holder == o.Holder || (strings.HasPrefix(r.Text, "&") && r.Holder == o.Variable))
			}
			if slices.ContainsFunc(site.Writes, writes) || slices.ContainsFunc(site.Reads, isHanded) || slices.Contains(site.Inits, o.Holder) {
				writers[site] = site.MayChangeShared()
			}
		}
	}
	return writers
}

// isWholeValue is false for a write to a slice or a local variable, whose type says little of which memory it is.
func isWholeValue(w instrument.Operand) bool {
	return !strings.HasPrefix(w.Whole, "[]") && !strings.HasPrefix(w.Whole, "map[") && (!w.IsLocal || w.IsOuter)
}
