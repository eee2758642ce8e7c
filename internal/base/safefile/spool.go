package safefile

import (
	"cmp"
	"io"
	"os"

	"github.com/laige-go/laige/internal/base/fault"
)

// This file keeps memory flat for data that must be read more than once.

// inMemory is how many bytes a Buffer gathers before it moves them to its file.
const inMemory = 512 << 10

// A SpoolBuffer holds what is written to it: the latest bytes in memory, and any
// before them in a temporary file. The zero value is empty.
type SpoolBuffer struct {
	// file holds the first spilled bytes, and is nil until there are any.
	file    *os.File
	spilled int64

	// tail holds the bytes after those.
	tail []byte
}

// Size returns the number of bytes written.
func (b *SpoolBuffer) Size() int64 { return b.spilled + int64(len(b.tail)) }

func (b *SpoolBuffer) Write(p []byte) (int, error) {
	if len(b.tail)+len(p) > inMemory {
		if err := b.spill(); err != nil {
			return 0, fault.IO.Errorf("cannot use a temporary file (set TMPDIR, or TEMP on Windows): %w", err)
		}
	}
	b.tail = append(b.tail, p...)
	return len(p), nil
}

func (b *SpoolBuffer) spill() (err error) {
	if b.file == nil {
		b.file, err = os.CreateTemp("", "laige-spool-")
		if err != nil {
			return err
		}
		// Where an open file can be removed, even a kill then leaves nothing
		// behind. Elsewhere this fails, and Close removes it.
		os.Remove(b.file.Name())
	}
	if _, err := b.file.WriteAt(b.tail, b.spilled); err != nil {
		return err
	}
	b.spilled += int64(len(b.tail))
	b.tail = b.tail[:0]
	return nil
}

// ReadAt implements [io.ReaderAt].
func (b *SpoolBuffer) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < b.spilled {
		inFile := min(int64(len(p)), b.spilled-offset)
		n, err = b.file.ReadAt(p[:inFile], offset)
		if err != nil {
			return n, fault.IO.Wrap(err)
		}
	}
	tailOffset := offset + int64(n) - b.spilled
	if 0 <= tailOffset && tailOffset < int64(len(b.tail)) {
		n += copy(p[n:], b.tail[tailOffset:])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// Close deletes the temporary file.
func (b *SpoolBuffer) Close() error {
	if b.file != nil {
		b.file.Close()
		os.Remove(b.file.Name())
	}
	return nil
}

// DefaultPipeCap is the most bytes that a log, or any input from a pipe, may have
// unless the user says otherwise.
const DefaultPipeCap = 128 << 20

// An Spooled is a file that can be read again, even if it came from a pipe.
type Spooled struct {
	*io.SectionReader
	io.Closer
}

// Reader returns a new reader of the whole input.
func (in Spooled) Reader() io.Reader { return io.NewSectionReader(in, 0, in.Size()) }

// Spool opens a file, or standard input for "-". Anything but an ordinary file
// is copied first, and refused if it passes pipeCap (0 for [DefaultPipeCap]).
func Spool(path string, pipeCap int64) (Spooled, error) {
	f := os.Stdin
	if path != "-" {
		var err error
		f, err = Open(path)
		if err != nil {
			return Spooled{}, fault.IO.Wrap(err)
		}
		info, err := f.Stat()
		if err == nil && info.Mode().IsRegular() {
			return Spooled{SectionReader: io.NewSectionReader(f, 0, info.Size()), Closer: f}, nil
		}
		defer f.Close()
		if err == nil && info.IsDir() {
			return Spooled{}, fault.IO.Errorf("%s is a directory; name a file", path)
		}
	}
	// Reading one byte past the cap shows that there is more. The upper bound
	// keeps that sum from overflowing.
	pipeCap = min(cmp.Or(pipeCap, DefaultPipeCap), 1<<62)
	b := new(SpoolBuffer)
	n, err := io.Copy(b, io.LimitReader(f, pipeCap+1))
	if n > pipeCap {
		err = fault.At(path, OverCap(pipeCap))
	}
	if err != nil {
		b.Close()
		return Spooled{}, fault.IO.Wrap(err)
	}
	return Spooled{SectionReader: io.NewSectionReader(b, 0, n), Closer: b}, nil
}

// OverCap returns the error for input that is larger than its cap.
func OverCap(limit int64) error {
	return fault.Malformed.Errorf("larger than the cap of %d bytes; %w", limit, fault.RaiseReadCap)
}
