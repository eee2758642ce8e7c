package replay

import (
	"bufio"
	"bytes"
	"io"
	"slices"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/fnv1a"
)

// A Reader decodes a log from a stream in flat memory. The checksum comes
// last, so frames are unverified until Next returns io.EOF; [Open] and [Parse]
// check the whole log first.
type Reader struct {
	in *bufio.Reader
	id Identity

	// input holds the latest frame's input, and is reused for the next.
	input []byte

	// sum is the checksum of the offset bytes that have been consumed, and
	// frames counts the whole frames among them.
	sum    fnv1a.Hash
	offset int64
	frames uint64

	err error

	// zeroTail is true if zeros followed the last whole frame.
	zeroTail bool
}

// NewReader reads a log's header from r.
func NewReader(r io.Reader) (*Reader, error) {
	reader := &Reader{in: bufio.NewReader(r), sum: fnv1a.Offset, input: make([]byte, 0, 256)}
	head, err := reader.peek(headerSize)
	if err != nil {
		return nil, err
	}
	if len(head) < headerSize || !bytes.HasPrefix(head, []byte(preamble)) {
		// badHeader may read on, which overwrites peeked bytes.
		return nil, reader.badHeader(slices.Clone(head))
	}
	reader.id = parseHeader(head)
	reader.consume(head)
	return reader, nil
}

// Identity returns the log's identity.
func (r *Reader) Identity() Identity { return r.id }

// Next returns the next tick's input, which is valid until the next call.
// After the last frame it returns io.EOF. The first error sticks.
func (r *Reader) Next() ([]byte, error) {
	if r.err == nil {
		r.err = r.next()
	}
	if r.err != nil {
		return nil, r.err
	}
	return r.input, nil
}

func (r *Reader) next() error {
	head, err := r.peek(frameHeadSize)
	switch {
	case err != nil:
		return err
	case len(head) < frameHeadSize || le.Uint64(head) != r.frames+1:
		return r.end()
	}
	start := r.offset
	length := le.Uint32(head[8:])
	if length > MaxInput {
		return malformed(start+8, "frame %d claims %d bytes, over the limit of %d; the log is corrupt", r.frames+1, length, MaxInput)
	}
	sumBefore := r.sum
	r.consume(head)
	r.input = slices.Grow(r.input[:0], int(length))[:length]
	n, err := io.ReadFull(r.in, r.input)
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return r.shortFrame(start, sumBefore, r.input[:n])
	}
	if err != nil {
		return fault.IO.Wrap(err)
	}
	r.sum = r.sum.Bytes(r.input)
	r.offset += int64(length)
	r.frames++
	return nil
}

// peek returns the next n bytes, or fewer at the end of the stream.
func (r *Reader) peek(n int) ([]byte, error) {
	b, err := r.in.Peek(n)
	if err == io.EOF {
		err = nil
	}
	return b, fault.IO.Wrap(err)
}

func (r *Reader) consume(peeked []byte) {
	r.sum = r.sum.Bytes(peeked)
	r.offset += int64(len(peeked))
	r.in.Discard(len(peeked))
}
