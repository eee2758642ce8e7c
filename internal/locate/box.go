package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/locate/instrument"
	"github.com/laige-go/laige/internal/protocol"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/graph"
)

// BoxEvidence is a black box that differs from a replay.
type BoxEvidence struct {
	File   *boxfile.File
	Result boxcheck.Result
}

func (s *search) inBox(ctx context.Context) (err error) {
	defer func() {
		if err == nil {
			s.note("a box has no trace, so these lines are inferred from one side")
		}
	}()
	if (s.Report.Cause != explain.Live && s.Report.Cause != explain.Unstable) || s.Report.Step == explain.StepLoad {
		return errors.New("the sides were not given the same start and input, so no line of the rules is at fault")
	}
	targets := s.boxTargets()
	if len(targets) == 0 {
		return errors.New("the box has no fields for that tick")
	}
	if boxcheck.IsWrite(s.Report.Step) {
		s.Status("reading the source")
		s.table = new(instrument.Table)
		if _, err := s.analyze(ctx, s.Sides[0], s.table, true); err != nil {
			return err
		}
		return s.blameOutsideWrite(targets)
	}
	if err := s.buildOne(ctx); err != nil {
		return err
	}
	var state *canon.State
	err = s.program(0, at(s.Report.Tick, s.Report.Step)).ForBox(s.Box.File).Run(ctx, func(e protocol.Player) error {
		err := s.Box.Result.ReplayTo(e, s.Report.Tick)
		state = e.View()
		return cmp.Or(err, e.SaveTrace())
	})
	if err != nil {
		return fmt.Errorf("a run with probes broke: %w", err)
	}
	t, err := s.readTrace(0)
	if err != nil {
		return err
	}
	return s.blameReads(t, targets, partsOf(state))
}

// boxTargets returns the differing fields. If the box has none for the guilty tick, those of a later one must do.
func (s *search) boxTargets() (targets []target) {
	fields := s.Report.Fields
	if len(fields) == 0 {
		fields = s.Box.Result.Later
	}
	for i, field := range fields {
		t := newTarget(field)
		t.kind = elementOr(s.Box.Result.Kinds, i)
		targets = append(targets, t)
	}
	return targets
}

// How surely a site writes a field.
const (
	mayWrite = iota + 1
	writesByName
	writesByType
)

// sureness says how surely a site writes the target, or 0 if it does not.
func (t *target) sureness(site *instrument.Site) (best int) {
	if (t.isDraw && site.Draws) || (t.isEntity && site.ChangesWorld) {
		best = mayWrite
	}
	for _, o := range site.Writes {
		switch {
		case o.IsLocal && !o.IsOuter && len(o.Fields) == 0:
		case slices.Contains(o.Fields, t.kind) && !o.IsLocal:
			return writesByType
		case len(o.Fields) == 0 && (slices.Contains(o.Names, t.name) || o.Text == t.name), slices.Contains(o.Fields, t.kind):
			best = max(best, writesByName)
		case slices.Contains(o.Names, t.name):
			best = max(best, mayWrite)
		}
	}
	// A call may change the field through its address, as one of a generator's methods does.
	for _, o := range site.Reads {
		if len(o.Fields) > 0 && o.Fields[len(o.Fields)-1] == t.kind && (strings.HasPrefix(o.Text, "&") || (len(site.Calls) > 0 && strings.Contains(site.Text, o.Text+"."))) {
			best = max(best, mayWrite)
		}
	}
	return best
}

// A written is a target, and how surely some site writes it.
type written struct {
	*target
	sureness int
}

// writersOfTargets returns the sites that may write one of the targets.
func (s *search) writersOfTargets(targets []target) map[*instrument.Site]written {
	writers := map[*instrument.Site]written{}
	for _, site := range s.table.Sites {
		for i := range targets {
			if sureness := targets[i].sureness(site); sureness > writers[site].sureness && site.Kind != instrument.Function {
				writers[site] = written{&targets[i], sureness}
			}
		}
	}
	return writers
}

