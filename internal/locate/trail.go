package locate

import (
	"context"
	"fmt"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/locate/instrument"
)

// This file goes on where a trace begins: at something that differed before its step.

// maxTrail is how many steps back a trail is followed.
const maxTrail = 3

// followTrail looks for the write that first made a ranking's origin differ, by the end of a
// tick. It returns lines that go before the ranking's own, and lines that go after them.
func (s *search) followTrail(ctx context.Context, r *ranking, tick uint64, hops int) (first, later []Line) {
	suspects := r.suspects()
	if len(suspects) == 0 || hops == 0 {
		return nil, nil
	}
	s.Status("following the trail")
	var traces [2]*trace
	for _, byType := range []bool{false, true} {
		watched := s.writersOf(suspects, byType)
		if len(watched) == 0 {
			continue
		}
		var err error
		if traces, err = s.traceAt(ctx, request{watched: s.withSpawns(watched)}, tick); err != nil {
			s.note("the trail could not be followed back: %v", err)
			return nil, nil
		}
		isWrite := func(t *trace) []event {
			return slices.DeleteFunc(slices.Clone(t.events), func(e event) bool { return !watched[e.site] })
		}
		if e, side, shown, ok := firstUnlike(isWrite(traces[0]), isWrite(traces[1])); ok && (e.tick < tick || !r.ran(e)) {
			lines := s.explainEvent(ctx, e, traces, side, shown, hops)
			// A setting that decides a branch is rightly set, so the fault lies in the branch.
			if !e.isInTick() && r.write.oneSided {
				return nil, lines
			}
			s.Cause = fmt.Sprintf("%s is no part of the state, and came to differ %s. The rules read it later.", suspects[0].Text, e.when())
			return lines, nil
		}
		// The type alone finds too much, unless the name leads nowhere.
		if suspects[0].Holder != suspects[0].Variable || suspects[0].IsOuter {
			break
		}
	}
	return nil, s.originOf(suspects, traces[0])
}

// traceAt runs both sides to the end of a tick.
func (s *search) traceAt(ctx context.Context, r request, tick uint64) ([2]*trace, error) {
	line := tick - min(tick, s.Pair.Result.Start)
	if _, err := s.runBoth(ctx, r, line, line); err != nil {
		return [2]*trace{}, err
	}
	return s.readBoth()
}

// explainEvent returns the line of a write that differs, and what led to that.
func (s *search) explainEvent(ctx context.Context, e event, traces [2]*trace, side int, shown pair, hops int) []Line {
	write := lineAt(e.site, Write, "this first made it differ, "+e.when())
	write.A, write.B = traces[0].print(shown[0]), traces[1].print(shown[1])
	if spawn, ok := s.spawnOf(e, traces[side]); ok {
		return []Line{spawnLine(spawn), write}
	}
	if e.step == "" {
		return []Line{write}
	}
	earlier, err := s.traceAt(ctx, request{step: e.step, from: e.tick, to: e.tick}, e.tick+countIf(e.step == "bot"))
	if err != nil {
		return []Line{write}
	}
	r := s.rank(earlier, func(*flow) finder { return &siteFinder{site: e.site} })
	if r == nil {
		return []Line{write}
	}
	first, _ := s.followTrail(ctx, r, e.tick, hops-1)
	causes := slices.Concat(first, r.lines)
	causes = causes[:min(len(causes), 2)]
	if len(first) > 0 || r.varies() {
		return append(causes, write)
	}
	return append([]Line{write}, causes...)
}

func countIf(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}

// originOf is for operands that no logged write has made differ. It returns the line that
// last handed one to code without probes, or else the declaration of its variable.
func (s *search) originOf(suspects []instrument.Operand, t *trace) []Line {
	if t != nil {
		for _, e := range slices.Backward(t.events) {
			if e.site.CallsUnprobed && !e.site.Spawns && !e.isInTick() {
				return []Line{lineAt(e.site, Call, "this may have filled "+suspects[0].Text+", "+e.when())}
			}
		}
	}
	for _, o := range suspects {
		if v, ok := s.table.Variables[o.Variable]; ok && (v.IsComputed || s.changed != nil) {
			return []Line{lineAt(v.Site, Value, o.Text+" gets its first value here")}
		}
	}
	return nil
}

// A siteFinder takes the first execution of a site that differs for the write.
type siteFinder struct {
	site  *instrument.Site
	write *difference
}

func (f *siteFinder) observe(e *execution, d *difference) {
	if e.site == f.site && f.write == nil {
		f.write = d
	}
}

func (f *siteFinder) found() ([]*difference, explain.Field, bool) {
	if f.write == nil {
		return nil, explain.Field{}, false
	}
	return []*difference{f.write}, explain.Field{}, true
}
