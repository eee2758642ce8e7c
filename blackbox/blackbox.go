// Package blackbox explains a desync that happened once, on a player's machine.
//
// A replay shows what should have happened, and a desync is what did not. So a
// box keeps the player's own state for the latest ticks, and
// compares checksums with the peers:
//
//	box, err := blackbox.Attach(engine, blackbox.Options{})
//	...
//	send(tick, box.Checksum(tick)) // when a tick is confirmed
//	...
//	if box.Disagrees(peer, tick, sum) { // when a peer's checksum arrives
//		box.Save("player.lgbox")
//	}
//
// Then the command
//
//	laige-why player.lgbox
//
// names the tick, the step and the fields. Beside that window, a box keeps the whole
// match in brief, so that the replay starts where the player did.
//
// A box is meant to stay on in a shipped game. Its memory is bounded, and a
// steady tick allocates nothing. It follows [sim.Engine.Restore], where the last
// run of a tick counts, and it sees writes between ticks. Like its engine, it
// belongs to one goroutine at a time.
//
// A box is a guest in the game. Whatever goes wrong in it, each tick runs as it
// would without one, and no method panics, even on a nil box. The box logs the
// warning blackbox/stopped and keeps what it has, and [Box.Err] says why.
package blackbox

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/marks"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/sim"
)

// Options configure a [Box]. The zero value suits most games.
type Options struct {
	// Ticks is how many of the latest ticks to keep, at most 16,384. 0 means 256.
	// It must cover the time from a tick to the arrival of its checksum.
	Ticks int

	// MaxBytes bounds the memory for the past, at most 1 GiB. 0 means 32 MiB. A third
	// of it, up to 32 MiB, is for the whole match. If the changes of the latest ticks need
	// more than the rest, fewer are kept. The box also holds two copies of the world.
	MaxBytes int

	// WholeTicks compares the world once for a tick, and not after each system. A box
	// does that by itself if the state is large for the number of systems.
	WholeTicks bool

	// WindowOnly keeps just the latest ticks, and not the whole match's inputs,
	// checksums, writes between ticks and loaded saves.
	WindowOnly bool

	// Budget is the time that the box may add to an average tick. 0 means no bound.
	// A box that is over it first records whole ticks. Then it looks only at every 2nd,
	// 4th or 8th tick, has no checksums for the others, and misses writes between ticks.
	Budget time.Duration
}

const (
	defaultTicks    = 256
	defaultMaxBytes = 32 << 20
	maxMaxBytes     = 1 << 30
)

// A Box keeps the recent past of one engine.
type Box struct {
	engine    engine.Local
	journal   journal.Journal
	window    *journal.Window
	match     *boxfile.MatchWriter
	marks     *marks.Recorder
	pace      pacer
	checksums checksumLog
	notes     notes
	logger    *slog.Logger

	// edition is the edition of the match's states.
	edition ecs.Edition

	// fromSetup is set while the window starts at the state that Setup left.
	fromSetup bool

	// stopped is set by Detach, or by the error in err. restores is the world's
	// restore count when recording stopped.
	stopped  bool
	err      error
	restores uint64

	warnedShort, warnedOfMatch bool
}

// Attach starts a box at the engine's present state. It refuses options that are out
// of range, and a state that is too large for a file.
func Attach(e *sim.Engine, opts Options) (*Box, error) {
	ticks, maxBytes := cmp.Or(opts.Ticks, defaultTicks), cmp.Or(opts.MaxBytes, defaultMaxBytes)
	if e == nil {
		return nil, fault.Invalid.Errorf("the engine is nil")
	}
	if ticks < 0 || ticks > boxfile.MaxTicks {
		return nil, fault.Invalid.Errorf("Options.Ticks is %d; it must be in 0..%d", ticks, boxfile.MaxTicks)
	}
	if maxBytes < 0 || maxBytes > maxMaxBytes {
		return nil, fault.Invalid.Errorf("Options.MaxBytes is %d; it must be in 0..%d", maxBytes, maxMaxBytes)
	}
	if opts.Budget < 0 {
		return nil, fault.Invalid.Errorf("Options.Budget is %v; it must not be negative", opts.Budget)
	}
	var match *boxfile.MatchWriter
	if !opts.WindowOnly {
		share := min(maxBytes/3, boxfile.MaxMatchBytes)
		match = boxfile.NewMatchWriter(share, ownChecksums)
		maxBytes -= share
	}
	logger := e.Game().Logger
	b := &Box{engine: engine.Of(e), window: journal.NewWindow(ticks, maxBytes), match: match, checksums: newChecksumLog(ticks, logger), logger: logger}
	b.engine.StartMarks()
	b.marks = b.engine.Feed().Marks
	b.pace = newPacer(opts)
	b.pace.apply(&b.journal)
	b.journal.OnStart = b.startWindow
	b.journal.OnTick = b.keep
	b.journal.OnRestore = b.rewind
	b.journal.OnError = b.fail
	b.journal.Follow(b.engine)
	if fault.CodeOf(b.err) == fault.Budget {
		return nil, b.err
	}
	return b, nil
}

// isAttached is false for a nil box and for the zero value, which do nothing.
func (b *Box) isAttached() bool { return b != nil && b.engine != nil }

var errNotAttached = fault.Invalid.Errorf("the box is not attached; make one with blackbox.Attach, and check its error")

