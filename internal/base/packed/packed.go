// Package packed is the container of saves and black boxes. Such files come
// from anyone, so its reader trusts no length.
//
// All numbers are little-endian:
//
//	header   4 bytes of magic, u16 version, u16 packing = 0, u64 length of the body
//	body     the content, as a Zstandard stream with a window of at most 4 MiB
//	trailer  u64 XXH3 of every byte before the trailer
//
// From version 2 on the packing may be 1, which is what laige.h writes. The body is
// then the content as it is, and the trailer is an FNV-1a.
//
// The content is made of unsigned varints, u64s, and strings of bytes that
// have a varint length first. From version 2 on it starts with sections. Each is
// a number and a string of bytes, and a 0 ends them. A reader skips those that it
// does not know. A file that needs no section is written as version 1.
package packed

import (
	"bytes"
	"encoding/binary"
	"hash"
	"hash/fnv"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
)

const (
	// HeaderSize and TrailerSize are the bytes around the body.
	HeaderSize  = 16
	TrailerSize = 8

	// MaxFile is the size of the largest file.
	MaxFile = 256 << 20

	window = 4 << 20
)

var le = binary.LittleEndian

// A Format is one kind of file.
type Format struct {
	// Name is what messages call such a file.
	Name  string
	Magic string
}

// Version is the latest version of the container.
const Version = 2

// plainPacking marks a file without compression.
const plainPacking = 1

// A Section is an optional part of a file. One without data is not written.
type Section struct {
	Number int
	Data   []byte
}

// Encoders are large and slow to make, and a game may save often.
var encoders = sync.Pool{New: func() any {
	// Only a bad option is an error, and one goroutine keeps the output the same everywhere.
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(window),
		zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false))
	return e
}}

// Pack returns a file with some sections, and then the content that fill writes.
func (f Format) Pack(fill func(*Writer), sections ...Section) []byte {
	return f.pack(func(w *Writer) uint16 {
		version := w.sections(sections)
		fill(w)
		return version
	})
}

// PackContent returns a file of the latest version with any content at all, as a fuzzer needs.
func (f Format) PackContent(content []byte) []byte {
	return f.pack(func(w *Writer) uint16 {
		w.Raw(content)
		return Version
	})
}

func (f Format) pack(fill func(*Writer) (version uint16)) []byte {
	var file bytes.Buffer
	file.Write(make([]byte, HeaderSize))
	encoder := encoders.Get().(*zstd.Encoder)
	encoder.Reset(&file)
	version := fill(&Writer{out: encoder})
	encoder.Close() // Writing to a buffer cannot fail.
	encoder.Reset(nil)
	encoders.Put(encoder)

	data := file.Bytes()
	copy(data, f.Magic)
	le.PutUint16(data[4:], version)
	le.PutUint64(data[8:], uint64(len(data)-HeaderSize))
	return le.AppendUint64(data, xxh3.Hash(data))
}

// A File is a file whose header and checksum are sound.
type File struct {
	Version uint16

	format  Format
	isPlain bool
	body    *io.SectionReader
}

// Check reads a file from end to end, and returns it if it is whole.
func (f Format) Check(source io.ReaderAt, size int64) (*File, error) {
	head := make([]byte, min(size, 32))
	if _, err := source.ReadAt(head, 0); err != nil && err != io.EOF {
		return nil, fault.IO.Wrap(err)
	}
	if err := f.checkHeader(head, size); err != nil {
		return nil, err
	}
	end := size - TrailerSize
	isPlain := le.Uint16(head[6:]) == plainPacking
	var sum hash.Hash64 = xxh3.New()
	if isPlain {
		sum = fnv.New64a()
	}
	if _, err := io.Copy(sum, io.NewSectionReader(source, 0, end)); err != nil {
		return nil, fault.IO.Wrap(err)
	}
	var trailer [TrailerSize]byte
	if _, err := source.ReadAt(trailer[:], end); err != nil && err != io.EOF {
		return nil, fault.IO.Wrap(err)
	}
	if stored := le.Uint64(trailer[:]); stored != sum.Sum64() {
		return nil, malformed(end, "the checksum is %016x, but the bytes before it give %016x; the %s is corrupt, so get another copy", stored, sum.Sum64(), f.Name)
	}
	return &File{Version: le.Uint16(head[4:]), format: f, isPlain: isPlain, body: io.NewSectionReader(source, HeaderSize, end-HeaderSize)}, nil
}

