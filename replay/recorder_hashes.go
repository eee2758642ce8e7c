package replay

import (
	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/hashstream"
	"github.com/laige-go/laige/sim"
)

// AppendHash writes the world's hash to the file of [RecordOptions.Hashes], if
// there is one. Call it at tick 0 and after each confirmed tick; [Record] does
// so itself.
func (r *Recorder) AppendHash(w *sim.World) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err != nil || r.hashes == nil {
		return r.err
	}
	if w.Tick() != r.hashLines {
		return r.salvage(fault.Invalid.Errorf("the hash of tick %d is out of sequence; the next is that of tick %d", w.Tick(), r.hashLines))
	}
	_, err := r.hashes.Write(hashstream.AppendLine(r.hashLine[:0], r.hashLines, w.Hash()))
	r.hashLines++
	if err == nil && !r.buffered {
		err = r.hashes.Flush()
	}
	if err != nil {
		return r.salvage(err)
	}
	return nil
}
