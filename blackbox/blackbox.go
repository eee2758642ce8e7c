// Package blackbox explains a desync that happened once, on a player's machine.
//
// A replay shows what should have happened, and a desync is what did not. So a
// box keeps the player's own state for the latest ticks, step by step, and
// compares checksums with the peers:
//
//	box, err := blackbox.Attach(engine, blackbox.Options{})
//	...
//	send(tick, box.Checksum(tick)) // when a tick is confirmed
//	...
//	if box.Disagrees(peer, tick, sum) { // when a peer's checksum arrives
//		box.Save("bob.lgbox")
//	}
//
// Then the command
//
//	mygame replay --explain bob.lgbox
//
// names the tick, the step and the fields.
//
// A box is meant to stay on in a shipped game. Its memory is bounded, and a
// steady tick allocates nothing. It follows [sim.Engine.Restore], where the last
// run of a tick counts, and it sees writes between ticks. Like its engine, it
// belongs to one goroutine at a time.
//
// The package imports sim and the mechanisms, and no tool.
package blackbox

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/filekind"
	"github.com/laige-go/laige/internal/journal"
	"github.com/laige-go/laige/internal/packed"
	"github.com/laige-go/laige/internal/platform"
	"github.com/laige-go/laige/internal/safefile"
	"github.com/laige-go/laige/sim"
)

// Options configure a [Box]. The zero value suits most games.
type Options struct {
	// Ticks is how many of the latest ticks to keep, at most 16,384. 0 means 256.
	// It must cover the time from a tick to the arrival of its checksum.
	Ticks int

	// MaxBytes bounds the memory for their changes, at most 1 GiB. 0 means 32 MiB.
	// If they need more, fewer ticks are kept. The box also holds one copy of the world.
	MaxBytes int

	// WholeTicks compares the world once for a tick, and not after each system.
	// That suits a game with many systems, but a report can then name none.
	WholeTicks bool
}

const (
	defaultTicks    = 256
	defaultMaxBytes = 32 << 20
	mostMaxBytes    = 1 << 30
)

// A Box keeps the recent past of one engine.
type Box struct {
	world   *sim.World
	port    *journal.Port
	journal journal.Journal
	window  window
	books   books
	notes   []platform.Fact
	logger  *slog.Logger

	// fromSetup is set while the window starts at the state that Setup left.
	fromSetup bool

	detached    bool
	warnedShort bool
}

// Attach starts a box at the engine's present state.
func Attach(e *sim.Engine, opts Options) (*Box, error) {
	ticks, maxBytes := cmp.Or(opts.Ticks, defaultTicks), cmp.Or(opts.MaxBytes, defaultMaxBytes)
	if ticks < 0 || ticks > journal.MaxTicks {
		return nil, fault.Invalid.Errorf("Options.Ticks is %d; it must be in 0..%d", ticks, journal.MaxTicks)
	}
	if maxBytes < 0 || maxBytes > mostMaxBytes {
		return nil, fault.Invalid.Errorf("Options.MaxBytes is %d; it must be in 0..%d", maxBytes, mostMaxBytes)
	}
	port := journal.PortOf(e.World())
	if err := port.View().CheckFits(); err != nil {
		return nil, err
	}
	logger := e.Game().Logger
	b := &Box{world: e.World(), port: port, window: newWindow(ticks, maxBytes), books: newBooks(ticks, logger), logger: logger}
	b.journal.WholeTicks = opts.WholeTicks
	b.journal.OnTick = b.keep
	b.journal.OnRestore = b.rewind
	b.journal.Follow(e.World())
	b.startWindow(e.World().Tick())
	b.books.enter(e.World().Tick(), b.journal.Checksum())
	return b, nil
}

// startWindow empties the window, which then starts at the world's present state.
func (b *Box) startWindow(tick uint64) {
	b.window.reset(tick, b.port.Run())
	b.fromSetup = b.port.Pristine()
}

// keep takes a tick that has ended.
func (b *Box) keep(tick *journal.Tick) {
	if !b.window.push(tick, b.port.Run()) && !b.warnedShort {
		b.warnedShort = true
		b.logger.Warn("blackbox/window_shortened", "tick", tick.Number, "kept", b.window.count,
			"why", "the changes of the latest ticks take more than Options.MaxBytes")
	}
	if tick.Failure == "" {
		b.books.enter(tick.Number, b.journal.Checksum())
	}
}

// rewind follows a restore. If that goes back to a tick in the window, as a
// rollback does, the later ticks are dropped. Any other state has a past of its
// own, which the box has not seen.
func (b *Box) rewind(tick uint64, run journal.RunID) bool {
	if !b.window.has(tick, run) {
		b.startWindow(tick)
		b.books.enter(tick, b.world.Checksum())
		return false
	}
	if pending := b.journal.Latest(); !pending.Ran {
		b.journal.Undo(pending)
	}
	for b.window.last() > tick {
		dropped := b.window.pop()
		b.journal.Undo(&dropped)
	}
	b.books.rewind(tick)
	return true
}

