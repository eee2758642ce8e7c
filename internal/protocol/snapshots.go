package protocol

import (
	"slices"

	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/state/canon"
)

// A snapshotEngine is a [cellsEngine] whose saves are the game's snapshots, which live only in its process.
// A tick on guessed input may end that process. A new one then comes to the snapshot by playing the same ticks.
type snapshotEngine struct {
	cellsEngine
}

// A deed is a command that has changed the state, after an earlier one.
type deed struct {
	before *deed
	repeat func(cellsEngine) error
}

// A localSnapshot is good in one process.
type localSnapshot struct {
	engine.Snapshot
	process *Process
	past    *deed
}

func (r *succession) did(repeat func(cellsEngine) error) { r.past = &deed{r.past, repeat} }

func (e snapshotEngine) Play() ([]byte, error) {
	input, err := e.cellsEngine.Play()
	e.didStep(input)
	return input, err
}

func (e snapshotEngine) Step(input []byte) error {
	e.didStep(input)
	return e.cellsEngine.Step(input)
}

func (e snapshotEngine) didStep(input []byte) {
	input = slices.Clone(input)
	e.processes.did(func(e cellsEngine) error { return e.Step(input) })
}

func (e snapshotEngine) Rewrite(state *canon.State) error {
	state = state.Clone()
	e.processes.did(func(e cellsEngine) error { return e.Rewrite(state) })
	return e.cellsEngine.Rewrite(state)
}

func (e snapshotEngine) Save(reuse engine.Snapshot) (engine.Snapshot, error) {
	var slot engine.Snapshot
	if old, ok := reuse.(*localSnapshot); ok && old.process == e.process {
		slot = old.Snapshot
	}
	slot, err := e.Engine.Save(slot)
	return &localSnapshot{slot, e.process, e.processes.past}, err
}

func (e snapshotEngine) Load(snapshot engine.Snapshot) error {
	s := snapshot.(*localSnapshot)
	if e.processes.ended != "" || s.process != e.process {
		if err := e.takeAgain(s); err != nil {
			return err
		}
	}
	e.processes.past = s.past
	return e.Engine.Load(s.Snapshot)
}

// takeAgain makes a snapshot anew, in a new process.
func (e snapshotEngine) takeAgain(s *localSnapshot) error {
	fresh, err := e.inNewProcess()
	var deeds []*deed
	for d := s.past; d != nil; d = d.before {
		deeds = append(deeds, d)
	}
	for _, d := range slices.Backward(deeds) {
		if err == nil {
			err = d.repeat(fresh)
		}
	}
	if err != nil {
		return err
	}
	s.process = e.process
	s.Snapshot, err = fresh.Engine.Save(nil)
	return err
}

func (e snapshotEngine) New() (engine.Engine, error) {
	fresh, err := e.inNewProcess()
	return snapshotEngine{fresh}, err
}

func (e snapshotEngine) Traits() engine.Traits {
	traits := e.cellsEngine.Traits()
	traits.CannotLoad, traits.SavesAreLocal = nil, true
	return traits
}

func (snapshotEngine) OwnSaves() engine.Engine { return nil }
