package replay

import (
	"cmp"

	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/sim"
)

const recorderName = "recorder"

// Record is [Create] for an engine: each [sim.Engine.Step] then writes its frame
// before the tick runs. If the world is no longer as Setup left it, as after a
// restore or some ticks, the log carries the state that it starts from.
//
// Unless the game has [sim.EditionCPP], the log also carries a checksum now and then.
// So a replay that departs from the recorded match says so.
//
// If the recording fails, Step returns the error and runs no tick. Finish,
// Close and Abort detach the recorder, after which the game can play on. Another
// goroutine may call them, as a signal handler does.
func Record(e *sim.Engine, path string, opts RecordOptions) (*Recorder, error) {
	opts.Logger = cmp.Or(opts.Logger, e.Game().Logger)
	observer := new(recording)
	if err := e.Attach(recorderName, observer); err != nil {
		opts.Logger.Warn("replay/record_already_started", "path", path)
		return nil, err
	}
	opts.Start = nil
	if w := e.World(); w.Tick() > 0 || w.Checksum() != engine.Of(e).SetupChecksum() {
		opts.Start = new(sim.Snapshot)
		e.Snapshot(opts.Start)
	}
	newLog := NewWriterWithChecksums
	if engine.Of(e).Schema().Edition() == ecs.Original {
		newLog = NewWriterFrom
	}
	var err error
	observer.Recorder, err = create(safefile.OS, path, IdentityOf(e.World()), opts, newLog)
	if err != nil {
		e.Detach(recorderName)
		return nil, err
	}
	observer.engine = e
	observer.mu.Lock()
	observer.takeChecksum(engine.Of(e))
	observer.mu.Unlock()
	if err := observer.AppendHash(e.World()); err != nil {
		observer.Close()
		return nil, err
	}
	return observer.Recorder, nil
}

// detach lets go of the engine, and needs the lock. It does so only once,
// because another recorder may have taken the name since.
func (r *Recorder) detach() {
	if r.engine != nil {
		r.engine.Detach(recorderName)
		r.engine = nil
	}
}

// A recording is a Recorder as its engine sees it.
type recording struct{ *Recorder }

func (r *recording) BeforeTick(tick uint64, input []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.append(tick, input)
	r.inTick = err == nil
	return err
}

func (r *recording) AfterTick(w *sim.World, failure error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.inTick = false
	switch {
	case r.finishedInTick:
		r.finishedInTick = false
		r.detach()
		if failure == nil {
			r.writeHash(w) // An error sticks.
		}
		return r.publishHashes()
	case r.err != nil:
		return nil
	case failure != nil:
		r.salvage(failure) // Step returns the failure itself.
		return nil
	}
	r.takeChecksum(engine.Of(r.engine))
	return r.appendHash(w)
}
