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
	in     *bufio.Reader
	id     Identity
	input  []byte
	sum    fnv1a.Hash
	frames uint64
	offset int64
	err    error

	zeroTail bool // zeros followed the last whole frame
}

// NewReader reads a log's header from r.
func NewReader(r io.Reader) (*Reader, error) {
	log := &Reader{in: bufio.NewReader(r), sum: fnv1a.Offset, input: make([]byte, 0, 256)}
	head, err := log.peek(headerSize)
	if err != nil {
		return nil, err
	}
	if len(head) < headerSize || !bytes.HasPrefix(head, []byte(preamble)) {
		return nil, log.badHeader(slices.Clone(head))
	}
	log.id = parseHeader(head)
	log.consume(head)
	return log, nil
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
	start, length := r.offset, le.Uint32(head[8:])
	if length > MaxInput {
		return malformed(start+8, "frame %d claims %d bytes, over the limit of %d; the log is corrupt", r.frames+1, length, MaxInput)
	}
	before := r.sum
	r.consume(head)
	r.input = slices.Grow(r.input[:0], int(length))[:length]
	if n, err := io.ReadFull(r.in, r.input); err == io.EOF || err == io.ErrUnexpectedEOF {
		return r.shortFrame(start, before, r.input[:n])
	} else if err != nil {
		return fault.IO.Wrap(err)
	}
	r.sum, r.offset = r.sum.Bytes(r.input), r.offset+int64(length)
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
	r.sum, r.offset = r.sum.Bytes(peeked), r.offset+int64(len(peeked))
	r.in.Discard(len(peeked))
}
