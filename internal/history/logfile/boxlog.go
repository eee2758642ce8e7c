package logfile

import (
	"io"

	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/replay"
	"github.com/laige-go/laige/sim"
)

// This file makes a replay log of the match that a black box has kept.

// CellsIdentity returns the identity for an engine that uses laige.h. Its box knows only the seed.
func CellsIdentity(box *boxfile.File) replay.Identity {
	return replay.Identity{Seed: box.Schema.Seed, TickRate: 60}
}

// checksumEvery is the usual distance of the checksums in a log.
const checksumEvery = 64

// WriteMatch writes the input of a part. The start is nil for the state that Setup leaves. A Go game's log gets
// checksums too, so that a replay knows if it leaves the match, unless it must be of the C++ format.
func WriteMatch(w io.Writer, id replay.Identity, start *sim.Snapshot, part boxfile.Part, schema *canon.Schema) error {
	newWriter := replay.NewWriterFrom
	if schema.ECS != nil && schema.Edition() == ecs.Named {
		newWriter = replay.NewWriterWithChecksums
	}
	log, err := newWriter(w, id, start)
	if err != nil {
		return err
	}
	for entry := range part.Entries {
		if entry.Origin == 0 {
			err = log.Append(entry.Input)
		}
		isDue := entry.Tick%checksumEvery == 0 || entry.Tick == part.Last || entry.Wrote
		// A hook may change a state as it is loaded.
		isKnown := entry.Checksum != 0 && entry.Origin <= boxfile.Setup
		if err == nil && isDue && isKnown {
			err = log.AppendChecksum(entry.Checksum)
		}
		if err != nil {
			return err
		}
	}
	return log.Finish()
}

// CountWrites counts the writes between the ticks of a part, and returns the tick after which the first came.
func CountWrites(part boxfile.Part) (count int, first uint64) {
	for entry := range part.Entries {
		if entry.Wrote && count == 0 {
			first = entry.Tick - 1
		}
		if entry.Wrote {
			count++
		}
	}
	return count, first
}
