package replay

import (
	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/history/hashstream"
	"github.com/laige-go/laige/sim"
)

// AppendHash gives the log its checksums, and writes the world's hash to the file of
// [RecordOptions.Hashes], if there is one. Call it before the first frame and after each
// confirmed tick; [Record] does so itself.
func (r *Recorder) AppendHash(w *sim.World) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil && w.Tick() == r.first+r.log.frames {
		if err := r.takeChecksumOf(w); err != nil {
			r.file.Leave()
			return r.fail(err)
		}
	}
	return r.appendHash(w)
}

func (r *Recorder) appendHash(w *sim.World) error {
	if r.err != nil || r.hashes == nil {
		return r.err
	}
	if next := r.first + r.hashLines; w.Tick() != next {
		return r.salvage(fault.Invalid.Errorf("the hash of tick %d is out of sequence; the next is that of tick %d", w.Tick(), next))
	}
	if err := r.writeHash(w); err != nil {
		return r.salvage(err)
	}
	return nil
}

func (r *Recorder) writeHash(w *sim.World) error {
	_, err := r.hashes.Write(hashstream.AppendLine(r.hashLine[:0], r.hashLines, w.Hash()))
	r.hashLines++
	if err == nil && !r.buffered {
		err = r.hashes.Flush()
	}
	return err
}

// publishHashes follows a log that has been published.
func (r *Recorder) publishHashes() error {
	if r.hashes == nil {
		return nil
	}
	if want := r.log.frames + 1; r.hashLines != want {
		r.hashes.Salvage()
		return fault.Invalid.Errorf("the log is saved, but not its baseline, which has %d hashes where %d belong; call AppendHash before the first frame and after each tick",
			r.hashLines, want)
	}
	return r.hashes.Publish()
}
