package hashstream

import (
	"cmp"
	"encoding/binary"
	"io"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/safefile"
)

// A Tape holds a stream's hashes, by tick, in flat memory. The zero value is
// empty. Close it when done.
type Tape struct {
	store safefile.SpoolBuffer

	// window caches the hashes near the last one read, from tick first on, so
	// that few calls of At reach the file.
	window []byte
	first  uint64

	// word is Append's scratch space.
	word [8]byte
}

// Len returns the number of ticks.
func (t *Tape) Len() uint64 { return uint64(t.store.Size() / 8) }

// Append adds the next tick's hash.
func (t *Tape) Append(hash uint64) error {
	binary.LittleEndian.PutUint64(t.word[:], hash)
	_, err := t.store.Write(t.word[:])
	return err
}

// At returns the hash of a tick below Len.
func (t *Tape) At(tick uint64) (uint64, error) {
	const span = 4096
	if tick < t.first || tick-t.first >= uint64(len(t.window)/8) {
		if t.window == nil {
			t.window = make([]byte, 8*span)
		}
		// The window starts before the tick, because a rollback looks back a little.
		t.first = tick - min(tick, span/4)
		t.window = t.window[:8*min(span, t.Len()-t.first)]
		if _, err := t.store.ReadAt(t.window, int64(8*t.first)); err != nil {
			t.window = t.window[:0]
			return 0, err
		}
	}
	return binary.LittleEndian.Uint64(t.window[8*(tick-t.first):]), nil
}

// Close frees the tape.
func (t *Tape) Close() error { return t.store.Close() }

// Load reads a whole saved stream, of any length if it is an ordinary file
// and of at most pipeCap bytes otherwise. A stream without ticks is an error.
func Load(path string, pipeCap int64) (*Tape, error) {
	in, err := safefile.Spool(path, pipeCap)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	tape := new(Tape)
	if err := tape.ReadSaved(in.Reader()); err != nil {
		tape.Close()
		return nil, fault.At(path, err)
	}
	return tape, nil
}

// ReadSaved fills an empty tape from a saved stream. After an error, the tape
// has the lines before it.
func (t *Tape) ReadSaved(stream io.Reader) error {
	r := NewSaved(stream)
	for {
		hash, err := r.Next()
		switch {
		case err == io.EOF && t.Len() == 0:
			return fault.Malformed.Errorf("no ticks emitted: the file has no hash lines")
		case err == io.EOF:
			return nil
		case err != nil:
			return fault.IO.Wrap(err)
		}
		if err := t.Append(hash); err != nil {
			return err
		}
	}
}

// FirstDifference returns the first tick at which two tapes differ, or which only one has.
func FirstDifference(a, b *Tape) (tick uint64, differs bool, err error) {
	shared := min(a.Len(), b.Len())
	for tick := range shared {
		hashA, errA := a.At(tick)
		hashB, errB := b.At(tick)
		if err := cmp.Or(errA, errB); err != nil {
			return 0, false, err
		}
		if hashA != hashB {
			return tick, true, nil
		}
	}
	if a.Len() != b.Len() {
		return shared, true, nil
	}
	return 0, false, nil
}
