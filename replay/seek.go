package replay

import (
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/sim"
)

// These bound a player's keyframes. Two are kept, however large the world is.
const (
	keyframeBytes = 64 << 20
	maxKeyframes  = 512
	minInterval   = 16
)

// keyframes are snapshots at even intervals from the log's first tick on.
type keyframes struct {
	snapshots []*sim.Snapshot
	interval  uint64

	// sizes estimates the bytes of each, and total is their sum.
	sizes map[*sim.Snapshot]int
	total int
}

// Seek puts the world at a tick of the log, before or after its present one, as a
// replay viewer needs. A tick that the log does not have is [sim.ErrInvalidArgument].
//
// From the first Seek on, the player keeps up to 512 snapshots in about 64 MiB of
// what it plays, and a Seek replays from the nearest. So call it once at the start.
// Like any restore it calls the AfterRestore hook, and needs a game that passes
// [SyncTest]. Do not change the world in between.
func (p *Player) Seek(tick uint64) error {
	first, w := p.log.firstTick(), p.engine.World()
	if tick < first || tick > p.log.lastTick() {
		return fault.Invalid.Errorf("cannot seek to tick %d, because the log has the ticks %d to %d", tick, first, p.log.lastTick())
	}
	if p.keyframes == nil {
		if err := p.startKeyframes(); err != nil {
			return err
		}
	}
	k := p.keyframes
	nearest := k.snapshots[min((tick-first)/k.interval, uint64(len(k.snapshots)-1))]
	// Playing on from beyond the last keyframe would leave a gap in them.
	isKnown := w.Tick() < first+uint64(len(k.snapshots))*k.interval
	if p.failed || w.Tick() > tick || w.Tick() < nearest.Tick() || !isKnown {
		if err := p.engine.Restore(nearest); err != nil {
			return err
		}
		p.failed = false
	}
	return p.RunTo(tick)
}

func (p *Player) startKeyframes() error {
	start := p.log.start
	if start == nil {
		e := p.engine
		if e.World().Tick() > 0 {
			// Only a new world still has the first state.
			fresh, err := sim.NewEngine(e.Game())
			if err != nil {
				return err
			}
			e = fresh
			// That one may have taken over tracked package variables.
			p.failed = true
		}
		start = new(sim.Snapshot)
		e.Snapshot(start)
	}
	p.keyframes = &keyframes{snapshots: []*sim.Snapshot{start}, sizes: map[*sim.Snapshot]int{}, interval: max(p.log.frames/maxKeyframes+1, minInterval)}
	return nil
}

// keep takes a keyframe, if the tick that has just run is the next that needs one.
func (p *Player) keep() {
	k, w := p.keyframes, p.engine.World()
	if k == nil || w.Tick() != p.log.firstTick()+uint64(len(k.snapshots))*k.interval {
		return
	}
	snapshot := new(sim.Snapshot)
	p.engine.Snapshot(snapshot)
	k.snapshots = append(k.snapshots, snapshot)
	k.sizes[snapshot] = engine.Of(p.engine).SnapshotSize()
	k.total += k.sizes[snapshot]
	for k.total > keyframeBytes && len(k.snapshots) > 2 {
		k.thinOut()
	}
}

// thinOut drops every other keyframe.
func (k *keyframes) thinOut() {
	var kept []*sim.Snapshot
	for i, snapshot := range k.snapshots {
		if i%2 == 0 {
			kept = append(kept, snapshot)
		} else {
			k.total -= k.sizes[snapshot]
			delete(k.sizes, snapshot)
		}
	}
	k.snapshots = kept
	k.interval *= 2
}
