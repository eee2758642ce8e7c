package blackbox

import (
	"fmt"
	"io"
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/filekind"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/history/window"
	"github.com/laige-go/laige/internal/state/canon"
)

// Save writes the box to a file, which appears whole or not at all. It works
// after a failed tick, and the box goes on recording.
//
// The file holds the state at the window's start, the inputs and changes since,
// the build, the model of the CPU, the notes, the number of the peer that
// disagreed, and the errors of a failed tick and of [Box.Err]. It holds nothing else
// about the player or the machine. If a reader would refuse so many ticks of so
// large a state, the oldest are left out.
func (b *Box) Save(path string) error {
	data, err := b.pack()
	if err != nil {
		return err
	}
	return safefile.WriteFile(path, filekind.Box, data)
}

// WriteTo writes what [Box.Save] would, for a game that uploads it.
func (b *Box) WriteTo(w io.Writer) (int64, error) {
	if w == nil {
		return 0, fault.Invalid.Errorf("the writer is nil")
	}
	data, err := b.pack()
	if err != nil {
		return 0, err
	}
	n, err := w.Write(data)
	return int64(n), fault.IO.Wrap(err)
}

func (b *Box) pack() (file []byte, err error) {
	if !b.isAttached() {
		return nil, errNotAttached
	}
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("cannot pack the box: panic: %v", value)
		}
	}()
	b.catchUp()
	if b.journal.State().Schema == nil {
		return nil, fault.At("the box has recorded nothing", b.err)
	}
	last, ticks := b.contents()
	header := boxfile.Header{
		Build:     platform.Here(),
		Notes:     b.notes,
		FromSetup: b.fromSetup && b.window.First() == 0,
		Confirmed: b.checksums.confirmed,
		LeftOut:   b.engine.Traits().LeftOut,
		Alarm:     b.checksums.alarm,
	}
	if b.err != nil {
		header.Stopped = fault.Detail(b.err)
	}
	file, kept, err := boxfile.PackLatest(header, last, ticks, boxfile.UntrustedLimits)
	if err != nil {
		return nil, fault.Budget.Errorf("no reader would accept this box: %s", fault.Detail(err))
	}
	if kept < len(ticks) {
		b.warnShort(last.Tick, kept, "a file cannot hold more ticks of so large a state")
	}
	return file, nil
}

// contents returns the ticks to save, and the state after them. What has been written
// since the last tick is among them, but not the part of a tick that is running.
func (b *Box) contents() (last *canon.State, ticks []journal.Tick) {
	ticks = b.window.Ticks()
	pending := b.journal.Latest()
	failed := slices.ContainsFunc(ticks, func(t journal.Tick) bool { return t.Failure != "" })
	switch {
	case pending.IsEmpty():
		return b.journal.State(), ticks
	case !b.journal.InTick() && !failed && window.Fits(pending):
		return b.journal.State(), append(ticks, *pending)
	}
	last = b.journal.Rewound().State
	last.Hints = b.journal.State().Hints
	return last, ticks
}