func (w written) line(site *instrument.Site, verb string) Line {
	l := lineAt(site, Write, verb+" "+w.Name)
	l.A, l.B = w.A, w.B
	return l
}

// blameOutsideWrite names the statements that can write a field, and that code outside the simulation reaches.
func (s *search) blameOutsideWrite(targets []target) error {
	writers, code := s.writersOfTargets(targets), newSimulation(s.table.Sites)
	var entries []entry
	for _, site := range s.table.Sites {
		if _, ok := writers[site]; ok {
			entries = append(entries, code.entriesTo(site)...)
		}
	}
	if len(entries) == 0 && s.Report.Step == explain.StepAfterRestore {
		return fmt.Errorf("a rollback has lost %s, so look for it in Hooks.Save and Hooks.Load; --sync-test --locate finds the line", targets[0].Name)
	}
	if len(entries) == 0 && !s.probesDependencies {
		return errUnseen
	}
	if len(entries) == 0 {
		return fmt.Errorf("no statement outside the simulation is seen to write %s; look for a pointer to it, or give the package that has the game's UI", targets[0].Name)
	}
	cost := func(e entry) int {
		w := writers[e.write]
		cost := e.distance + 4*(writesByType-w.sureness)
		// A constant that the player's field has is a strong hint, and code that nothing calls is unlikely.
		if w.B != "" && (strings.HasSuffix(e.write.Text, "= "+w.B) || strings.Contains(e.site.Text, "("+w.B+")")) {
			cost -= 2
		}
		if f := e.site.Function; !code.inMain[f] && !strings.HasPrefix(f.Name, "(") {
			cost += 2
		}
		return cost
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cost(a) - cost(b) })
	var lines []Line
	for _, e := range entries {
		if e.site != e.write {
			lines = append(lines, lineAt(e.site, Call, "code outside the simulation comes to the write by this call"))
			continue
		}
		lines = append(lines, writers[e.write].line(e.write, "code outside the simulation can write"))
	}
	best := entries[0]
	for _, caller := range code.callers[best.site.Function][:min(len(code.callers[best.site.Function]), 1)] {
		lines = slices.Insert(lines, min(len(lines), 3), lineAt(caller, Call, "this leads to the first line"))
	}
	s.setLines(writers[best.write].line(best.write, "this can write"), lines)
	if best.site == best.write {
		// The first line is the write already.
		s.Lines = s.Lines[:len(s.Lines)-1]
	}
	s.Cause = fmt.Sprintf("Code outside the simulation wrote %s. Let it send a command as input, or give it a copy. If no rule reads the field, leave it out with sim.Skip.", writers[best.write].Name)
	if s.Box.Result.Restores.Any() {
		s.Cause = fmt.Sprintf("%s changed between ticks, after the player had rolled back or loaded. So first run the sync test, which shows whether a restore loses it. "+
			"If none does, code outside the simulation wrote it: let that send a command as input, or give it a copy.", writers[best.write].Name)
	}
	return nil
}

// parts has the types of a state and their fields, as Type and Type.Field.
type parts map[string]bool

func partsOf(state *canon.State) parts {
	p := parts{}
	if entities := state.Schema.ECS; entities != nil {
		// A component has no field that is left out.
		for _, c := range entities.Components {
			p[c.Name], p[c.Name+".*"] = true, true
		}
	}
	if !state.Schema.HasImage() {
		return p
	}
	if g, err := graph.Parse(*state.Image()); err == nil {
		for owner, field := range g.Members {
			p[owner], p[owner+"."+field] = true, true
		}
	}
	return p
}

// leavesOut reports whether a field is one of a type of the state, but is no part of it.
func (p parts) leavesOut(field string) bool {
	owner, _, _ := strings.Cut(field, ".")
	return p[owner] && !p[field] && !p[owner+".*"]
}
