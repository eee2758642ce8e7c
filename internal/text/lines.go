package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ErrLongLine reports a line over the limit of a [Lines].
var ErrLongLine = errors.New("line too long")

// Lines reads lines of bounded length. They end in LF or CRLF, except that
// the last needs no ending.
type Lines struct {
	in    *bufio.Reader
	limit int
	Count int // lines returned so far
}

// NewLines returns a reader of lines of at most limit bytes.
func NewLines(r io.Reader, limit int) *Lines {
	return &Lines{in: bufio.NewReaderSize(r, max(limit+len("\r\n"), 4096)), limit: limit}
}

// Next returns the next line, which is valid until the next call. With
// [ErrLongLine] it returns the start of the line.
func (l *Lines) Next() ([]byte, error) {
	// ReadSlice would wait for a full buffer before it saw that a line is long.
	for seen := 0; ; {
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

// Quote returns the start of s, escaped and in quotes, for an error message.
func Quote[T string | []byte](s T) string {
	const most = 64
	if len(s) > most {
		return strconv.Quote(string(s[:most])) + "..."
	}
	return strconv.Quote(string(s))
}

// IsWord reports whether s can stand bare in a report: it is printable, not
// empty, and has no spaces or quotes.
func IsWord(s string) bool {
	return s != "" && utf8.ValidString(s) && !strings.ContainsFunc(s, func(c rune) bool {
		return c == ' ' || c == '"' || !unicode.IsPrint(c)
	})
}

// Word returns s, quoted unless it is a word.
func Word(s string) string {
	if IsWord(s) {
		return s
	}
	return strconv.Quote(s)
}

// Printable escapes the characters in s that would break a line of a report
// or control a terminal.
func Printable(s string) string {
	var b strings.Builder
	for _, c := range s {
		if unicode.IsGraphic(c) {
			b.WriteRune(c)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(c), "'"))
		}
	}
	return b.String()
}

// Identify names a kind of file that is often given in place of another, with
// what to do about it. It returns "" for any other start of a file.
func Identify(head []byte) string {
	for _, kind := range [][2]string{
		{"version https://git-lfs", "a Git LFS pointer; fetch the real file with `git lfs pull`"},
		{"\x1f\x8b", "a gzip file; unpack it with gunzip"},
		{"PK\x03\x04", "a zip archive; unpack it"},
		{"LGRP", "a replay log"},
	} {
		if bytes.HasPrefix(head, []byte(kind[0])) {
			return kind[1]
		}
	}
	return ""
}
