// Package journal records what each step of a tick changed. It keeps one
// shadow copy of the state, compares the world with it after each step, and
// stores the blocks that differ. The state after any step follows from those.
//
// A flaky bug cannot be run again, so every check that names a step keeps a
// journal of the very run that diverges.
package journal

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/laige-go/laige/internal/state/canon"
)

// A Journal follows one world at a time. The zero value is ready for Follow.
type Journal struct {
	// WholeTicks records all the systems of a tick as one step, which costs one
	// comparison in place of one for each system.
	WholeTicks bool

	// Every, if it is above 1, looks at the world only after the ticks whose numbers it
	// divides, and never between ticks. Both options may change from one tick to the next.
	Every uint64

	// FollowsHints adds the change of the hints to each tick.
	FollowsHints bool

	// If IsTimed is set, the journal adds the time of all its work to Spent.
	IsTimed bool
	Spent   time.Duration

	// Regions, if set, marks the only regions to follow. The others go stale in the shadow.
	Regions []bool

	// OnTick, if set, is called after each tick, failed or not.
	OnTick func(*Tick)

	// OnRestore, if set, is called when the world has been restored to the end of
	// a tick. It may bring the shadow back there with Undo, and then
	// returns true. Otherwise the journal starts afresh from the restored state.
	OnRestore func(tick uint64) bool

	// OnStart, if set, is called whenever the journal has started afresh.
	OnStart func()

	// OnError, if set, makes the journal a guest, which can do the game no harm. If
	// the world cannot be read, is too large for a file, or the journal panics, it
	// stops with what it has and calls OnError.
	OnError func(error)

	world  World
	shadow canon.State

	// tick is the latest tick, or what has been written since.
	tick   Tick
	inTick bool

	// isWhole is set if the tick that is running gets one step.
	isWhole bool

	// behind counts the latest ticks after which the journal did not look.
	behind int

	// revision is the number of the image in the shadow, or 0 if that is not known.
	revision uint64

	// changed marks the regions that have changed since the last checksum.
	changed []bool
	hasher  canon.Hasher

	// padded is scratch space for a region that has shrunk, and hints for the world's.
	padded, hints []byte
}

// Follow starts the journal afresh from a world's present state. It stops
// following any other world, and reuses the memory that it had for it.
func (j *Journal) Follow(world World) {
	j.attach(world)
	j.attempt(j.restart)
}

func (j *Journal) attach(world World) {
	j.Stop()
	j.world = world
	feed := world.Feed()
	feed.journals = append(slices.Clip(feed.journals), j)
}

// Switch is Follow for a new world of the same game. It records how that differs as a write between ticks.
func (j *Journal) Switch(world World) error {
	if len(world.View().Regions) != len(j.shadow.Regions) {
		return errors.New("a second Setup has declared other components or tracked values than the first")
	}
	j.attach(world)
	j.revision = 0
	j.shadow.Tick = world.View().Tick
	j.openTick()
	return j.record(BetweenTicks)
}

// Forget empties [Journal.Latest], which must not be running.
func (j *Journal) Forget() { j.openTick() }

// attempt does a part of the journal's work. Only a guest's work can fail.
func (j *Journal) attempt(work func() error) {
	if j.IsTimed {
		defer j.addTimeSince(time.Now())
	}
	if j.OnError == nil {
		work()
		return
	}
	if err := withoutPanic(work); err != nil {
		if j.tick.Ran {
			j.openTick()
		}
		j.Stop()
		j.OnError(err)
	}
}

func (j *Journal) addTimeSince(began time.Time) { j.Spent += time.Since(began) }

func withoutPanic(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return work()
}

// view returns the world's state, which is valid until the world changes.
func (j *Journal) view() (*canon.State, error) {
	if j.OnError == nil {
		return j.world.View(), nil
	}
	view, err := j.world.Peek()
	if err != nil {
		return nil, err
	}
	return view, view.CheckFits()
}

// worldHints returns the hints of the latest view, if the journal follows them.
func (j *Journal) worldHints() []byte {
	j.hints = j.hints[:0]
	if j.FollowsHints {
		j.hints = j.world.AppendHints(j.hints)
	}
	return j.hints
}

// Stop leaves the journal as it is, whatever the world does from now on.
func (j *Journal) Stop() {
	if j.world != nil {
		// The engine may be ranging over the old slice.
		feed := j.world.Feed()
		feed.journals = slices.DeleteFunc(slices.Clone(feed.journals), func(other *Journal) bool { return other == j })
		j.world = nil
	}
}

func (j *Journal) restart() error {
	view, err := j.view()
	if err != nil {
		return err
	}
	if len(j.shadow.Regions) != len(view.Regions) {
		// With room for the largest state, no later tick has to allocate. Tracked
		// values have no largest state, and grow as they must.
		j.shadow.Regions = make([][]byte, len(view.Regions))
		for i := range view.Schema.FirstTracked() {
			j.shadow.Regions[i] = make([]byte, 0, view.Schema.MaxSize(i))
		}
		j.changed = make([]bool, len(view.Regions))
	}
	j.shadow.CopyFrom(view)
	j.revision = numberOf(view.Revision)
	j.behind = 0
	j.forgetChecksum()
	j.openTick()
	if j.OnStart != nil {
		j.OnStart()
	}
	j.shadow.Hints = slices.Clone(j.worldHints())
	return nil
}

