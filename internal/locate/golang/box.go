package golang

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/check/boxcheck"
	"github.com/laige-go/laige/internal/check/vetrules"
	"github.com/laige-go/laige/internal/diff"
	"github.com/laige-go/laige/internal/locate"
	"github.com/laige-go/laige/internal/locate/instrument"
	"github.com/laige-go/laige/internal/locate/probe"
)

var errNotReproduced = errors.New("nothing that was tried, of what the step takes from outside the state, gives the player's result")

func (s *search) inBox() error {
	switch {
	case (s.Report.Cause != explain.Live && s.Report.Cause != explain.Unstable) || s.Report.Step == explain.StepLoad:
		return errors.New("the sides were not given the same start and input, so no line of the rules is at fault")
	case boxcheck.IsWrite(s.Report.Step):
		return s.listCandidates()
	}
	return s.widening(s.traceReplay)
}

func (s *search) traceReplay() error {
	runners, err := s.open(windowOf(s.Report.Tick, s.Report.Step), probe.Order{}, 0)
	if err != nil {
		return err
	}
	r := runners[0]
	if s.Report.Cause == explain.Unstable && !r.restarts {
		if err := s.explainChance(r); err != errGone {
			return err
		}
		r.order.Seed = s.seeds[0]
	}
	if s.Box.Result.Checksum == 0 || !r.first.HasRun {
		return errors.New("the box has no state or checksum for that step")
	}
	if r.first.Outcome == s.Box.Result.Checksum {
		return errors.New("the replay gives the player's state once it has probes")
	}
	return s.reproduce(r)
}

// A suspect is the events of a run that come from one thing outside the state.
type suspect struct {
	site   *instrument.Site
	events []locate.Event
}

// suspects returns those of a run. Another run of the window tells lasting memory from what the step itself has made.
func (s *search) suspects(run, again probe.Report) (all []*suspect) {
	lasting := map[uint64]uint64{}
	for _, e := range again.Events {
		lasting[e.Key] = e.Cell
	}
	type identity struct {
		cell uint64
		site int
	}
	known := map[identity]*suspect{}
	for _, e := range run.Events {
		site, id := s.site(e.Site), identity{site: e.Site}
		switch {
		case site.Kind == instrument.Order || site.IsOutside || strings.HasPrefix(site.Library, "sync") || (site.Hazard != 0 && site.Hazard != vetrules.UnstableSort):
		case site.Kind == instrument.Load && e.Cell != 0 && (lasting[e.Key] == e.Cell || s.Report.Step == explain.StepSetup):
			// A slice and its first element, or a map and its length, may have one address.
			id = identity{e.Cell, -int(e.Value[0])}
		default:
			continue
		}
		if known[id] == nil {
			known[id] = &suspect{site: site}
			all = append(all, known[id])
		}
		known[id].events = append(known[id].events, locate.Event{Key: e.Key, Site: e.Site, Value: e.Value})
	}
	constancies := map[*instrument.Site]int{}
	for _, x := range all {
		if _, ok := constancies[x.site]; !ok {
			constancies[x.site] = s.constancy(x)
		}
	}
	slices.SortStableFunc(all, func(a, b *suspect) int { return cmp.Compare(constancies[a.site], constancies[b.site]) })
	return all
}

// constancy is low for what is likely to differ on another machine: first a switch, then what some
// line can write, then chance and the environment, and last the tables that nothing writes.
func (s *search) constancy(x *suspect) int {
	isWriter := func(site *instrument.Site) bool { return site.Kind == instrument.Store && site.MayOverlap(x.site) }
	switch {
	case x.events[0].Value[0] == probe.BoolTag:
		return 0
	case x.site.Kind != instrument.Load:
		return 2
	case slices.ContainsFunc(s.table.Sites, isWriter):
		return 1
	}
	return 4 - asInt(s.table.Variables[x.site.Variable] != nil)
}

