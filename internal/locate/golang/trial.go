package golang

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/check/vetrules"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/instrument"
	"github.com/laige-go/laige/internal/locate/probe"
)

// A trial is two runs of one window with different outcomes. One process may have made both.
type trial struct {
	runners [2]*runner
	bases   [2]probe.Report

	// Finding is nil until the experiments have been run.
	*locate.Finding

	// clobber is a write that a cause has led only one side to make, and clobbered the load that carries it on. That is nil for none.
	clobber   sidedWrite
	clobbered *instrument.Site
}

func newTrial(a, b *runner) *trial {
	return &trial{runners: [2]*runner{a, b}, bases: [2]probe.Report{a.first, b.first}}
}

func (t *trial) window() window { return window{t.runners[0].order.Tick, t.runners[0].order.Step} }

func (s *search) subject(r *runner, base probe.Report) *locate.Subject {
	isChance := func(site int) bool {
		return slices.Contains([]vetrules.Kind{vetrules.MapOrder, vetrules.Clock, vetrules.Random}, s.site(site).Hazard)
	}
	return &locate.Subject{Runner: r, Base: runOf(base), IsChance: isChance, IsSlow: r.restarts}
}

// isolate runs the experiments.
func (s *search) isolate(t *trial) (err error) {
	s.Status(fmt.Sprintf("experimenting on tick %d", t.window().tick))
	isolate := func() {
		t.Finding, err = locate.Isolate([2]*locate.Subject{s.subject(t.runners[0], t.bases[0]), s.subject(t.runners[1], t.bases[1])})
	}
	isolate()
	// The tick may have changed something that cannot be undone, such as the insides of a library.
	if err == locate.ErrUnsteady && t.runners[0] != t.runners[1] && !t.runners[0].restarts {
		// A sync test runs the tick more than once, and each run would get the patches.
		t.runners[0].restarts, t.runners[1].restarts = true, s.Sync == nil
		isolate()
	}
	return err
}

// explain makes the chain for a trial.
func (s *search) explain(t *trial) error {
	write := s.differingWrite(t.bases)
	if write.isLate(t.window()) {
		s.blameGoroutine(write)
		return nil
	}
	err := s.isolate(t)
	hasNoProof := errors.Is(err, locate.ErrNoCure) || errors.Is(err, locate.ErrUnsteady)
	switch {
	case hasNoProof && write.Spawn != nil:
		s.blameGoroutine(write)
		return nil
	case hasNoProof && s.blameSelect(t, write):
		return nil
	case hasNoProof && len(t.bases[0].Muted) > 0:
		return fmt.Errorf("%w; %s ran too often to be traced in full", err, placeOf(s.site(t.bases[0].Muted[0])))
	case hasNoProof && write.Site != 0:
		return fmt.Errorf("%w; the field is written at %s", err, placeOf(s.site(write.Site)))
	case err != nil:
		return err
	}
	s.findClobber(t)
	var c proof.Draft
	s.addOrigins(&c, t, mostHops)
	s.addLinks(&c, t, write)
	s.Lines, s.Proof = c.Lines(), proof.Experiment
	s.Cause = c.Cause
	if len(t.Causes) > 1 {
		s.Note("%d lines cause this together: the sides agree only when all of them get the other's values", len(t.Causes))
	}
	if s.leadsIntoDependency(t) {
		return errInDependency
	}
	return nil
}

// leadsIntoDependency reports whether a cause is the result of a package that could have probes.
func (s *search) leadsIntoDependency(t *trial) bool {
	for _, cause := range t.Causes {
		site := s.site(cause.Site)
		for _, pkg := range s.programs[0].dependencies {
			if site.Kind == instrument.Result && site.Library == pkg.PkgPath {
				return true
			}
		}
	}
	return false
}

// A sidedWrite is a write that the other side did not make, or made with another value. Its site is 0 for none.
type sidedWrite struct {
	probe.Write
	side       int
	isOneSided bool

	// others are the writes that the other side made meanwhile.
	others []probe.Write
}

// isLate reports whether a write comes from a goroutine that an earlier step has started.
func (w sidedWrite) isLate(in window) bool {
	if w.Spawn == nil || w.Spawn.Site == 0 || w.Spawn.Tick == 0 {
		return false
	}
	return w.Spawn.Tick != in.tick || (w.Spawn.Step != in.step && in.step != probe.AllSteps)
}

