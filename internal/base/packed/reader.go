package packed

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"

	"github.com/laige-go/laige/internal/base/text"
)

// A Reader reads a file's content. Its first error sticks, and from then on it
// returns zeros, so a parser may check [Reader.Err] once for many reads. Close it.
type Reader struct {
	format  Format
	version uint16
	in      *bufio.Reader

	// decoder is nil for a plain file.
	decoder *zstd.Decoder

	// position counts the bytes of content that have been read.
	position int64
	err      error
}

// Open returns a new reader of the file's content.
func (f *File) Open() *Reader {
	r := &Reader{format: f.format, version: f.Version, in: bufio.NewReader(io.NewSectionReader(f.body, 0, f.body.Size()))}
	if !f.isPlain {
		// Only a bad option is an error.
		r.decoder, _ = zstd.NewReader(r.in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window), zstd.WithDecoderLowmem(true))
		r.in = bufio.NewReader(r.decoder)
	}
	return r
}

// Close frees the reader.
func (r *Reader) Close() {
	if r.decoder != nil {
		r.decoder.Close()
	}
}

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Position returns how many bytes of content have been read.
func (r *Reader) Position() int64 { return r.position }

// Failf refuses the file, unless it is refused already. The checksum was right,
// so such a file was made wrongly and not damaged on its way.
func (r *Reader) Failf(format string, args ...any) {
	if r.err == nil {
		r.err = malformed(HeaderSize, "at byte %d of the unpacked body: %s; the %s is not valid", r.position, fmt.Sprintf(format, args...), r.format.Name)
	}
}

func (r *Reader) failRead(err error) {
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		r.Failf("it ends too soon")
	} else {
		r.Failf("%v", err)
	}
}

// MaxSections is the most bytes that the sections of a file may have together.
const MaxSections = 64 << 20

// Sections reads the sections at the start of the content, and returns their data by number.
func (r *Reader) Sections() map[int][]byte {
	sections := map[int][]byte{}
	for last, room := 0, MaxSections; r.version > 1; {
		number := r.Int("the number of a section", math.MaxUint8)
		if number == 0 {
			break
		}
		if number <= last {
			r.Failf("section %d comes after section %d", number, last)
		}
		sections[number] = r.Bytes(nil, "a section", room)
		last, room = number, room-len(sections[number])
	}
	return sections
}

// ReadByte implements [io.ByteReader].
func (r *Reader) ReadByte() (byte, error) {
	r.position++
	return r.in.ReadByte()
}

// Int reads a number, and refuses one above limit. An error calls it what.
func (r *Reader) Int(what string, limit int) int {
	if r.err != nil {
		return 0
	}
	n, err := binary.ReadUvarint(r)
	switch {
	case err != nil:
		r.failRead(err)
	case n > uint64(limit):
		r.Failf("%s is %d, over the limit of %d", what, n, limit)
	default:
		return int(n)
	}
	return 0
}

// Bool reads 0 or 1.
func (r *Reader) Bool(what string) bool { return r.Int(what, 1) == 1 }

// Uint64 reads eight bytes.
func (r *Reader) Uint64() uint64 {
	var b [8]byte
	r.Raw(b[:])
	return le.Uint64(b[:])
}

// Bytes reads a string of at most limit bytes, into buf if it fits.
func (r *Reader) Bytes(buf []byte, what string, limit int) []byte {
	n := r.Int("the length of "+what, limit)
	if n > cap(buf) {
		// Growing by a quarter keeps a run of ever longer strings from
		// allocating for each, and never passes the limit.
		buf = make([]byte, min(max(n, cap(buf)+cap(buf)/4), limit))
	}
	r.Raw(buf[:n])
	return buf[:n]
}

// Text reads a string of at most limit bytes.
func (r *Reader) Text(what string, limit int) string { return string(r.Bytes(nil, what, limit)) }

// MaxName is the length of the longest name.
const MaxName = 1024

// Name reads a text, and refuses one that could break the line of a report or control a terminal.
func (r *Reader) Name() string {
	name := r.Text("a name", MaxName)
	if !text.IsWord(name) {
		r.Failf("the name %s is not one printable word", text.Quote(name))
	}
	return name
}

// Names reads a list of at most limit names. An error calls them what.
func (r *Reader) Names(what string, limit int) (names []string) {
	for range r.Int("the number of "+what, limit) {
		names = append(names, r.Name())
	}
	return names
}

// Raw fills b.
func (r *Reader) Raw(b []byte) {
	if r.err != nil {
		return
	}
	n, err := io.ReadFull(r.in, b)
	r.position += int64(n)
	if err != nil {
		r.failRead(err)
	}
}

// End refuses any content that is left, and returns the first error.
func (r *Reader) End() error {
	if r.err != nil {
		return r.err
	}
	if _, err := r.in.ReadByte(); err == nil {
		r.Failf("there is more after the end")
	} else if err != io.EOF {
		r.failRead(err)
	}
	return r.err
}
