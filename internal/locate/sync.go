package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/locate/instrument"
	"github.com/laige-go/laige/internal/protocol"
)

// inSyncTest holds the trace of a step after a restore against that of the first run.
func (s *search) inSyncTest(ctx context.Context) error {
	if err := s.buildOne(ctx); err != nil {
		return err
	}
	if s.Report.Step == explain.StepLoad {
		return s.blameOwnSave(ctx)
	}
	traces, report, err := s.catchRestored(ctx, nil)
	if err != nil {
		return err
	}
	r := s.blame(traces, report.Fields)
	if r == nil {
		return errUnseen
	}
	s.setLines(r.last, r.lines)
	suspects := r.suspects()
	if r.leadsIntoDependency() && !s.probesDependencies {
		return errInDependency
	}
	if s.Cause = r.cause(); len(suspects) == 0 {
		return nil
	}
	s.Cause = fmt.Sprintf("No restore brings back %s, and %s depends on it. Track it, or rebuild it in Hooks.AfterRestore; in place of a function, store a kind.", suspects[0].Text, report.Step)
	s.Status("following the trail")
	if traces, _, err = s.catchRestored(ctx, s.writersOf(suspects, false)); err != nil {
		return nil
	}
	// A rollback leaves what a later tick has written. A new world lacks what an earlier one has.
	for _, t := range slices.Backward(traces[:]) {
		if e, ok := lastInTick(t.events, r); ok {
			lost := lineAt(e.site, Write, "this wrote what the restore loses, "+e.when())
			s.setLines(r.last, r.lines[:min(len(r.lines), 1)], []Line{lost}, r.lines)
			break
		}
	}
	return nil
}

// lastInTick returns the last event of a tick, and rather one from before the traced step.
func lastInTick(events []event, r *ranking) (last event, ok bool) {
	for _, e := range slices.Backward(events) {
		if e.isInTick() && (!ok || (r != nil && !r.ran(e))) {
			last, ok = e, true
		}
		if ok && (r == nil || !r.ran(last)) {
			break
		}
	}
	return last, ok
}

// catchRestored runs the test until it diverges in a step that it traces.
func (s *search) catchRestored(ctx context.Context, watched map[*instrument.Site]bool) (traces [2]*trace, report *explain.Report, err error) {
	report = s.Report
	for range 4 {
		want := report
		r := at(want.Tick, want.Step)
		r.watched = watched
		err = s.program(0, r).Run(ctx, func(e protocol.Player) error {
			var errs [2]error
			save := func(side int) {
				if errs[side] = e.SaveTrace(); errs[side] == nil {
					traces[side], errs[side] = s.readTrace(0)
				}
			}
			test := *s.Sync
			test.Logger, test.Progress, test.Limit = nil, nil, max(test.Limit, 1)
			test.OnDivergence = func() { save(1) }
			if want.Tick == e.Tick() {
				save(0)
			}
			test.AfterTick = func() {
				if e.Tick() == want.Tick {
					save(0)
				}
			}
			result, err := test.Run(e)
			report = result.Report
			return cmp.Or(err, errs[0], errs[1])
		})
		switch {
		case err != nil:
			return traces, nil, fmt.Errorf("a run with probes broke: %w", err)
		case report == nil || report.Unavailable != "":
			return traces, nil, errGone
		case report.Tick == want.Tick && report.Step == want.Step && traces[0] != nil && traces[1] != nil:
			return traces, report, nil
		}
	}
	return traces, nil, errors.New("each run with probes diverged in another step; if two plain runs differ too, locate that first")
}

// saveStep is what a trace calls Hooks.Save.
const saveStep = "save"

// blameOwnSave names the lines for a field that the game's own load has lost.
func (s *search) blameOwnSave(ctx context.Context) error {
	writers := s.writersNamed(s.Report.Fields[:min(len(s.Report.Fields), 1)])
	watched := maps.Clone(writers)
	for _, site := range s.table.Sites {
		if site.Function != nil && site.Function.MayLoad {
			watched[site] = true
		}
	}
	traces, report, err := s.catchRestored(ctx, watched)
	if err != nil {
		return err
	}
	// Each of these is the latest of its kind.
	var loader, loaded, saved, played *instrument.Site
	for _, e := range traces[1].events {
		switch {
		case e.step == explain.StepLoad && writers[e.site]:
			loaded = e.site
		case e.step == explain.StepLoad:
			loader = e.site.Function
		case e.step == saveStep && writers[e.site]:
			saved = e.site
		case e.isInTick() && writers[e.site]:
			played = e.site
		}
	}
	name := report.Fields[0].Name
	var lines []Line
	if loaded != nil {
		lines = append(lines, lineAt(loaded, Write, "the game's own load wrote "+name+" here"))
	} else if saved != nil && loader != nil {
		s.Cause = fmt.Sprintf("The game's own save has %s, but its load is not seen to set it.", name)
		lines = append(lines, lineAt(loader, Call, "this load does not set "+name), lineAt(saved, Read, "this saves "+name))
	}
	if played != nil {
		lines = append(lines, lineAt(played, Write, "this wrote "+name+", which the game's own save and load lose"))
	}
	if len(lines) == 0 && loader != nil {
		lines = append(lines, lineAt(loader, Call, "this load does not bring back "+name))
	}
	if len(lines) == 0 {
		return errUnseen
	}
	s.setLines(lines[len(lines)-1], lines[:len(lines)-1])
	return nil
}
