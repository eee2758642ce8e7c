package replay

import (
	"bufio"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/hashstream"
	"github.com/laige-go/laige/internal/safefile"
	"github.com/laige-go/laige/sim"
)

// A hashFile is the file of [RecordOptions.Hashes].
type hashFile struct {
	file   *safefile.File
	buffer *bufio.Writer
	lines  uint64
}

func claimHashFile(disk safefile.Disk, path string) (*hashFile, error) {
	file, err := disk.Claim(path)
	if err != nil {
		return nil, err
	}
	return &hashFile{file: file, buffer: bufio.NewWriter(file)}, nil
}

func (h *hashFile) follow(log *safefile.File) error {
	if err := h.buffer.Flush(); err != nil && log.Path != "" {
		h.file.Leave()
		return err
	}
	return h.file.Follow(log)
}

// AppendHash writes the world's hash to the file of [RecordOptions.Hashes], if
// there is one. Call it at tick 0 and after each confirmed tick; [Record] does
// so itself.
func (r *Recorder) AppendHash(w *sim.World) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	h := r.hashes
	switch {
	case r.err != nil || h == nil:
		return r.err
	case w.Tick() != h.lines:
		return r.salvage(fault.Invalid.Errorf("the hash of tick %d is out of sequence; the next is that of tick %d", w.Tick(), h.lines))
	}
	h.lines++
	var err error
	if h.buffer.Write(hashstream.AppendLine(h.buffer.AvailableBuffer(), w.Tick(), w.Hash())); !r.buffered || h.buffer.Available() < hashstream.MaxLine {
		err = h.buffer.Flush()
	}
	if err != nil {
		return r.salvage(err)
	}
	return nil
}
