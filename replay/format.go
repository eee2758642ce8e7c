package replay

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/fnv1a"
	"github.com/laige-go/laige/internal/base/spool"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/sim"
)

const (
	// MaxInput is the most bytes of input that one tick can have.
	MaxInput = 1 << 20

	// DefaultMaxBytes is the cap on a log's size when none is given: 128 MiB.
	DefaultMaxBytes = spool.DefaultCap
)

const (
	magic = text.LogMagic

	// A log has the later version only if it carries the state that it starts from.
	plainVersion     = 1
	withStartVersion = 2

	// Every log starts with the magic, the version and the reserved field.
	plainPreamble     = magic + "\x01\x00\x00\x00"
	withStartPreamble = magic + "\x02\x00\x00\x00"

	headerSize    = 40
	frameHeadSize = 12
	trailerSize   = 16
)

var le = binary.LittleEndian

func appendHeader(b []byte, preamble string, id Identity) []byte {
	b = append(b, preamble...)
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
