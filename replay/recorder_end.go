package replay

import (
	"cmp"

	"github.com/laige-go/laige/internal/base/fault"
)

// The methods in this file need the recorder's lock. An error from one means
// that the recorder has stopped.

// makeRoom ends the recording unless size more bytes fit under the cap.
func (r *Recorder) makeRoom(size int) error {
	if r.log.size+int64(size) <= r.maxBytes {
		return nil
	}
	return r.salvage(fault.Budget.Errorf("the log would pass its cap of %d bytes after %d frames; %w", r.maxBytes, r.log.frames, fault.RaiseRecordCap))
}

// complete writes the trailer and moves the file.
func (r *Recorder) complete(move func() error) error {
	r.writeChecksum()
	err := cmp.Or(r.log.Finish(), r.buffer.Flush())
	if err == nil {
		err = move()
	}
	if err != nil {
		r.file.Leave()
		return r.fail(err)
	}
	if r.file.Unsynced != nil {
		r.logger.Warn("replay/record_directory_not_synced", "path", r.file.Path(), "error", r.file.Unsynced)
	}
	return nil
}

func (r *Recorder) salvage(why error) error {
	if err := r.complete(r.file.Salvage); err != nil {
		return err
	}
	r.stop(why)
	event := "replay/record_failed"
	if why == errClosed {
		event = "replay/record_aborted"
	}
	r.logger.Warn(event, "kept", r.file.Path(), "frames", r.log.frames)
	return why
}

func (r *Recorder) fail(err error) error {
	r.stop(err)
	r.logger.Error("replay/record_failed", "code", string(fault.CodeOf(err)), "kept", r.file.Path(), "frames", r.log.frames)
	return err
}

// stop ends a recording that did not finish. Its hashes go where its frames have gone.
func (r *Recorder) stop(why error) {
	r.deactivate(why)
	if r.hashes != nil {
		r.hashes.Follow(r.file)
	}
}

func (r *Recorder) deactivate(why error) {
	r.err = why
	close(r.stopped)
}
