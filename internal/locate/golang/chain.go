package golang

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/check/vetrules"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/instrument"
	"github.com/laige-go/laige/internal/locate/probe"
	"github.com/laige-go/laige/internal/protocol"
)

func placeOf(site *instrument.Site) string {
	return fmt.Sprintf("%s:%d", filepath.Base(site.File), site.Line)
}

func lineAt(site *instrument.Site, role proof.Role, format string, args ...any) proof.Line {
	return proof.Line{Kind: role, File: site.File, Line: site.Line, Meaning: fmt.Sprintf(format, args...)}
}

func roleOf(site *instrument.Site) proof.Role {
	switch site.Kind {
	case instrument.Load:
		return proof.Read
	case instrument.Condition:
		return proof.Branch
	}
	return proof.Value
}

// subjectOf names what an event of a site is.
func subjectOf(site *instrument.Site) string {
	switch site.Kind {
	case instrument.Order:
		return "the order of " + site.Text
	case instrument.Load:
		return "the value of " + site.Text
	case instrument.Argument:
		return "the argument " + site.Text + " that this function is given"
	case instrument.Condition:
		return "this branch"
	}
	return "the result of " + site.Text
}

// formatBoth returns two values for a report. Of two long ones, it keeps the parts where they begin to differ.
func formatBoth(a, b string) (string, string) {
	const longest, lead = 60, 20
	x, y := []rune(probe.Format(a)), []rune(probe.Format(b))
	common := 0
	for common < min(len(x), len(y)) && x[common] == y[common] {
		common++
	}
	if max(len(x), len(y)) <= longest || common <= longest-lead {
		return text.Shorten(string(x), longest), text.Shorten(string(y), longest)
	}
	return "..." + text.Shorten(string(x[common-lead:]), longest), "..." + text.Shorten(string(y[common-lead:]), longest)
}

// eventLine returns the line of a difference. The format takes what the event is.
func (s *search) eventLine(t *trial, d locate.Difference, format string) proof.Line {
	site := s.site(d.Site)
	l := lineAt(site, roleOf(site), format, subjectOf(site))
	l.A, l.B = formatBoth(d.Own, d.Value)
	if t.Patched == 1 {
		l.A, l.B = l.B, l.A
	}
	return l
}

// writeLine returns the line of a write to the state. It has the values if the report has them for this very run.
func (s *search) writeLine(w sidedWrite, lead string) proof.Line {
	if w.Site == 0 {
		return proof.Line{}
	}
	l := lineAt(s.site(w.Site), proof.Write, "%s %s", lead, cmp.Or(w.Field, "the state"))
	if w.isOneSided && s.Box == nil {
		l.Meaning += ", on side " + protocol.SideName(w.side) + " only"
	}
	for _, field := range s.Report.Fields {
		// The probes name a singleton without its entity.
		if strings.HasSuffix("."+field.Name, "."+w.Field) && s.Report.Cause != explain.Unstable {
			l.A, l.B = field.A, field.B
		}
	}
	return l
}

// addLinks adds the lines between the causes and the field.
func (s *search) addLinks(c *proof.Draft, t *trial, write sidedWrite) {
	needs := []proof.Need{proof.Near, proof.Helpful}
	if t.clobbered != nil {
		s.addCallers(c, t.clobber, t)
		c.Add(proof.Origin, s.writerLine(t.clobber, t.clobbered))
	}
	for _, d := range t.Links {
		l := s.eventLine(t, d, "%s carries the difference on")
		if !c.Has(l) {
			c.Add(needs[0], l)
			needs = append(needs[1:], proof.Spare)
		}
	}
	s.addTie(c, t)
	if write.isOneSided {
		s.addCallers(c, write, t)
	}
	if write.Site != 0 && s.site(write.Site).Alias != 0 {
		alias := lineAt(s.site(write.Site), proof.Value, "the draw below goes to the game's generator because of this variable")
		alias.Line = s.site(write.Site).Alias
		c.Add(proof.Origin, alias)
	}
	c.Add(proof.Essential, s.writeLine(write, "this writes"))
}

// addTie adds a comparison that has called two elements equal, in a sort that the causes have changed.
func (s *search) addTie(c *proof.Draft, t *trial) {
	for _, d := range slices.Concat(t.Links, t.Changed) {
		isTie := func(e probe.Event) bool { return e.Site == d.Site && probe.Format(e.Value) == "0" }
		if site := s.site(d.Site); site.IsComparison && slices.ContainsFunc(t.bases[t.Patched].Events, isTie) {
			c.Add(proof.Origin, lineAt(site, proof.Value, "this comparison calls two elements equal, and so leaves their order open"))
			return
		}
	}
}

