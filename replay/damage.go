package replay

import (
	"bytes"
	"io"
	"slices"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/fnv1a"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/history/hashstream"
)

// This file tells a clean end from a cut-off log, a corrupt one and a file of
// another kind.

// end judges what follows the last whole frame.
func (r *Reader) end() error {
	// One byte more than a trailer shows whether anything follows it.
	rest, err := r.peek(trailerSize + 1)
	if err != nil {
		return err
	}
	trailer := appendTrailer(nil, r.frames, r.sum)
	if bytes.Equal(rest, trailer) {
		return io.EOF
	}
	// startsThenZeros reads on, which overwrites peeked bytes.
	rest = slices.Clone(rest)
	nextTick := le.AppendUint64(nil, r.frames+1)
	switch {
	case len(rest) < frameHeadSize && bytes.HasPrefix(rest, nextTick), r.startsThenZeros(rest, trailer, nextTick, checksumHead):
		// The log stops inside what had to come next.
		r.zeroTail = len(rest) >= 8 && le.Uint64(rest) == 0
		return r.truncated(r.offset)
	case bytes.HasPrefix(rest, trailer):
		return malformed(r.offset+trailerSize, "there are bytes after the trailer; the log is corrupt, or two files were joined")
	case bytes.HasPrefix(rest, trailer[:8]) && len(rest) < trailerSize:
		// Too little of the checksum is left to judge by.
		return r.truncated(r.offset)
	case bytes.HasPrefix(rest, trailer[:8]):
		return malformed(r.offset+8, "the checksum is %016x, but the bytes before it give %016x; the log is corrupt", le.Uint64(rest[8:]), uint64(r.sum))
	}
	// The padding is for a rest of under eight bytes.
	found := le.Uint64(append(rest, make([]byte, 8)...))
	return malformed(r.offset, "found %d where tick %d or a frame count of %d belongs; the log is corrupt", found, r.frames+1, r.frames)
}

// shortFrame judges a frame that runs past the end of the stream, given the
// checksum before it and all that follows its head. If another length makes
// the log whole, then the length is what is wrong.
func (r *Reader) shortFrame(start int64, sum fnv1a.Hash, rest []byte) error {
	// Each try hashes all the rest, so their number is bounded.
	const maxTries = 16
	tick := r.frames + 1
	body := len(rest) - trailerSize
	tries := 0
	for length := 0; length <= body && tries < maxTries; length++ {
		// The frame can end only where the next tick, a checksum or the trailer starts.
		if next := le.Uint64(rest[length:]); length < body && next != tick+1 && next != checksumTag {
			continue
		}
		tries++
		head := le.AppendUint32(le.AppendUint64(nil, tick), uint32(length))
		if uint64(sum.Bytes(head).Bytes(rest[:body])) == le.Uint64(rest[body+8:]) {
			return malformed(start+8, "frame %d has %d bytes, but its length says %d; the log is corrupt", tick, length, len(r.input))
		}
	}
	return r.truncated(start)
}

func (r *Reader) truncated(offset int64) error {
	return malformed(offset, "%w after %d whole frames; %w", ErrTruncated, r.frames, fault.RecoverFrames)
}

// startsThenZeros reports whether the stream, which begins with head, holds
// the start of one of the candidates and then nothing but zeros.
func (r *Reader) startsThenZeros(head []byte, candidates ...[]byte) bool {
	written := bytes.TrimRight(head, "\x00")
	if !slices.ContainsFunc(candidates, func(c []byte) bool { return bytes.HasPrefix(c, written) }) {
		return false
	}
	r.in.Discard(len(head))
	// The stream may be endless, so the scan has a bound.
	for scanned := 0; scanned < DefaultMaxBytes; {
		chunk, err := r.in.Peek(r.in.Size())
		zeros := bytes.Count(chunk, []byte{0}) == len(chunk)
		if !zeros || err != nil {
			return zeros && err == io.EOF
		}
		n, _ := r.in.Discard(len(chunk))
		scanned += n
	}
	return false
}

// badHeader judges a stream whose head is too short for a header, or does not
// start with the preamble.
func (r *Reader) badHeader(head []byte) error {
	switch {
	case hasPreamble(head), r.startsThenZeros(head, preambles...):
		return cutInHeader(int64(len(bytes.TrimRight(head, "\x00"))))
	case !bytes.HasPrefix(head, []byte(magic)):
		return notALog(head)
	}
	// The padding is for a head that stops inside the version.
	found := le.Uint16(append(head, 0, 0)[4:])
	switch {
	case found > withChecksumsVersion:
		return malformed(4, "the log has version %d, which is newer than this build's %d; update the tools", found, withChecksumsVersion)
	case found == 0:
		return malformed(4, "version %d does not exist; the log is corrupt", found)
	}
	return malformed(6, "the reserved field is not 0; the log is corrupt")
}

func cutInHeader(offset int64) error {
	return malformed(offset, "%w before the end of its header, %w", ErrTruncated, fault.NothingToRecover)
}

// notALog says what a file that lacks the magic seems to be.
func notALog(head []byte) error {
	if bytes.HasPrefix(head, []byte(text.BoxMagic)) {
		return malformed(0, "this is not a replay log but a black box; %w", fault.ExtractLog)
	}
	if kind := text.Identify(head); kind != "" {
		return malformed(0, "this is not a replay log but %s", kind)
	}
	decoded, _ := io.ReadAll(text.NewReader(bytes.NewReader(head)))
	if _, err := hashstream.NewSaved(bytes.NewReader(decoded)).Next(); err == nil {
		return malformed(0, "this is not a replay log but a baseline (a hash stream); %w", fault.OpenAsBaseline)
	}
	decoded = bytes.TrimSpace(decoded)
	switch {
	case bytes.HasPrefix(decoded, []byte(magic)):
		return malformed(0, "this is not a replay log any more: it was re-encoded as text, as by PowerShell's >; copy the original again")
	case bytes.HasPrefix(decoded, []byte("{")):
		return malformed(0, "this is not a replay log but JSON; %w", fault.OpenAsConfig)
	}
	return malformed(0, `this is not a replay log: it starts with %s, not "LGRP"`, text.Quote(head[:min(len(head), 8)]))
}
