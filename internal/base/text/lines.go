package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// ErrLongLine reports a line over the limit of a [Lines].
var ErrLongLine = errors.New("line too long")

// Lines reads lines of bounded length. They end in LF or CRLF, except that
// the last needs no ending.
type Lines struct {
	in    *bufio.Reader
	limit int

	// Count is how many lines have been returned so far.
	Count int
}

// NewLines returns a reader of lines of at most limit bytes.
func NewLines(r io.Reader, limit int) *Lines {
	return &Lines{in: bufio.NewReaderSize(r, max(limit+len("\r\n"), 4096)), limit: limit}
}

// Next returns the next line, which is valid until the next call. With
// [ErrLongLine] it returns the start of the line.
func (l *Lines) Next() ([]byte, error) {
	// ReadSlice would wait for a full buffer before it saw that a line is long.
	// So this waits for just one byte more than it has seen, and then looks at
	// all that have come.
	seen := 0
	for {
		_, err := l.in.Peek(seen + 1)
		have, _ := l.in.Peek(l.in.Buffered())
		end := bytes.IndexByte(have[seen:], '\n')
		switch {
		case end >= 0:
			return l.take(have[:seen+end+1])
		case len(have) > l.limit+len("\r"), err == io.EOF && len(have) > 0:
			return l.take(have)
		case err != nil:
			return nil, err
		}
		seen = len(have)
	}
}

func (l *Lines) take(line []byte) ([]byte, error) {
	l.in.Discard(len(line))
	l.Count++
	line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
	if len(line) > l.limit {
		return line[:l.limit], ErrLongLine
	}
	return line, nil
}