// callersOf returns the calls in the game's own code that led to a write, from the innermost out. They end where the engine has called the game.
func (p *program) callersOf(w probe.Write) (calls []probe.Caller) {
	site := p.table.Sites[w.Site]
	for _, caller := range w.Callers {
		path := p.findFile(caller.File)
		if isOfEngine(caller) && path == "" {
			break
		}
		if path != "" && (path != site.File || caller.Line != site.Line) {
			calls = append(calls, probe.Caller{File: path, Line: caller.Line})
		}
	}
	return calls
}

// isOfEngine reports whether a call is the one with which the engine runs a step or a hook.
func isOfEngine(call probe.Caller) bool { return strings.HasSuffix(call.File, "/sim/engine.go") }

// addCallers adds the innermost calls that led to a write, and that the other side is not seen to make. The trial is that of its step, or nil.
func (s *search) addCallers(c *proof.Draft, w sidedWrite, t *trial) {
	own := w.Write
	own.Callers = slices.DeleteFunc(slices.Clone(own.Callers), func(call probe.Caller) bool {
		return !isOfEngine(call) && slices.ContainsFunc(w.others, func(other probe.Write) bool { return slices.Contains(other.Callers, call) })
	})
	var calls []probe.Caller
	inner := probe.Caller{File: s.site(w.Site).File, Line: s.site(w.Site).Line}
	for _, call := range s.programs[w.side].callersOf(own) {
		if len(calls) == 3 || s.isRunByBoth(inner, t) {
			break
		}
		calls, inner = append(calls, call), call
	}
	for i, call := range slices.Backward(calls) {
		meaning := "side " + protocol.SideName(w.side) + " comes to the write by this call"
		c.Add(proof.Near+proof.Need(i), proof.Line{Kind: proof.Call, File: call.File, Line: call.Line, Meaning: meaning})
	}
}

// isRunByBoth reports whether a line is in a function in which the sides have taken different branches.
func (s *search) isRunByBoth(at probe.Caller, t *trial) bool {
	return t != nil && slices.ContainsFunc(slices.Concat(t.Causes, t.Changed), func(d locate.Difference) bool {
		function := s.site(s.site(d.Site).Function)
		return s.site(d.Site).Kind == instrument.Condition && function.File == at.File && function.Line <= at.Line && at.Line <= function.LastLine
	})
}

func (s *search) addSpawn(c *proof.Draft, w probe.Write) {
	if w.Spawn != nil && w.Spawn.Site != 0 {
		c.Add(proof.Origin, lineAt(s.site(w.Spawn.Site), proof.Call, "this started a goroutine, %s", when(w.Spawn.Tick, w.Spawn.Step)))
	}
}

// when names a moment as the probes give it.
func when(tick uint64, step string) string {
	switch {
	case tick == 0 && step == "":
		return "before the first tick"
	case step == probe.Startup:
		return "in Setup"
	case step == "":
		return fmt.Sprintf("after tick %d", tick)
	}
	return fmt.Sprintf("in step %s of tick %d", step, tick)
}

const causeOfGoroutine = "A goroutine writes what the rules use, so the result depends on its timing. Wait for it within the step, and take its results in a fixed order."

// causeOf returns a sentence on an origin.
func causeOf(site *instrument.Site) string {
	switch {
	case site.Hazard == vetrules.MapOrder:
		return "The result depends on the order of a map. Range over its sorted keys, or keep the items in a slice."
	case site.Hazard == vetrules.Clock || site.Hazard == vetrules.Zone:
		return "The result depends on the machine's clock or time zone. Count ticks, or pass the time in as input."
	case site.Hazard == vetrules.Random:
		return "The result depends on a generator that the sides do not share. Draw from t.Rand."
	case site.Hazard == vetrules.Math:
		return "The maths library gives different results on the two sides. Use package f32 or fpx, whose results are the same everywhere."
	case site.Hazard != 0 || site.IsOutside:
		return "The result depends on something that differs between machines. Keep that out of the rules, or pass it in as input."
	case site.Kind == instrument.Load:
		return "The rules read " + site.Text + ", which differs between the sides although their states are equal. Track it, pass it in as input, or keep it out of the rules."
	}
	return ""
}
