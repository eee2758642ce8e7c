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
	w      io.Writer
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
	writer := &Writer{w: w, buf: make([]byte, 0, 512), sum: fnv1a.Offset}
	header := appendHeader(writer.buf, plainPreamble, id)
	if start != nil {
		save, err := start.MarshalBinary()
		if err != nil {
			return nil, err
		}
		header = appendHeader(writer.buf, withStartPreamble, id)
		header = append(le.AppendUint32(header, uint32(len(save))), save...)
	}
	if err := writer.write(header); err != nil {
		return nil, err
	}
	return writer, nil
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