// reproduce looks for the change that gives the player's state.
func (s *search) reproduce(r *runner) error {
	// A large step gets fewer runs.
	const mostRuns, mostEvents = 6000, 60 << 20
	runs := min(max(mostEvents/(len(r.first.Events)+1), 300), mostRuns)
	if r.restarts {
		runs = 300
	}
	s.Status("looking for a change that gives the player's state")
	subject := s.subject(r, r.first)
	if _, err := subject.Rerun(nil, true); err != nil {
		return err
	}
	suspects := s.suspects(r.first, r.latest)
	g := &guesser{search: s, runner: r, subject: subject, runs: runs}
	var changes []locate.Suspect
	for _, x := range suspects {
		changes = append(changes, g.changesOf(x))
	}
	found, cleared, err := locate.Reproduce(subject, s.Box.Result.Checksum, changes, runs)
	if err != nil {
		return err
	}
	s.noteSuspects(suspects, found, cleared)
	if len(found) == 0 {
		return errNotReproduced
	}
	return s.describe(r, subject, suspects[found[0].Suspect], found[0].Patches)
}

// noteSuspects names the other suspects that would do, and those that are cleared.
func (s *search) noteSuspects(suspects []*suspect, found []locate.Reproduction, cleared []int) {
	// Several suspects may be read at one site, which is named only once.
	isNamed := map[*instrument.Site]bool{}
	var rivals, innocents []string
	for i, f := range found {
		if site := suspects[f.Suspect].site; !isNamed[site] && i > 0 {
			rivals = append(rivals, site.Text+" at "+placeOf(site))
		}
		isNamed[suspects[f.Suspect].site] = true
	}
	for _, i := range cleared {
		if site := suspects[i].site; !isNamed[site] && !slices.Contains(innocents, site.Text) {
			innocents = append(innocents, site.Text)
		}
	}
	if len(rivals) > 0 {
		s.Note("a change of one of these would explain it too: %s", firstFew(rivals))
	}
	if len(innocents) > 0 {
		s.Note("none of the changes tried on these gives the player's state: %s", firstFew(innocents))
	}
}

func firstFew(names []string) string {
	const most = 6
	if len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(names, ", ")
}

// describe makes the chain for the patches that give the player's state.
func (s *search) describe(r *runner, subject *locate.Subject, x *suspect, patches []locate.Event) error {
	r.order.WantsState = true
	var runs [2]probe.Report
	for side, given := range [][]locate.Event{nil, patches} {
		if _, err := subject.Rerun(given, true); err != nil {
			return err
		}
		runs[side] = r.latest
	}
	s.nameFields(runs)
	var c proof.Draft
	patchLine := func(p locate.Event) proof.Line {
		site := s.site(p.Site)
		l := lineAt(site, roleOf(site), "a change in %s would explain it", subjectOf(site))
		l.A, l.B = formatBoth(valueOf(runs[1], p.Key), p.Value)
		return l
	}
	isOfSuspect := func(p locate.Event) bool {
		return slices.ContainsFunc(x.events, func(e locate.Event) bool { return e.Key == p.Key })
	}
	if at := slices.IndexFunc(patches, isOfSuspect); at >= 0 {
		x.site = s.site(patches[at].Site)
	} else {
		c.Add(proof.Essential, lineAt(x.site, roleOf(x.site), "%s is from outside the state, and decides the branch below", subjectOf(x.site)))
	}
	for _, p := range patches {
		c.Add(proof.Origin, patchLine(p))
	}
	c.Add(proof.Essential, s.writeLine(s.differingWrite(runs), "this then writes"))
	s.Lines, s.Proof = c.Lines(), proof.Reproduced
	s.Cause = fmt.Sprintf("The rules read %s, which is no part of the state. If the player had it otherwise, that would explain the desync.", x.site.Text)
	return nil
}

// nameFields says which fields a change has made differ, for a box that has only a checksum of that tick.
func (s *search) nameFields(runs [2]probe.Report) {
	a, b := stateOf(runs[0]), stateOf(runs[1])
	if len(s.Report.Fields) > 0 || a == nil || b == nil {
		return
	}
	if found, err := (diff.Options{Limit: 3}).States(a, b); err == nil && found.Count > 0 {
		report := *s.Report
		report.Fields, s.Report = diff.Print(found.Fields()), &report
		s.Note("the box has only a checksum for that tick; with this change, the fields that differ there are %v", report.Fields)
	}
}