func (f Format) checkHeader(head []byte, size int64) error {
	start := string(head[:min(len(head), len(f.Magic))])
	switch {
	case start != f.Magic[:len(start)] && text.Identify(head) != "":
		return malformed(0, "this is not a %s but %s", f.Name, text.Identify(head))
	case start != f.Magic[:len(start)]:
		return malformed(0, "this is not a %s: it starts with %s, not %q", f.Name, text.Quote(start), f.Magic)
	case size < HeaderSize+TrailerSize:
		return malformed(size, "the %s is cut off before the end of its header; get another copy", f.Name)
	}
	version, packing, claimed := le.Uint16(head[4:]), le.Uint16(head[6:]), le.Uint64(head[8:])
	present := uint64(size - HeaderSize - TrailerSize)
	switch {
	case version > Version:
		return malformed(4, "the %s has version %d, which is newer than this build's %d; update the tools", f.Name, version, Version)
	case version == 0:
		return malformed(4, "version 0 does not exist; the %s is corrupt", f.Name)
	case packing != 0 && (packing != plainPacking || version == 1):
		return malformed(6, "the reserved field is not 0; the %s is corrupt", f.Name)
	case claimed > MaxFile:
		return malformed(8, "the body claims %d bytes, over the limit of %d; the %s is corrupt", claimed, MaxFile, f.Name)
	case claimed > present:
		return malformed(size, "the %s is cut off, %d bytes short of its length; get another copy", f.Name, claimed-present)
	case claimed < present:
		return malformed(int64(claimed)+HeaderSize+TrailerSize, "there are bytes after the trailer; the %s is corrupt", f.Name)
	}
	return nil
}

func malformed(offset int64, format string, args ...any) error {
	return fault.Malformed.Errorf("offset %d: "+format, append([]any{offset}, args...)...)
}

// A Writer writes a file's content.
type Writer struct {
	out     io.Writer
	scratch [binary.MaxVarintLen64]byte
}

// sections writes those that have data, and returns the version that the file needs.
func (w *Writer) sections(all []Section) (version uint16) {
	version = 1
	for _, section := range all {
		if len(section.Data) > 0 {
			w.Int(section.Number)
			w.Bytes(section.Data)
			version = Version
		}
	}
	if version > 1 {
		w.Int(0)
	}
	return version
}

// Int writes a number that is not negative, as a varint.
func (w *Writer) Int(n int) { w.Raw(binary.AppendUvarint(w.scratch[:0], uint64(n))) }

// Bool writes 0 or 1.
func (w *Writer) Bool(b bool) {
	if b {
		w.Int(1)
	} else {
		w.Int(0)
	}
}

// Uint64 writes eight bytes.
func (w *Writer) Uint64(n uint64) { w.Raw(le.AppendUint64(w.scratch[:0], n)) }

// Bytes writes a length and the bytes.
func (w *Writer) Bytes(b []byte) {
	w.Int(len(b))
	w.Raw(b)
}

// Text writes a length and the text.
func (w *Writer) Text(s string) { w.Bytes([]byte(s)) }

// Names writes the number of names, and then each name.
func (w *Writer) Names(names []string) {
	w.Int(len(names))
	for _, name := range names {
		w.Text(name)
	}
}

// Raw writes bytes as they are.
func (w *Writer) Raw(b []byte) { w.out.Write(b) }