// Detach stops the box. It keeps what it has, and can still be saved.
func (b *Box) Detach() {
	b.catchUp()
	b.journal.Stop()
	b.detached = true
}

// catchUp records what has been written since the last tick, unless one is running.
func (b *Box) catchUp() {
	if !b.detached && !b.journal.InTick() {
		b.journal.CatchUp()
	}
}

// Note adds a line of the game's own to the file, such as the map or a digest of
// the data files. A report shows the notes that differ between two boxes.
//
// A later note replaces one of the same name. A box keeps 64 notes, and cuts
// each name and value to 4,096 bytes.
func (b *Box) Note(name, value string) {
	cut := func(s string) string { return strings.ToValidUTF8(s[:min(len(s), journal.MaxNoteBytes)], "") }
	note := platform.Fact{Name: cut(name), Value: cut(value)}
	switch i := slices.IndexFunc(b.notes, func(n platform.Fact) bool { return n.Name == note.Name }); {
	case i >= 0:
		b.notes[i] = note
	case len(b.notes) < journal.MaxNotes:
		b.notes = append(b.notes, note)
	}
}

// Save writes the box to a file, which appears whole or not at all. It works
// after a failed tick, and the box goes on recording.
//
// The file holds the state at the window's start, the inputs and changes since,
// the build, the model of the CPU, the notes, the number of the peer that
// disagreed, and the error of a failed tick. It holds nothing else about the
// player or the machine.
func (b *Box) Save(path string) error {
	data, err := b.pack()
	if err != nil {
		return err
	}
	return safefile.WriteFile(path, filekind.Box, data)
}

// WriteTo writes what [Box.Save] would, for a game that uploads it.
func (b *Box) WriteTo(w io.Writer) (int64, error) {
	data, err := b.pack()
	if err != nil {
		return 0, err
	}
	n, err := w.Write(data)
	return int64(n), fault.IO.Wrap(err)
}

func (b *Box) pack() ([]byte, error) {
	b.catchUp()
	if err := b.journal.State().CheckFits(); err != nil {
		return nil, err
	}
	// The journal has the latest state, so the first is found by undoing every tick.
	pending := b.journal.Rewound()
	first := pending.State
	records := b.window.records()
	failed := false
	for _, record := range slices.Backward(records) {
		tick, _ := journal.ParseRecord(first.Tick, record)
		failed = failed || tick.Failure != ""
		tick.Undo(first)
	}
	if !b.journal.InTick() && !pending.Tick.IsEmpty() && !failed && fits(pending.Tick) {
		records = append(records, pending.Tick.AppendRecord(nil))
	}
	header := journal.Header{
		Build:     platform.Here(),
		Notes:     b.notes,
		FromSetup: b.fromSetup && b.window.first == 0,
		Confirmed: b.books.confirmed,
		Alarm:     b.books.alarm,
	}
	data := journal.Pack(header, first, records)
	if len(data) > packed.MaxFile {
		return nil, fault.Budget.Errorf("the box would take %d bytes, and a reader accepts %d; lower Options.MaxBytes", len(data), packed.MaxFile)
	}
	return data, nil
}

// Checksum returns the checksum of a tick, for the game to send to its peers.
// It is what [sim.World.Checksum] gave at the end of the tick's last run.
//
// Call it once the tick is confirmed: every player's true input has been run.
// That also tells the box that this tick and all before it are final, so that
// [Box.Disagrees] may judge them.
//
// Checksum panics for a tick that the box has not seen end: one from before Attach
// or a loaded save, one that failed, or one that was rolled back and has not run
// again. It also panics for one that ran over 16,384 ticks ago.
func (b *Box) Checksum(tick uint64) uint64 {
	sum, ok := b.books.confirm(tick)
	if !ok {
		panic(fmt.Sprintf("blackbox: there is no checksum of tick %d; the engine is at tick %d", tick, b.books.latest))
	}
	return sum
}

// Disagrees takes a peer's checksum of a tick, and reports whether that peer has
// been found to differ. It does so once for each peer, so that a game which goes
// on does not save over the box that shows the cause.
//
// Checksums may come in any order, early or late. One that is early waits until
// [Box.Checksum] has confirmed its tick, or until that is half of Options.Ticks
// old and at least 128. So the answer may come with the peer's next one, or from
// [Box.Disagreement]. The tick and the sum may be anything.
func (b *Box) Disagrees(peer int, tick, sum uint64) bool { return b.books.hear(peer, tick, sum) }

// Disagreement returns the earliest tick at which a peer is known to differ. Ask
// it at the end of a match, when no more checksums will come.
func (b *Box) Disagreement() (peer int, tick uint64, ok bool) {
	if alarm := b.books.alarm; alarm != nil {
		return int(alarm.Peer), alarm.Tick, true
	}
	return 0, 0, false
}
