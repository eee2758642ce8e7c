package replay

import (
	"cmp"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/sim"
)

const recorderName = "recorder"

// Record is [Create] for an engine at tick 0: each [sim.Engine.Step] then
// writes its frame before the tick runs.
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
	var err error
	if tick := e.World().Tick(); tick == 0 {
		observer.Recorder, err = Create(path, IdentityOf(e.World()), opts)
	} else {
		err = fault.Invalid.Errorf("a recording must start before the first tick, not after tick %d", tick)
		opts.Logger.Error("replay/record_start_failed", "path", path, "code", string(fault.Invalid))
	}
	if err != nil {
		e.Detach(recorderName)
		return nil, err
	}
	observer.engine = e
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

func (r *recording) BeforeTick(tick uint64, input []byte) error { return r.Append(tick, input) }

func (r *recording) AfterTick(w *sim.World, failure error) error {
	// A system may have finished the recording during the tick.
	if failure == nil && r.Active() {
		return r.AppendHash(w)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		r.salvage(failure) // Step returns the failure itself.
	}
	return nil
}