func (j *Journal) forgetChecksum() {
	for i := range j.changed {
		j.changed[i] = true
	}
}

// openTick starts the record of the tick after the shadow's.
func (j *Journal) openTick() {
	j.inTick = false
	j.tick = Tick{Number: j.shadow.Tick + 1, Behind: j.behind, Input: j.tick.Input[:0], steps: j.tick.steps[:0], HintsChange: j.tick.HintsChange[:0]}
}

// State returns the state after the latest step. It changes with the next.
func (j *Journal) State() *canon.State { return &j.shadow }

// Behind returns how many ticks older [Journal.State] is than it says. That is 0 unless Every was set.
func (j *Journal) Behind() int { return j.behind }

// Checksum returns the checksum of [Journal.State]. It hashes only the
// columns that have changed since the last call.
func (j *Journal) Checksum() uint64 {
	sum := j.hasher.Checksum(&j.shadow, j.changed)
	clear(j.changed)
	return sum
}

// Latest returns the latest tick. Before the first, and after a restore or
// [Journal.CatchUp], it is one that has not run. It changes with the next step.
func (j *Journal) Latest() *Tick { return &j.tick }

// InTick reports whether a tick has begun and not ended.
func (j *Journal) InTick() bool { return j.inTick }

// Rewound returns the latest tick with a copy of the state that it began from.
func (j *Journal) Rewound() Transition {
	before := j.shadow.Clone()
	j.tick.Undo(before, nil)
	return Transition{State: before, Tick: &j.tick}
}

// Undo takes the shadow back over a tick, which must be the latest that it has.
func (j *Journal) Undo(t *Tick) {
	t.Undo(&j.shadow, nil)
	j.shadow.Hints = t.UndoHints(j.shadow.Hints)
	j.revision = 0
	j.behind = t.Behind
	j.forgetChecksum()
}

// CatchUp records whatever has been written to the world since the latest tick.
func (j *Journal) CatchUp() { j.attempt(j.catchUp) }

func (j *Journal) catchUp() error {
	if j.tick.Ran {
		j.openTick()
	}
	return j.recordOutside(BetweenTicks)
}

// isBlind reports whether the journal cannot tell what is written between ticks.
func (j *Journal) isBlind() bool { return j.Every > 1 || j.behind > 0 }

// recordOutside is record for a step that lies between ticks.
func (j *Journal) recordOutside(l Label) error {
	if j.isBlind() {
		return nil
	}
	return j.record(l)
}

func (j *Journal) beginTick(input []byte) error {
	if err := j.catchUp(); err != nil {
		return err
	}
	j.inTick = true
	j.tick.Unwatched = j.isBlind()
	j.isWhole = j.WholeTicks || j.tick.Unwatched
	if j.OnError != nil && !j.tick.IsEmpty() {
		j.tick.StartChecksum = j.Checksum()
	}
	j.tick.Input = append(j.tick.Input, input...)
	return nil
}

func (j *Journal) endTick(failure error) error {
	if !j.inTick {
		return j.restart()
	}
	j.tick.Unseen = j.Every > 1 && j.tick.Number%j.Every != 0 && failure == nil
	if j.tick.Unseen {
		j.behind++
	} else if err := j.lookAtEnd(); err != nil {
		return err
	}
	j.shadow.Tick = j.tick.Number
	j.tick.Ran = true
	j.inTick = false
	if failure != nil {
		j.tick.Failure = failure.Error()
	}
	if j.OnTick != nil {
		j.OnTick(&j.tick)
	}
	return nil
}

func (j *Journal) lookAtEnd() error {
	if j.isWhole {
		if err := j.record(WholeTick); err != nil {
			return err
		}
	}
	j.behind = 0
	j.tick.HintsChange = j.appendChange(j.tick.HintsChange, 0, &j.shadow.Hints, j.worldHints(), false)
	return nil
}

func (j *Journal) restored(tick uint64, l Label) error {
	if j.OnRestore == nil || !j.OnRestore(tick) {
		return j.restart()
	}
	// The snapshot holds whatever was written after its tick and before it was taken.
	j.openTick()
	return j.recordOutside(l)
}

// record adds a step, unless the world is as the shadow has it.
func (j *Journal) record(l Label) error {
	view, err := j.view()
	if err != nil {
		return err
	}
	start := len(j.tick.steps)
	steps := appendStepHead(j.tick.steps, l)
	empty := len(steps)
	firstTracked := view.Schema.FirstTracked()
	for region, now := range view.Regions {
		if j.Regions != nil && !j.Regions[region] {
			continue
		}
		before, shadow := len(steps), &j.shadow.Regions[region]
		switch {
		case region >= firstTracked:
			steps = j.appendImageChange(steps, region, view)
		case len(now) <= pageSize && bytes.Equal(*shadow, now):
			// Most steps leave most regions as they were.
			continue
		default:
			steps = j.appendChange(steps, region, shadow, now, view.Schema.GrowsAtStart(region))
		}
		j.changed[region] = j.changed[region] || len(steps) > before
	}
	j.revision = numberOf(view.Revision)
	if len(steps) == empty {
		steps = steps[:start]
	} else {
		le.PutUint32(steps[empty-4:], uint32(len(steps)-empty))
	}
	j.tick.steps = steps
	j.shadow.Bot = view.Bot
	return nil
}
