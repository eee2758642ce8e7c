// Package hashstream reads and writes hash streams: one line for each tick
// from 0, "<tick> <16 lowercase hex digits>".
package hashstream

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
)

// MaxLine is the longest line, in bytes.
const MaxLine = 64

// maxBlank bounds the blank lines that may end a saved stream.
const maxBlank = 1000

// AppendLine appends a tick's line, with its newline.
func AppendLine(b []byte, tick, hash uint64) []byte {
	var raw [8]byte
	binary.BigEndian.PutUint64(raw[:], hash)
	b = append(strconv.AppendUint(b, tick, 10), ' ')
	return append(hex.AppendEncode(b, raw[:]), '\n')
}

// A LineError is a line that breaks the format. It matches [fault.Malformed].
type LineError struct {
	// Line counts from 1.
	Line int

	// Sequence is true if the line is well formed but has the wrong tick.
	Sequence bool

	Problem string
}

func (e *LineError) Error() string {
	if e.Sequence {
		return fmt.Sprintf("tick sequence violation at line %d: %s", e.Line, e.Problem)
	}
	return fmt.Sprintf("malformed line %d: %s", e.Line, e.Problem)
}

func (e *LineError) Unwrap() error { return fault.Malformed }

// A Reader reads one stream.
type Reader struct {
	lines *text.Lines

	// saved allows what an editor or a shell may have done to a file.
	saved bool

	// next is the tick that the next line must have.
	next uint64
}

// NewLive returns a strict reader for a running scenario. lines may have a
// higher limit than [MaxLine], for other traffic on the same pipe.
func NewLive(lines *text.Lines) *Reader { return &Reader{lines: lines} }

// NewSaved returns a reader for a file, which an editor or a shell may have
// given another encoding, upper-case hex, outer spaces or blank last lines.
func NewSaved(r io.Reader) *Reader {
	return &Reader{lines: text.NewLines(text.NewReader(r), MaxLine), saved: true}
}

// Next returns the next tick's hash, or io.EOF after the last.
func (r *Reader) Next() (uint64, error) {
	return r.Take(r.lines.Next())
}

// Expect sets the tick that the next line must have.
func (r *Reader) Expect(tick uint64) { r.next = tick }

// Take is Next for a caller that has read the line itself, to see what it is.
func (r *Reader) Take(line []byte, err error) (uint64, error) {
	bad := func(format string, args ...any) (uint64, error) {
		return 0, &LineError{Line: int(r.next + 1), Problem: fmt.Sprintf(format, args...)}
	}
	// These two come before err, because such a file tends to look like one
	// long line, and that message would help less.
	if r.saved && r.next == 0 && text.Identify(line) != "" {
		return bad("this is not a hash stream but %s", text.Identify(line))
	}
	if r.saved && bytes.IndexByte(bytes.TrimRight(line, "\r"), '\r') > 0 {
		return bad("lines end in a bare carriage return; save the file with LF or CRLF")
	}
	if errors.Is(err, text.ErrLongLine) || len(line) > MaxLine {
		return bad("unbounded line, over %d bytes: %s...", MaxLine, text.Quote(line[:MaxLine]))
	}
	if err != nil {
		return 0, err
	}
	if r.saved {
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			if r.onlyBlankLeft() {
				return 0, io.EOF
			}
			return bad("a blank line may only come at the end; remove it")
		}
	}
	tick, hash, ok := r.parse(line)
	switch {
	case !ok:
		return bad(`want "%d <16 lowercase hex digits>", got %s`, r.next, text.Quote(line))
	case tick != r.next:
		return 0, &LineError{Line: int(r.next + 1), Sequence: true, Problem: fmt.Sprintf("want tick %d, got tick %d", r.next, tick)}
	}
	r.next++
	return hash, nil
}

func (r *Reader) parse(line []byte) (tick, hash uint64, ok bool) {
	number, digits, _ := bytes.Cut(line, []byte(" "))
	// ParseUint alone would accept a short hash, a padded tick and upper case.
	if len(digits) != 16 || (len(number) > 1 && number[0] == '0') || (!r.saved && bytes.ContainsAny(digits, "ABCDEF")) {
		return 0, 0, false
	}
	tick, errTick := strconv.ParseUint(string(number), 10, 64)
	hash, errHash := strconv.ParseUint(string(digits), 16, 64)
	return tick, hash, errTick == nil && errHash == nil
}

func (r *Reader) onlyBlankLeft() bool {
	for range maxBlank {
		line, err := r.lines.Next()
		if err != nil || len(bytes.TrimSpace(line)) > 0 {
			return err == io.EOF
		}
	}
	return false
}
