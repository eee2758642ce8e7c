package replay

import (
	"io"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/fnv1a"
	"github.com/laige-go/laige/sim"
)

// A Writer encodes a log to a stream, with one Write call for each frame. Its
// first error sticks. For a file, a [Recorder] is safer.
type Writer struct {
	w       io.Writer
	version int
	id      Identity

	// save is the start, until the first frame is written.
	save []byte

	buf    []byte
	sum    fnv1a.Hash
	frames uint64
	size   int64
	err    error
}

// NewWriter writes a log's header to w.
func NewWriter(w io.Writer, id Identity) (*Writer, error) { return NewWriterFrom(w, id, nil) }

// NewWriterFrom is [NewWriter] for a log that starts from a state other than the
// one that Setup leaves. Such a log has version 2. If start is nil, it has version 1.
func NewWriterFrom(w io.Writer, id Identity, start *sim.Snapshot) (*Writer, error) {
	if start == nil {
		return newWriter(w, plainVersion, id, nil)
	}
	return newWriter(w, withStartVersion, id, start)
}

// NewWriterWithChecksums is [NewWriterFrom] for a log of version 3, which takes
// [Writer.AppendChecksum]. The C++ engine cannot read it.
func NewWriterWithChecksums(w io.Writer, id Identity, start *sim.Snapshot) (*Writer, error) {
	return newWriter(w, withChecksumsVersion, id, start)
}

func newWriter(w io.Writer, version int, id Identity, start *sim.Snapshot) (*Writer, error) {
	var save []byte
	if start != nil {
		var err error
		save, err = start.MarshalBinary()
		if err != nil {
			return nil, err
		}
	}
	writer := &Writer{w: w, id: id, save: save, buf: make([]byte, 0, 512)}
	if err := writer.writeHeader(version); err != nil {
		return nil, err
	}
	return writer, nil
}

// writeHeader starts the log.
func (w *Writer) writeHeader(version int) error {
	w.version, w.sum, w.size = version, fnv1a.Offset, 0
	header := appendHeader(w.buf[:0], version, w.id)
	if version != plainVersion {
		header = append(le.AppendUint32(header, uint32(len(w.save))), w.save...)
	}
	return w.write(header)
}

// AppendChecksum notes what [sim.World.Checksum] was after the frames so far. A replay
// that gives another there says so. It does nothing in a log of an earlier version.
func (w *Writer) AppendChecksum(sum uint64) error { return w.appendChecksum(checksum{w.frames, sum}) }

func (w *Writer) appendChecksum(c checksum) error {
	if w.err != nil || w.version != withChecksumsVersion {
		return w.err
	}
	w.buf = append(w.buf[:0], checksumHead...)
	w.buf = le.AppendUint64(w.buf, c.frames)
	w.buf = le.AppendUint64(w.buf, c.sum)
	return w.write(w.buf)
}

// Append writes the next tick's input, of at most [MaxInput] bytes.
func (w *Writer) Append(input []byte) error {
	if w.err == nil {
		w.err = checkInput(w.frames+1, input)
	}
	if w.err != nil {
		return w.err
	}
	w.buf = le.AppendUint64(w.buf[:0], w.frames+1)
	w.buf = le.AppendUint32(w.buf, uint32(len(input)))
	w.buf = append(w.buf, input...)
	if err := w.write(w.buf); err != nil {
		return err
	}
	w.frames++
	w.save = nil
	return nil
}

// Finish writes the trailer. It does not close the stream.
func (w *Writer) Finish() error {
	if w.err != nil {
		return w.err
	}
	if err := w.write(appendTrailer(w.buf[:0], w.frames, w.sum)); err != nil {
		return err
	}
	w.err = errFinished
	return nil
}

var errFinished = fault.Invalid.Errorf("the log is already finished")

func checkInput(tick uint64, input []byte) error {
	if len(input) > MaxInput {
		return fault.Invalid.Errorf("tick %d has %d bytes of input; a frame holds at most %d", tick, len(input), MaxInput)
	}
	return nil
}

func (w *Writer) write(b []byte) error {
	n, err := w.w.Write(b)
	w.sum = w.sum.Bytes(b)
	w.size += int64(n)
	w.err = fault.IO.Wrap(err)
	return w.err
}
