package blackbox

import (
	"fmt"
	"io"
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/marks"
	"github.com/laige-go/laige/internal/state/canon"
)

// Save writes the box to a file, which appears whole or not at all. It works after
// a failed tick, and the box goes on recording. It returns once the file is there;
// [Box.Capture] lets play go on meanwhile.
//
// The file holds the state at the window's start, and the inputs and changes since.
// Unless Options.WindowOnly is set, it also holds the whole match's inputs, checksums,
// writes between ticks and loaded saves. Then there are the build, the model of the CPU,
// the files, lines and functions of the marks, the notes, the number of the peer that disagreed, and the errors of a failed tick and
// of [Box.Err]. It holds nothing else about the player or the machine. If a reader would
// refuse the whole window because the state is large, the oldest are left out.
func (b *Box) Save(path string) error { return b.capture().Save(path) }

// WriteTo writes what [Box.Save] would, for a game that uploads it.
func (b *Box) WriteTo(w io.Writer) (int64, error) { return b.capture().WriteTo(w) }

// A Capture is what a box held at one moment. Any goroutine may save it.
type Capture struct {
	header boxfile.Header

	// last is the state after the ticks.
	last  *canon.State
	ticks []journal.Tick

	// stacks returns those of the ticks' marks.
	stacks func() []marks.Stack

	// onShort hears how many ticks the file holds, if it lacks some.
	onShort func(kept int)

	err error
}

// Capture copies what the box holds, which is quick. The slow part of saving can
// then run on another goroutine:
//
//	capture := box.Capture()
//	go func() { done <- capture.Save("player.lgbox") }()
func (b *Box) Capture() *Capture {
	c := b.capture()
	if c.err != nil {
		return c
	}
	hints := slices.Clone(c.last.Hints)
	c.last = c.last.Clone()
	c.last.Hints = hints
	for i := range c.ticks {
		c.ticks[i] = *c.ticks[i].Clone()
	}
	logger := b.logger
	c.onShort = func(kept int) {
		logger.Warn("blackbox/window_shortened", "tick", c.last.Tick, "kept", kept, "why", fileIsFull)
	}
	return c
}

const fileIsFull = "a file cannot hold more ticks of so large a state"

// capture returns a capture that is valid until the box changes.
func (b *Box) capture() (c *Capture) {
	if !b.isAttached() {
		return &Capture{err: errNotAttached}
	}
	b.catchUp()
	if b.journal.State().Schema == nil {
		return &Capture{err: fault.At("the box has recorded nothing", b.err)}
	}
	c = &Capture{header: boxfile.Header{
		Build:      platform.Here(),
		Notes:      b.notes.forFile(),
		FromSetup:  b.fromSetup && b.window.First() == 0,
		LeftOut:    b.engine.Traits().LeftOut,
		Alarm:      b.checksums.firstAlarm,
		Confirms:   b.checksums.confirms,
		Stretches:  append(slices.Clone(b.checksums.earlier), b.checksums.stretch),
		MatchBytes: b.match.Bytes(),
	}}
	if b.err != nil {
		c.header.Stopped = fault.Detail(b.err)
	}
	defer catchPanic(&c.err)
	c.onShort = func(kept int) { b.warnShort(c.last.Tick, kept, fileIsFull) }
	c.last, c.ticks = b.contents()
	c.stacks = b.marks.Stacks(0)
	if names := c.last.ConstantNames; names != nil {
		c.header.ConstantNames = slices.Clone(names(false))
	}
	return c
}

// catchPanic must be deferred.
func catchPanic(err *error) {
	if value := recover(); value != nil {
		*err = fmt.Errorf("cannot pack the box: panic: %v", value)
	}
}

// contents returns the ticks to save, and the state after them. What has been written
// since the last tick is among them, but not the part of a tick that is running.
func (b *Box) contents() (last *canon.State, ticks []journal.Tick) {
	ticks = b.window.Ticks()
	pending := b.journal.Latest()
	failed := slices.ContainsFunc(ticks, func(t journal.Tick) bool { return t.Failure != "" })
	switch behind := b.journal.Behind(); {
	case behind > 0:
		// The journal still has the state of the last tick that it looked at.
		seen := *b.journal.State()
		seen.Tick -= uint64(behind)
		return &seen, ticks[:max(len(ticks)-behind, 0)]
	case pending.IsEmpty() || pending.Ran:
		return b.journal.State(), ticks
	case !b.journal.InTick() && !failed && journal.FitsWindow(pending):
		ticks = append(ticks, *pending)
		ticks[len(ticks)-1].Marks = b.marks.AppendPending(nil)
		return b.journal.State(), ticks
	}
	last = b.journal.Rewound().State
	last.Hints = b.journal.State().Hints
	return last, ticks
}

// Save is [Box.Save] for what was captured.
func (c *Capture) Save(path string) error {
	data, err := c.pack()
	if err != nil {
		return err
	}
	file, err := safefile.Prepare(path, safefile.Box, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
	if err != nil {
		return err
	}
	if err := file.Publish(); err != nil {
		// Another program may hold the old file open, and the desync will not happen again.
		return fault.At("the box has stayed in "+file.Path(), err)
	}
	return nil
}

// WriteTo is [Box.WriteTo] for what was captured.
func (c *Capture) WriteTo(w io.Writer) (int64, error) {
	if w == nil {
		return 0, fault.Invalid.Errorf("the writer is nil")
	}
	data, err := c.pack()
	if err != nil {
		return 0, err
	}
	n, err := w.Write(data)
	return int64(n), fault.IO.Wrap(err)
}

func (c *Capture) pack() (file []byte, err error) {
	switch {
	case c == nil || (c.last == nil && c.err == nil):
		return nil, fault.Invalid.Errorf("the capture is empty; make one with Box.Capture")
	case c.err != nil:
		return nil, c.err
	}
	defer catchPanic(&err)
	header := c.header
	header.Marks = &marks.Log{Stacks: c.stacks()}
	file, kept, err := boxfile.PackLatest(header, c.last, c.ticks, boxfile.UntrustedLimits)
	if err != nil {
		return nil, fault.Budget.Errorf("no reader would accept this box: %s", fault.Detail(err))
	}
	if dropped := c.ticks[:len(c.ticks)-kept]; len(dropped) > 0 && dropped[len(dropped)-1].Behind == 0 {
		c.onShort(kept)
	}
	return file, nil
}
