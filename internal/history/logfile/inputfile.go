package logfile

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/replay"
)

// This file reads and writes a game's input as text: "<tick> <hex>" on
// each line, by ascending tick. Ticks that have no line have no input.

// AppendInputLine appends a tick's line, with its newline.
func AppendInputLine(b []byte, tick uint64, input []byte) []byte {
	b = append(strconv.AppendUint(b, tick, 10), ' ')
	return append(hex.AppendEncode(b, input), '\n')
}

// A Inputs is an input file that has been checked to its end.
type Inputs struct {
	io.Closer
	// LastTick is the last tick that has a line.
	LastTick uint64
	reader   *reader
}

// OpenInputs checks a file, or standard input for "-". A pipe may hold pipeCap bytes.
func OpenInputs(path string, pipeCap int64) (*Inputs, error) {
	in, err := safefile.Spool(path, pipeCap)
	if err != nil {
		return nil, err
	}
	lastTick, err := check(in.Reader())
	if err != nil {
		in.Close()
		return nil, fault.At(path, fault.IO.Wrap(err))
	}
	return &Inputs{Closer: in, LastTick: lastTick, reader: newReader(in.Reader())}, nil
}

// check reads every line, so that a bad one is refused before the game starts.
func check(src io.Reader) (lastTick uint64, err error) {
	r := newReader(src)
	for {
		err := r.next()
		if err == io.EOF {
			return r.tick, nil
		}
		if err != nil {
			return 0, err
		}
	}
}

// Input returns a tick's input, valid until the next call. Ticks must ascend.
func (f *Inputs) Input(tick uint64) ([]byte, error) {
	for f.reader.tick < min(tick, f.LastTick) {
		if err := f.reader.next(); err != nil {
			return nil, fault.IO.Errorf("the input file changed during the run: %w", err)
		}
	}
	if f.reader.tick != tick {
		return nil, nil
	}
	return f.reader.input, nil
}

// A reader holds the tick and the input of the line that it read last.
type reader struct {
	lines *text.Lines
	tick  uint64
	input []byte
}

func newReader(r io.Reader) *reader {
	// A byte takes two hex digits, and the rest is room for the tick and a comment.
	const longestLine = 2*replay.MaxInput + 256
	return &reader{lines: text.NewLines(text.NewReader(r), longestLine)}
}

// next reads a line, passing over blank ones and comments.
func (r *reader) next() error {
	for {
		line, err := r.lines.Next()
		switch {
		case r.lines.Count == 1 && text.Identify(line) != "":
			return r.bad("this is not an input file but %s", text.Identify(line))
		case errors.Is(err, text.ErrLongLine):
			return r.bad("a tick has at most %d bytes of input", replay.MaxInput)
		case err != nil:
			return err
		case bytes.IndexByte(bytes.TrimRight(line, "\r"), '\r') >= 0:
			return r.bad("lines end in a bare carriage return; save the file with LF or CRLF")
		}
		line, _, _ = bytes.Cut(line, []byte("#"))
		line = bytes.TrimSpace(line)
		if len(line) > 0 {
			return r.parse(line)
		}
	}
}

func (r *reader) parse(line []byte) error {
	number := line
	var digits []byte
	if gap := bytes.IndexAny(line, " \t"); gap >= 0 {
		number = line[:gap]
		digits = bytes.TrimSpace(line[gap:])
	}
	tick, err := strconv.ParseUint(string(number), 10, 64)
	switch {
	case err != nil:
		return r.bad(`want "<tick> <hex>", got %s`, text.Quote(line))
	case tick == 0:
		return r.bad("tick 0 is the state after set-up and has no input; the first tick is 1")
	case tick <= r.tick:
		return r.bad("tick %d comes after tick %d; give each tick once, in ascending order", tick, r.tick)
	case len(digits) > 2*replay.MaxInput:
		return r.bad("a tick has at most %d bytes of input", replay.MaxInput)
	}
	r.input, err = hex.AppendDecode(r.input[:0], digits)
	if err != nil {
		return r.bad("%s is not pairs of hex digits, without 0x or spaces", text.Quote(digits))
	}
	r.tick = tick
	return nil
}

// bad returns an error that names the current line.
func (r *reader) bad(format string, args ...any) error {
	return fault.Malformed.Errorf("line %d: %s", r.lines.Count, fmt.Sprintf(format, args...))
}
