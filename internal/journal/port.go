package journal

import (
	"sync/atomic"

	"github.com/laige-go/laige/internal/canon"
	"github.com/laige-go/laige/internal/track"
)

// A Port is a world's side of its journals. The engine tells it of each step.
type Port struct {
	// View returns the world's state without copying it. The result is valid
	// until the world changes or View is called again.
	View func() *canon.State

	// Peek is View for a guest. It returns an error where View would fail the next tick.
	Peek func() (*canon.State, error)

	// Schema returns that of View, without the cost of scanning the tracked values.
	Schema func() *canon.Schema

	// Run returns the run of a tick that brought the world to its state.
	Run func() RunID

	// SetupChecksum is that of the world as Setup left it.
	SetupChecksum uint64

	// Restores counts the times that the world has been restored.
	Restores uint64

	// SnapshotSize estimates the bytes of the snapshot that was last taken.
	SnapshotSize func() int

	// Tracker follows the world's tracked values, and is nil if there are none.
	Tracker *track.Tracker

	journals []*Journal
}

// A Handle gives internal packages the port of a *sim.World, which embeds one.
// Its only method is unexported, so it adds nothing to the world's API.
type Handle struct{ port *Port }

// NewHandle returns the handle for a port.
func NewHandle(p *Port) Handle { return Handle{p} }

func (h Handle) handle() Handle { return h }

// A Holder is a *sim.World.
type Holder interface{ handle() Handle }

// PortOf returns a world's port.
func PortOf(world Holder) *Port { return world.handle().port }

// A RunID tells apart the runs of one tick, of which a rollback game has
// several. A snapshot remembers its own, so a journal can tell whether a
// restore goes back along the history that it has kept.
type RunID struct{ origin, count uint64 }

var origins atomic.Uint64

// NewRunID returns an ID that is unlike all others, as are those that follow from it.
func NewRunID() RunID { return RunID{origin: origins.Add(1)} }

// Next returns the ID after r.
func (r RunID) Next() RunID { return RunID{r.origin, r.count + 1} }

// BeginTick comes before the first system of a tick.
func (p *Port) BeginTick(input []byte) {
	for _, j := range p.journals {
		j.attempt(func() error { return j.beginTick(input) })
	}
}

// EndStep comes after the system at a position in the running order, even if it
// failed. The Check hook, if there is one, has the position after the last.
func (p *Port) EndStep(position int) {
	for _, j := range p.journals {
		// A journal that a system has started joins in with the next tick.
		if j.inTick && !j.WholeTicks {
			j.attempt(func() error { return j.record(firstSystem + label(position)) })
		}
	}
}

// EndTick comes after a tick, with its failure if it had one.
func (p *Port) EndTick(failure error) {
	for _, j := range p.journals {
		j.attempt(func() error { return j.endTick(failure) })
	}
}

// Restored comes after a restore to a tick, and before the AfterRestore hook.
func (p *Port) Restored(tick uint64) {
	p.Restores++
	for _, j := range p.journals {
		j.attempt(func() error { return j.restored(tick, p.Run()) })
	}
}

// EndRestoreHook comes after the AfterRestore hook.
func (p *Port) EndRestoreHook() {
	for _, j := range p.journals {
		j.attempt(func() error { return j.record(afterRestore) })
	}
}
