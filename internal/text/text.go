// Package text reads text files as people save them: with a byte order mark,
// or as the UTF-16 that Windows PowerShell writes. It also makes what they
// hold safe to quote in a message.
//
// It builds on the mechanism fault, and imports no tool or command line.
package text

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/laige-go/laige/internal/fault"
)

// NewReader returns the text in r as UTF-8 without a byte order mark. UTF-16
// needs no mark if it starts with an ASCII character.
func NewReader(r io.Reader) io.Reader {
	in := bufio.NewReader(r)
	head, err := in.Peek(4)
	if err != nil && err != io.EOF {
		return failing{err}
	}
	var order binary.ByteOrder
	starts := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	// UTF-32 comes first, because one of its marks starts with that of UTF-16.
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return failing{fault.Malformed.Errorf("the file is UTF-32; save it as UTF-8")}
	case starts("\xff\xfe"), len(head) == 4 && head[0] != 0 && head[1] == 0 && head[3] == 0:
		order = binary.LittleEndian
	case starts("\xfe\xff"), len(head) == 4 && head[0] == 0 && head[1] != 0 && head[2] == 0:
		order = binary.BigEndian
	}
	if order != nil {
		in = bufio.NewReader(&utf16Reader{in: in, order: order})
	}
	// Some editors add a mark to a file that has one.
	for range 2 {
		if head, _ := in.Peek(len(bom)); string(head) == bom {
			in.Discard(len(bom))
		}
	}
	return in
}

const bom = "\ufeff"

// A failing reader saves an error of NewReader for the first Read.
type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

type utf16Reader struct {
	in      *bufio.Reader
	order   binary.ByteOrder
	decoded bytes.Buffer
	err     error
}

func (r *utf16Reader) Read(p []byte) (int, error) {
	for r.err == nil && r.decoded.Len() < len(p) {
		c, err := r.char()
		if err != nil {
			r.err = err
			break
		}
		r.decoded.WriteRune(c)
	}
	// The text before an error is returned first.
	if r.decoded.Len() == 0 {
		return 0, r.err
	}
	return r.decoded.Read(p)
}

func (r *utf16Reader) char() (rune, error) {
	c, err := r.unit()
	if err != nil || !utf16.IsSurrogate(c) {
		return c, err
	}
	// A missing second half reads as 0, which DecodeRune refuses.
	low, _ := r.unit()
	c = utf16.DecodeRune(c, low)
	if c == utf8.RuneError {
		return 0, errBrokenUTF16
	}
	return c, nil
}

func (r *utf16Reader) unit() (rune, error) {
	b, err := r.in.Peek(2)
	switch {
	case len(b) == 1 && err == io.EOF:
		return 0, errBrokenUTF16
	case err != nil:
		return 0, err
	}
	unit := rune(r.order.Uint16(b))
	r.in.Discard(2)
	return unit, nil
}

var errBrokenUTF16 = fault.Malformed.Errorf("the file is UTF-16 with half a character in it; save it again as UTF-8")
