package replay

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/fnv1a"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/sim"
)

const (
	// MaxInput is the most bytes of input that one tick can have.
	MaxInput = 1 << 20

	// DefaultMaxBytes is the cap on a log's size when none is given: 128 MiB.
	DefaultMaxBytes = safefile.DefaultPipeCap
)

const (
	magic = text.LogMagic

	// Version 1 is the C++ engine's. Version 2 adds the state that the log starts from.
	// Version 3 has such a state or none, and checksums between its frames.
	plainVersion         = 1
	withStartVersion     = 2
	withChecksumsVersion = 3

	// A checksum has the shape of a frame, with this number in place of the tick.
	checksumTag  = math.MaxUint64
	checksumSize = frameHeadSize + 16

	headerSize    = 40
	frameHeadSize = 12
	trailerSize   = 16
)

var le = binary.LittleEndian

// preambles has the first bytes of each version: the magic, the version and the reserved field.
var preambles = [][]byte{preamble(plainVersion), preamble(withStartVersion), preamble(withChecksumsVersion)}

func preamble(version int) []byte { return le.AppendUint32([]byte(magic), uint32(version)) }

// A checksum covers the recorded world after some number of frames.
type checksum struct{ frames, sum uint64 }

var checksumHead = le.AppendUint32(le.AppendUint64(nil, checksumTag), checksumSize-frameHeadSize)

func appendHeader(b []byte, version int, id Identity) []byte {
	b = append(b, preamble(version)...)
	b = le.AppendUint64(b, id.Seed)
	b = le.AppendUint32(b, id.TickRate)
	b = le.AppendUint64(b, id.SchemaHash)
	b = le.AppendUint32(b, uint32(id.Backend))
	return le.AppendUint64(b, id.ConfigHash)
}

func parseHeader(b []byte) Identity {
	return Identity{
		Seed:       le.Uint64(b[8:]),
		TickRate:   le.Uint32(b[16:]),
		SchemaHash: le.Uint64(b[20:]),
		Backend:    sim.Backend(le.Uint32(b[28:])),
		ConfigHash: le.Uint64(b[32:]),
	}
}

func appendTrailer(b []byte, frames uint64, sum fnv1a.Hash) []byte {
	b = le.AppendUint64(b, frames)
	return le.AppendUint64(b, uint64(sum))
}

// ErrTruncated marks a log that stops early, as after a crash. [Recover] can
// save its whole frames.
var ErrTruncated = errors.New("the log is cut off")

// A FormatError says where a log breaks the format. It matches
// [sim.ErrMalformedInput].
type FormatError struct {
	Offset int64
	Err    error
}

func (e *FormatError) Error() string {
	return fmt.Sprintf("%v: offset %d: %v", fault.Malformed, e.Offset, e.Err)
}

func (e *FormatError) Unwrap() []error { return []error{fault.Malformed, e.Err} }

func malformed(offset int64, format string, args ...any) error {
	return &FormatError{Offset: offset, Err: fmt.Errorf(format, args...)}
}
