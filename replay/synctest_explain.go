package replay

import (
	"fmt"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/fields"
	"github.com/laige-go/laige/internal/trace"
	"github.com/laige-go/laige/sim"
)

// reruns is how often a diverged tick is tried again, to see whether it varies.
const reruns = 32

// explain compares the traced tick with another run of it that started from
// the same state. The reference pass cannot serve: it kept only hashes.
func (s *syncTest) explain(cause explain.Cause) *explain.Report {
	other, rerun := s.plainRun(), s.differingRerun()
	if other == nil {
		other = rerun
	}
	report := explain.Report{Tick: s.tick, Cause: cause, Unavailable: explain.NotReproduced,
		Advice: "Every later run of this tick agrees with the restored one, not with the first: look for a package variable that is set once, or a rare flaky bug."}
	if other == nil {
		return &report
	}
	finding, err := fields.Explain(other.Sections(), s.trace.Sections(), fields.Limit(s.opts.Entries))
	switch report = finding.Report(s.tick, cause); {
	case err != nil:
		report.Unavailable, report.Advice = explain.Failed, err.Error()
	case rerun != nil && cause == explain.FreshWorld && report.Unavailable == "":
		report.Advice = fmt.Sprintf("%s gives different results from one and the same state: look for a package variable, a loop over a map, the clock or math/rand.", report.Step)
	}
	return &report
}

// plainRun plays up to the tick without restoring. It returns nil unless that
// follows the reference up to the tick, and then differs from the traced run.
func (s *syncTest) plainRun() *trace.Trace {
	p, err := NewPlayer(s.game, s.log)
	if err != nil {
		return nil
	}
	if s.tick > 0 {
		want, err := s.reference.At(s.tick - 1)
		for tick := uint64(1); tick < s.tick && err == nil; tick++ {
			s.report()
			err = p.Step()
		}
		if err != nil || p.engine.World().DeepHash() != want {
			return nil
		}
	}
	return s.traceIfDifferent(p.engine)
}

// differingRerun runs the tick in fresh worlds, until one differs from the traced run.
func (s *syncTest) differingRerun() *trace.Trace {
	for range reruns {
		e, err := sim.NewEngine(s.game)
		if err != nil || s.tick > 0 && e.Restore(s.before) != nil {
			return nil
		}
		if run := s.traceIfDifferent(e); run != nil {
			return run
		}
	}
	return nil
}

func (s *syncTest) traceIfDifferent(e *sim.Engine) *trace.Trace {
	s.report()
	run := new(trace.Trace)
	if s.tick == 0 {
		run.Setup(e)
	} else if run.Step(e, s.input) != nil {
		return nil
	}
	if e.World().DeepHash() == s.hash {
		return nil
	}
	return run
}
