package golang

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice/proof"
	"github.com/laige-go/laige/internal/locate/probe"
	"github.com/laige-go/laige/internal/protocol"
)

// In a sync test, side a is the first run, and side b is the test itself, stopped where it fails.

func (s *search) inSyncTest() error {
	w := windowOf(s.Report.Tick, s.Report.Step)
	if w.step == probe.LoadHook || w.step == probe.RestoreHook {
		return s.blameHook(w)
	}
	if s.Report.Cause == explain.Unstable && w.step != probe.Startup {
		if err := s.traceChance(w); err != errGone {
			return err
		}
	}
	if w.step == explain.StepBetweenTicks || w.step == probe.Startup {
		return errors.New("the runs part outside the steps of a tick, where a sync test has no probes")
	}
	runners, err := s.open(w, probe.Order{}, 0, 1)
	if err != nil {
		return err
	}
	t := newTrial(runners[0], runners[1])
	if !t.bases[0].HasRun || !t.bases[1].HasRun || t.bases[0].Outcome == t.bases[1].Outcome {
		return errGone
	}
	return s.explain(t)
}

func (r *runner) reachBySyncTest(process *protocol.Process) (*protocol.Engine, error) {
	e, err := process.Drive()
	if err != nil {
		return nil, err
	}
	if hasArrived, err := r.RepeatSyncTest(e, r.order.Tick); !hasArrived {
		return nil, cmp.Or(err, errGone)
	}
	return e, nil
}

// lostWrite is [search.writersIn] for a sync test. A rollback leaves what a tick that it has undone wrote.
// A new world lacks what an earlier tick wrote.
func (s *search) lostWrite(histories [2][]probe.Write) []sidedWrite {
	for side, writes := range slices.Backward(histories[:]) {
		for _, w := range slices.Backward(writes) {
			if s.isEffective(w) && w.Tick > 0 && w.Step != "" && w.Step != probe.LoadHook && w.Step != probe.RestoreHook {
				return []sidedWrite{{Write: w, side: side}}
			}
		}
	}
	return nil
}

// blameHook gives the lines for a field that differs right after a load or a restore.
func (s *search) blameHook(w window) error {
	if len(s.Report.Fields) == 0 {
		return errors.New("no field is known to look for")
	}
	name := s.Report.Fields[0].Name
	hook := map[string]string{probe.LoadHook: "the game's own load", probe.RestoreHook: "the hook after a restore"}[w.step]
	runners, err := s.open(w, probe.Order{}, 1)
	if err != nil {
		return err
	}
	var c proof.Draft
	if write, ok := s.lastWriteOfField(runners[0].first); ok {
		c.Add(proof.Essential, s.writeLine(write, hook+" wrote"))
	} else if function := runners[0].first.First; function != 0 {
		c.Add(proof.Essential, lineAt(s.site(function), proof.Call, "%s ran, and %s was not as before", hook, name))
	}
	if runners, err = s.open(window{w.tick, probe.AllSteps}, probe.Order{}, 0); err == nil {
		if write, ok := s.lastWriteOfField(runners[0].first); ok {
			c.Add(proof.Essential, s.writeLine(write, fmt.Sprintf("in tick %d, this wrote", w.tick)))
		}
	}
	if s.Lines, s.Proof = c.Lines(), proof.Observed; len(s.Lines) == 0 {
		return fmt.Errorf("no probe saw a write of %s", name)
	}
	return nil
}

// lastWriteOfField returns the last write of the report's first field in a run.
func (s *search) lastWriteOfField(run probe.Report) (last sidedWrite, ok bool) {
	for _, w := range run.Writes {
		if s.likeness(w.Field) == 2 {
			last, ok = sidedWrite{Write: w}, true
		}
	}
	return last, ok
}
