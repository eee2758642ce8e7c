// Package synctest is the sync test: it plays a run again as rollback and late
// joining would, and holds every tick to the first run.
//
// The first run is recorded in full, because it cannot be had again: a bug may
// show only in a process's first match, or in one run of many.
//
// Package replay and the fuzzer both use it.
package synctest

import (
	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/advice"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/hashstream"
	"github.com/laige-go/laige/internal/history/journal"
)

// A Reference is the run that all later ones must repeat. Close it.
type Reference struct {
	journal journal.Journal
	tape    *journal.Tape

	// checksums starts at the tick first.
	checksums hashstream.Tape
	first     uint64

	activity advice.Activity

	// engine has played the run, from the state start. That is kept only for tracked values.
	engine engine.Engine
	start  engine.Snapshot

	// The constants are checked at this interval of ticks, which costs about as much as
	// the ticks in between. changedConstant reports the first that has changed.
	constantsEvery  uint64
	changedConstant *explain.Report

	// setupSize is the bytes of the first state.
	setupSize int

	// err is the first failure to record.
	err error
}

// Record makes a reference of the ticks that an engine runs from now on.
func Record(e engine.Engine) *Reference {
	r := &Reference{first: e.Tick(), engine: e, setupSize: e.View().Size()}
	if e.View().Schema.HasImage() {
		r.start, r.err = e.Save(nil)
	}
	r.journal.Follow(e)
	r.tape = journal.NewTape(r.journal.State())
	r.addChecksum()
	r.constantsEvery = uint64(e.Traits().ConstSize/max(r.journal.State().Size(), 64<<10)) + 1
	r.checkConstants()
	r.journal.OnTick = func(tick *journal.Tick) {
		if r.err == nil {
			r.err = r.tape.Append(tick)
		}
		r.addChecksum()
		if tick.Number%r.constantsEvery == 0 {
			r.checkConstants()
		}
	}
	return r
}

func (r *Reference) checkConstants() {
	if r.changedConstant != nil {
		return
	}
	if thaw := r.engine.ChangedConstant(); thaw.Path != "" {
		r.changedConstant = &explain.Report{
			Tick: r.engine.Tick(), Step: explain.StepWholeTick, Cause: explain.ConstChanged,
			Count: 1, Fields: []explain.Field{{Name: thaw.Path, A: "frozen", B: "changed"}},
			Advice: "No check and no restore sees a change to a constant. In this tick or shortly before, " + thaw.Advice() + ".",
		}
	}
}

func (r *Reference) addChecksum() {
	sum := r.journal.Checksum()
	r.activity.See(sum, r.journal.State().IsEmpty())
	if r.err == nil {
		r.err = r.checksums.Append(sum)
	}
}

// Activity says whether the run gave a test anything to check.
func (r *Reference) Activity() advice.Activity { return r.activity }

// frames returns how many ticks the reference has run.
func (r *Reference) frames() uint64 { return r.checksums.Len() - 1 }

// Close frees the reference.
func (r *Reference) Close() {
	r.journal.Stop()
	r.tape.Close()
	r.checksums.Close()
}
