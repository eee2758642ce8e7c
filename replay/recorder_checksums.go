package replay

import (
	"github.com/laige-go/laige/internal/history/engine"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/internal/state/ecs"
	"github.com/laige-go/laige/sim"
)

// A log gets a checksum after every checksumEvery'th frame, and one at its end.
//
// Another goroutine may end the recording, and must not read the world then. So the recorder
// takes checksums in between too, and keeps the latest: after each tick of a small
// world, and more rarely the larger it is.
const (
	checksumEvery = 64
	cheapState    = 4 << 10 // bytes
)

// A checksumTaker is the part of a recorder that takes the checksums.
type checksumTaker struct {
	hasher canon.Hasher

	// latest is still to be written if isPending is set.
	latest    checksum
	isPending bool

	// due is the number of frames at which to take the next.
	due uint64
}

// takeChecksum comes before the first tick and after each. It needs the lock.
func (r *Recorder) takeChecksum(e engine.Engine) {
	c, frames := &r.checksums, r.log.frames
	isWritten := frames%checksumEvery == 0
	if r.log.version != withChecksumsVersion || (frames < c.due && !isWritten) {
		return
	}
	state, err := e.Peek()
	if err != nil {
		// A world that cannot be read must not end its recording, or slow each tick with another try.
		c.due = frames + checksumEvery
		return
	}
	c.latest, c.isPending = checksum{frames, c.hasher.Checksum(state, nil)}, true
	c.due = frames + 1 + uint64(state.Size()/cheapState)
	if isWritten {
		r.writeChecksum()
	}
}

// writeChecksum writes the latest checksum, if that leaves room for the trailer. It needs the lock.
func (r *Recorder) writeChecksum() {
	if r.checksums.isPending && r.log.size+checksumSize+trailerSize <= r.maxBytes {
		r.log.appendChecksum(r.checksums.latest) // An error sticks, for the next frame to report.
	}
	r.checksums.isPending = false
}

// takeChecksumOf is takeChecksum for a log of [Create]. That is begun in the C++ engine's format, because
// only the first world shows whether the game needs that. It needs the lock.
func (r *Recorder) takeChecksumOf(w *sim.World) error {
	frames := r.log.frames
	hasRoom := r.log.size+4+trailerSize <= r.maxBytes
	if frames == 0 && r.log.version != withChecksumsVersion && engine.Of(w).Schema().Edition() == ecs.Named && hasRoom {
		// The header has been flushed, and the new one is no shorter.
		if err := r.file.Rewind(); err != nil {
			return err
		}
		r.log.writeHeader(withChecksumsVersion)
		if err := r.buffer.Flush(); err != nil {
			return err
		}
	}
	isWritten := frames%checksumEvery == 0
	// For a file of hashes, the world is read at each tick anyway.
	if r.log.version == withChecksumsVersion && r.engine == nil && (isWritten || r.hashes != nil) {
		r.checksums.latest, r.checksums.isPending = checksum{frames, w.Checksum()}, true
		if isWritten {
			r.writeChecksum()
		}
	}
	return nil
}
