package locate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/locate/instrument"
)

// A suspicion says how likely a lead is to differ between two machines, and why.
type suspicion struct {
	reach
	weight int
	why    string

	// source is where its value comes from, if that is known.
	source *Line
}

// The weights. Each step of distance takes one away.
const (
	notRestored = 11 // Ticks change it, and the player had rolled back or loaded.
	fromOutside = 10 // Other code writes it, or it comes from a file, a setting or the clock.
	leftOut     = 7
	fromTicks   = 5 // It is a cache, or the like.
	fromSetup   = 3
	fromNowhere = 0 // It is a constant table.
	freshness   = 6 // This is taken away if the step had written it itself.
)

// blameReads sets the lines for a step that differs from a box.
func (s *search) blameReads(t *trace, targets []target, state parts) error {
	sl := s.newSlicer(t, targets, state)
	for _, call := range t.root.calls {
		sl.function(call, nil, nil)
	}
	var all []suspicion
	for _, r := range sl.found {
		all = append(all, s.suspect(sl, r))
	}
	slices.SortStableFunc(all, func(a, b suspicion) int { return b.weight - a.weight })
	if (sl.write == nil || len(all) == 0) && !s.probesDependencies && slices.ContainsFunc(s.table.Sites, func(site *instrument.Site) bool { return site.CallsDependency }) {
		return errUnseen
	}
	var lines []Line
	seen := map[string]bool{}
	for _, c := range all {
		if c.operand != nil {
			if seen[c.operand.Holder] {
				continue
			}
			seen[c.operand.Holder] = true
			c.lead = firstRead(all, c.lead)
		}
		l := lineAt(c.site, Read, c.why)
		l.A = t.print(c.value)
		if lines = append(lines, l); len(lines) == 1 && c.source != nil {
			lines = append(lines, *c.source)
		}
	}
	if len(all) > 0 && all[0].weight > fromNowhere {
		s.Cause = "Both sides had the same state and input, so the step read something else: " + all[0].why + ". Make that a part of the state, or keep the rules from reading it."
		if site := all[0].site; site.Varies && all[0].operand == nil {
			s.Cause = causeOfVarying(site)
		}
	}
	// The player may well have made a write that our side's branch passed by.
	if len(all) > 0 {
		guarded := sl.guarded[all[0].site]
		if i := slices.IndexFunc(guarded, func(site *instrument.Site) bool { return sl.writers[site].sureness > 0 }); i >= 0 {
			sl.write = guarded[i]
		}
	}
	switch {
	case sl.write != nil:
		s.setLines(sl.writers[sl.write].line(sl.write, "this writes"), lines)
	case len(lines) > 0:
		s.setLines(lines[min(len(lines), maxLines)-1], lines[:min(len(lines), maxLines)-1])
	default:
		return fmt.Errorf("our side of the step neither writes %s nor reads anything from outside the state that could", targets[0].Name)
	}
	return nil
}

// firstRead returns the earliest lead with the holder of one. A later read may see only what the step has put there.
func firstRead(all []suspicion, l *lead) *lead {
	for _, c := range all {
		if c.operand != nil && c.operand.Holder == l.operand.Holder && c.order < l.order {
			l = c.lead
		}
	}
	return l
}

func (s *search) suspect(sl *slicer, r reach) suspicion {
	c := suspicion{reach: r, weight: fromOutside, why: "this asks for something that differs between machines or runs"}
	if r.site.Varies && (r.site.Kind == instrument.Pass || r.site.Kind == instrument.Loop) {
		c.why = "the order of this loop differs between runs"
	}
	if o := r.operand; o != nil {
		var why string
		c.weight, why, c.source = s.weigh(sl, o)
		c.why = o.Text + " is no part of the state" + why
	}
	if r.isFresh {
		c.weight -= freshness
	}
	c.weight -= r.distance
	return c
}

// weigh looks at who can write an operand.
func (s *search) weigh(sl *slicer, o *instrument.Operand) (weight int, why string, source *Line) {
	consider := func(w int, reason string, l Line) {
		if w > weight {
			weight, why, source = w, reason, &l
		}
	}
	if v, ok := s.table.Variables[o.Variable]; ok && v.IsComputed && s.comesFromOutside(sl, v.Site) {
		consider(fromOutside, ", and comes from a file or a setting", lineAt(v.Site, Value, o.Text+" gets its first value here"))
	}
	writers := s.writersOf([]instrument.Operand{*o}, false)
	for _, site := range s.table.Sites {
		isHandedOnly := len(site.Writes) == 0 && len(site.Inits) == 0 && !strings.Contains(site.Text, "&")
		if !writers[site] || (isHandedOnly && !o.Handed) {
			continue
		}
		write := lineAt(site, Write, "this writes "+o.Text)
		// Setup's own code has other callers too, such as a menu that starts a match.
		var entries []entry
		if !sl.inSetup[site.Function] && !slices.Contains(site.Inits, o.Holder) {
			entries = sl.entriesTo(site)
		}
		switch {
		case sl.inTick[site.Function] && s.Box.Result.Restores.Any():
			consider(notRestored, ", and the game changes it, so a rollback or a load leaves it wrong", write)
		case len(entries) > 0 && entries[0].site != site:
			consider(fromOutside, ", and code outside the simulation writes it", lineAt(entries[0].site, Call, "code outside the simulation comes to write it by this call"))
		case len(entries) > 0:
			consider(fromOutside, ", and code outside the simulation writes it", write)
		case s.comesFromOutside(sl, site) || (!sl.inTick[site.Function] && slices.ContainsFunc(sl.bodies[site.Function], asksMachine)):
			consider(fromOutside, ", and comes from a file or a setting", write)
		case sl.inTick[site.Function]:
			consider(fromTicks, ", and the game changes it", write)
		default:
			consider(fromSetup, "", write)
		}
	}
	if slices.ContainsFunc(o.Fields, sl.state.leavesOut) {
		weight = max(weight, leftOut)
	}
	return weight, why, source
}

func asksMachine(site *instrument.Site) bool {
	return site.ReadsOutside || (site.Varies && !site.IsSorted && site.Kind != instrument.Pass && site.Kind != instrument.Loop)
}

// comesFromOutside reports whether a site asks the machine, itself or through a variable or a function.
func (s *search) comesFromOutside(sl *slicer, site *instrument.Site) bool {
	for f := range sl.reach(sl.callees(site, false), false) {
		if slices.ContainsFunc(sl.bodies[f], asksMachine) {
			return true
		}
	}
	return asksMachine(site) || slices.ContainsFunc(site.Reads, func(o instrument.Operand) bool {
		v, ok := s.table.Variables[o.Variable]
		return ok && asksMachine(v.Site)
	})
}
