// Package boxlog makes a replay log of the match that a black box has kept.
package boxlog

import (
	"io"

	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/matchlog"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// CellsIdentity returns the identity for an engine that uses laige.h. Its box knows only the seed.
func CellsIdentity(box *boxfile.File) replay.Identity {
	return replay.Identity{Seed: box.Schema.Seed, TickRate: 60}
}

// Write writes the input of a part. The start is nil for the state that Setup leaves.
func Write(w io.Writer, id replay.Identity, start *sim.Snapshot, part matchlog.Part) error {
	log, err := replay.NewWriterFrom(w, id, start)
	if err != nil {
		return err
	}
	for entry := range part.Entries {
		if entry.Origin != 0 {
			continue
		}
		if err := log.Append(entry.Input); err != nil {
			return err
		}
	}
	return log.Finish()
}