// startWindow empties the window, which then starts at the world's present state.
func (b *Box) startWindow() {
	state := b.journal.State()
	own := ownChecksum{checksum: checksum{state.Tick, b.journal.Checksum()}, tickID: b.engine.TickID()}
	b.window.Reset(own.tick, own.tickID)
	b.marks.Restart(nil)
	b.fromSetup = own.tick == 0 && own.sum == b.engine.SetupChecksum()
	// A rollback may go back further than the window, and is still no load.
	if b.isRollback(own.tick) && b.checksums.lookUp(own.tick) == own.sum && b.match.Rewind(own.tick) {
		b.checksums.rollBack(own.tick)
	} else {
		b.startStretch(own)
	}
	b.chooseHints()
	b.pace.chooseSteps(&b.journal)
}

// isRollback reports whether the world has been restored to one of its own recent ticks, so
// that the later ones can be dropped. Those that show a desync must stay.
func (b *Box) isRollback(tick uint64) bool {
	l := &b.checksums
	return l.hasRun(tick, b.engine.TickID()) && l.isWithinReach(tick) && !l.undoesAlarm(tick)
}

// startStretch adds the world's present state to the match.
func (b *Box) startStretch(own ownChecksum) {
	state := b.journal.State()
	origin, hints := boxfile.Setup, []byte(nil)
	if !b.fromSetup && b.match != nil {
		hints = b.engine.AppendHints(nil)
	}
	if !b.fromSetup {
		origin = boxfile.Loaded
	}
	if !b.fromSetup && b.engine.Feed().Restores == 0 {
		origin = boxfile.Attached
	}
	if b.edition != state.Schema.Edition() {
		// A file has one schema, and a save has brought another.
		b.edition = state.Schema.Edition()
		b.match.Clear()
	}
	b.match.Start(origin, state, hints, own.sum)
	b.checksums.startStretch(own, origin == boxfile.Loaded)
}

// chooseHints follows the hints only if a replay will have to load the window's first state.
func (b *Box) chooseHints() {
	b.journal.FollowsHints = !b.match.IsWhole()
	if b.match != nil && !b.match.IsWhole() && !b.warnedOfMatch {
		b.warnedOfMatch = true
		b.logger.Warn("blackbox/match_shortened", "tick", b.window.Last(), "why", "the whole match takes more than its share of Options.MaxBytes")
	}
}

// keep takes a tick that has ended.
func (b *Box) keep(tick *journal.Tick) {
	tick.Marks = b.marks.Ended()
	if !b.window.Push(tick, b.engine.TickID()) {
		b.warnShort(tick.Number, b.window.Len(), "the changes of the latest ticks take more than Options.MaxBytes")
	}
	if tick.Failure != "" {
		return
	}
	var sum uint64
	if !tick.Unseen {
		sum = b.journal.Checksum()
	}
	b.checksums.enter(ownChecksum{checksum{tick.Number, sum}, b.engine.TickID(), xxh3.Hash(tick.Input)}, b.engine.MayRollBack())
	b.match.Add(tick, sum)
	b.chooseHints()
	if b.pace.afterTick(&b.journal) {
		b.logger.Warn("blackbox/over_budget", "tick", tick.Number, "why", "the box takes more than Options.Budget although it looks only at every 8th tick")
	}
}

func (b *Box) warnShort(tick uint64, kept int, why string) {
	if !b.warnedShort {
		b.warnedShort = true
		b.logger.Warn("blackbox/window_shortened", "tick", tick, "kept", kept, "why", why)
	}
}

// rewind follows a restore. If that goes back to a tick in the window, as a
// rollback does, the later ticks are dropped. For any other state the journal
// starts afresh, and so does the window.
func (b *Box) rewind(tick uint64) bool {
	if !b.isRollback(tick) || !b.window.Has(tick, b.engine.TickID()) {
		return false
	}
	b.checksums.rollBack(tick)
	if pending := b.journal.Latest(); !pending.Ran {
		b.journal.Undo(pending)
	}
	for b.window.Last() > tick {
		dropped := b.window.Pop()
		b.journal.Undo(&dropped)
		b.marks.Restart(dropped.Marks)
	}
	b.match.Rewind(tick)
	return true
}

// fail takes the error that has stopped the journal.
func (b *Box) fail(err error) {
	b.stop()
	b.err = err
	b.logger.Warn("blackbox/stopped", "last_tick", b.window.Last(), "why", fault.Detail(err))
}

func (b *Box) stop() {
	b.journal.Stop()
	b.stopped = true
	b.restores = b.engine.Feed().Restores
}

// Err says why the box has stopped recording by itself, or is nil if it has not.
// That happens if a tracked value cannot be read, if an Export method panics, or
// if the state grows too large for a file. The ticks before can still be saved.
func (b *Box) Err() error {
	if !b.isAttached() {
		return errNotAttached
	}
	return b.err
}

// Detach stops the box. It keeps what it has, and can still be saved.
func (b *Box) Detach() {
	if b.isAttached() && !b.stopped {
		b.catchUp()
		b.stop()
	}
}

// catchUp records what has been written since the last tick, unless one is running.
func (b *Box) catchUp() {
	if !b.stopped && !b.journal.InTick() {
		b.journal.CatchUp()
	}
}