// differingWrite returns the last write to a place that two runs leave different. It prefers the report's first field.
func (s *search) differingWrite(runs [2]probe.Report) (best sidedWrite) {
	// A place that a side has not written still has what the other found there.
	var firsts, lasts [2]map[string]probe.Write
	for side, run := range runs {
		firsts[side], lasts[side] = map[string]probe.Write{}, map[string]probe.Write{}
		for _, w := range run.Writes {
			if _, ok := firsts[side][w.Place]; !ok {
				firsts[side][w.Place] = w
			}
			lasts[side][w.Place] = w
		}
	}
	bestRank := 0
	counts := [2]map[string]int{countWrites(runs[0].Writes), countWrites(runs[1].Writes)}
	for side, run := range runs {
		for _, w := range run.Writes {
			other, isShared := lasts[1-side][w.Place]
			if !isShared {
				other.New = firsts[side][w.Place].Old
			}
			if w.New == other.New {
				continue
			}
			isOneSided := counts[side][siteAndPlace(w)] > counts[1-side][siteAndPlace(w)]
			rank := s.rankWrite(w, isOneSided)
			if rank > bestRank || (rank > 0 && rank == bestRank && w.Place == best.Place && side == best.side) {
				best, bestRank = sidedWrite{w, side, isOneSided, runs[1-side].Writes}, rank
			}
		}
	}
	return best
}

// rankWrite says how well a write that leaves its place different stands for the report's fields. It is 0 if it may have changed only what the state skips.
func (s *search) rankWrite(w probe.Write, isOneSided bool) (rank int) {
	element := w.Field[:max(strings.LastIndex(w.Field, "."), 0)]
	isListed := s.likeness(w.Field) > 0 || (strings.HasSuffix(element, "]") && s.likeness(element) > 0)
	// Memory that has no name at the end was state at the start, and has been copied since.
	isListed = isListed || (w.Field == "" && isOneSided && w.Old != w.New)
	if !isListed && !w.IsPlain && w.Field != probe.Entities {
		return 0
	}
	// Each of these counts for more than all the later ones.
	for _, merit := range []bool{isListed, isOneSided, w.IsPlain, s.likeness(w.Field) == 2, w.Old != w.New, true} {
		rank = 2*rank + asInt(merit)
	}
	return rank
}

func siteAndPlace(w probe.Write) string { return fmt.Sprint(w.Site, " ", w.Place) }

func countWrites(writes []probe.Write) map[string]int {
	counts := map[string]int{}
	for _, w := range writes {
		counts[siteAndPlace(w)]++
	}
	return counts
}

func asInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// likeness is 2 for the name of the report's first field or of what holds it, 1 for that of a later field, and else 0.
// Several paths may lead to one object, so the same last member counts too.
func (s *search) likeness(name string) int {
	member := func(path string) string { return path[max(strings.LastIndex(path, "."), 0):] }
	at := slices.IndexFunc(s.Report.Fields, func(f explain.Field) bool { return isWithin(f.Name, name) || isWithin(name, f.Name) })
	if at < 0 {
		return asInt(slices.ContainsFunc(s.Report.Fields, func(f explain.Field) bool { return isWithin(member(f.Name), member(name)) }))
	}
	return 1 + asInt(at == 0)
}

// isWithin reports whether a field's name is that of another, or of a part of it.
func isWithin(name, outer string) bool {
	rest, ok := strings.CutPrefix(name, outer)
	return ok && outer != "" && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// blameSelect gives the lines if two runs take different cases of a select, which no experiment can change.
func (s *search) blameSelect(t *trial, w sidedWrite) bool {
	others := map[uint64]string{}
	for _, e := range t.bases[1].Events {
		others[e.Key] = e.Value
	}
	for _, e := range t.bases[0].Events {
		if other, ok := others[e.Key]; ok && other != e.Value && s.site(e.Site).Kind == instrument.Choice {
			var c proof.Draft
			c.Add(proof.Essential, lineAt(s.site(e.Site), proof.Branch, "side a took the case on line %s of this select, and side b that on line %s", probe.Format(e.Value), probe.Format(other)))
			c.Add(proof.Essential, s.writeLine(w, "this wrote"))
			s.Lines, s.Proof = c.Lines(), proof.Observed
			s.Cause = "The step takes another case of a select. What a channel holds is no part of the state, so keep such a queue in a tracked slice."
			return true
		}
	}
	return false
}

// blameGoroutine gives the lines for a write that was seen to come from another goroutine.
func (s *search) blameGoroutine(w sidedWrite) {
	var c proof.Draft
	s.addSpawn(&c, w.Write)
	c.Add(proof.Essential, s.writeLine(w, "that goroutine wrote"))
	s.Lines, s.Proof, s.Cause = c.Lines(), proof.Observed, causeOfGoroutine
}
