package replay

import (
	"bufio"
	"bytes"
	"io"
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/fnv1a"
	"github.com/laige-go/laige/internal/state/canon"
	"github.com/laige-go/laige/sim"
)

// A Reader decodes a log from a stream in flat memory. The checksum comes
// last, so frames are unverified until Next returns io.EOF; [Open] and [Parse]
// check the whole log first.
type Reader struct {
	in *bufio.Reader
	id Identity

	// input holds the latest frame's input, and is reused for the next.
	input []byte

	// start is the save that the log starts from, or nil.
	start *sim.Snapshot

	// onChecksum, if set, is given each checksum that the reader passes.
	onChecksum func(checksum)

	bookmark
	err error

	// zeroTail is true if zeros followed the last whole frame.
	zeroTail bool
}

// A bookmark is a place between two frames, with all that is needed to read on from it.
type bookmark struct {
	version int

	// sum is the checksum of the offset bytes that have been consumed, and
	// frames counts the whole frames among them.
	sum    fnv1a.Hash
	offset int64
	frames uint64
}

func newReader(r io.Reader, place bookmark) *Reader {
	return &Reader{in: bufio.NewReader(r), bookmark: place, input: make([]byte, 0, 256)}
}

func hasPreamble(head []byte) bool {
	return slices.ContainsFunc(preambles, func(preamble []byte) bool { return bytes.HasPrefix(head, preamble) })
}

// NewReader reads a log's header from r, and its starting state if it has one.
func NewReader(r io.Reader) (*Reader, error) {
	reader := newReader(r, bookmark{sum: fnv1a.Offset})
	head, err := reader.peek(headerSize)
	if err != nil {
		return nil, err
	}
	if len(head) < headerSize || !hasPreamble(head) {
		// badHeader may read on, which overwrites peeked bytes.
		return nil, reader.badHeader(slices.Clone(head))
	}
	reader.id = parseHeader(head)
	reader.version = int(le.Uint16(head[len(magic):]))
	reader.consume(head)
	if reader.version != plainVersion {
		if err := reader.readStart(); err != nil {
			return nil, err
		}
	}
	return reader, nil
}

// readStart reads the save after the header of a log that has room for one.
func (r *Reader) readStart() error {
	var section bytes.Buffer
	// The buffer grows with what arrives, and not with what the length claims.
	_, err := io.CopyN(&section, r.in, 4)
	if err == nil {
		_, err = io.CopyN(&section, r.in, min(int64(le.Uint32(section.Bytes())), maxStart))
	}
	if err == io.EOF {
		return cutInHeader(headerSize + int64(section.Len()))
	}
	if err != nil {
		return fault.IO.Wrap(err)
	}
	r.sum = r.sum.Bytes(section.Bytes())
	r.offset += int64(section.Len())
	save := section.Bytes()[4:]
	if len(save) == 0 && r.version == withChecksumsVersion {
		return nil
	}
	r.start = new(sim.Snapshot)
	if err := r.start.UnmarshalBinary(save); err != nil {
		return malformed(headerSize+4, "the log has version %d, which is newer than the C++ engine's in that a save comes here, but in that save: %s", r.version, fault.Detail(err))
	}
	return nil
}

// maxStart is more than any save has. One that claims more is read this far, and fails as cut off.
const maxStart = canon.MaxBytes + 8<<20

// Start returns the state that the log starts from, or nil if that is the one
// that the game's Setup leaves.
func (r *Reader) Start() *sim.Snapshot { return r.start }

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

// passChecksums reads the checksums that come before the next frame.
func (r *Reader) passChecksums() error {
	for r.version == withChecksumsVersion {
		record, err := r.peek(checksumSize)
		if err != nil || !bytes.HasPrefix(record, checksumHead) {
			return err
		}
		if len(record) < checksumSize {
			return r.truncated(r.offset)
		}
		c := checksum{frames: le.Uint64(record[frameHeadSize:]), sum: le.Uint64(record[frameHeadSize+8:])}
		r.consume(record)
		if r.onChecksum != nil {
			r.onChecksum(c)
		}
	}
	return nil
}

func (r *Reader) next() error {
	if err := r.passChecksums(); err != nil {
		return err
	}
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
