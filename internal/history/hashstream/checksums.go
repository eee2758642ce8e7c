package hashstream

import (
	"bufio"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/zeebo/xxh3"
)

// This file carries a Go game's checksums to the checker that runs it.
//
// The hash of the C++ engine is blind to which entity has which components, and
// a scenario may print nothing but that hash. So the checker names a directory
// in an environment variable, and the game leaves a file there: a u64 for each
// tick, and then the XXH3 of its hash stream, all little-endian. By that last
// number the checker knows the file of the stream that it has read, even if the
// scenario is a script that runs several games.

// ChecksumsVariable names the directory.
const ChecksumsVariable = "LAIGE_CHECKSUMS"

var le = binary.LittleEndian

// AreChecksumsWanted reports whether a checker has asked this process for its checksums.
func AreChecksumsWanted() bool { return os.Getenv(ChecksumsVariable) != "" }

// A ChecksumWriter passes a hash stream on, and notes a checksum for each of its lines.
type ChecksumWriter struct {
	out      io.Writer
	checksum func() uint64
	stream   xxh3.Hasher

	// file is nil if there is no checker, or its directory is on another machine.
	file   *os.File
	buffer *bufio.Writer
}

// NewChecksumWriter returns a writer that must be given one line at a time. Close it.
func NewChecksumWriter(out io.Writer, checksum func() uint64) *ChecksumWriter {
	w := &ChecksumWriter{out: out, checksum: checksum}
	if !AreChecksumsWanted() {
		return w
	}
	if file, err := os.CreateTemp(os.Getenv(ChecksumsVariable), ""); err == nil {
		w.file, w.buffer = file, bufio.NewWriter(file)
	}
	return w
}

func (w *ChecksumWriter) Write(line []byte) (int, error) {
	if w.file != nil {
		w.stream.Write(line)
		w.put(w.checksum())
	}
	return w.out.Write(line)
}

func (w *ChecksumWriter) put(n uint64) {
	w.buffer.Write(le.AppendUint64(w.buffer.AvailableBuffer(), n))
}

// Close completes the file. If it cannot, the checker will go without it.
func (w *ChecksumWriter) Close() error {
	if w.file != nil {
		w.put(w.stream.Sum64())
		w.buffer.Flush()
		w.file.Close()
	}
	return nil
}

// LoadChecksums appends to sums the checksums that go with a stream, if a game has left them in dir.
func LoadChecksums(dir string, hashes, sums *Tape) error {
	entries, _ := os.ReadDir(dir) // A scenario may have removed it.
	if len(entries) == 0 {
		return nil
	}
	digest, err := digestOf(hashes)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		found, err := loadFile(filepath.Join(dir, entry.Name()), hashes.Len(), digest, sums)
		if found || err != nil {
			return err
		}
	}
	return nil
}

func digestOf(hashes *Tape) (uint64, error) {
	var stream xxh3.Hasher
	var line [MaxLine]byte
	for tick := range hashes.Len() {
		hash, err := hashes.At(tick)
		if err != nil {
			return 0, err
		}
		stream.Write(AppendLine(line[:0], tick, hash))
	}
	return stream.Sum64(), nil
}

func loadFile(path string, ticks, digest uint64, sums *Tape) (found bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return false, nil
	}
	defer file.Close()
	var word [8]byte
	if _, err := file.ReadAt(word[:], int64(8*ticks)); err != nil || le.Uint64(word[:]) != digest {
		return false, nil
	}
	in := bufio.NewReader(file)
	for range ticks {
		if _, err := io.ReadFull(in, word[:]); err != nil {
			return true, err
		}
		if err := sums.Append(le.Uint64(word[:])); err != nil {
			return true, err
		}
	}
	return true, nil
}

// leftOutFile has a line of text that says what the game leaves out of its state.
const leftOutFile = "left-out"

// WriteLeftOut tells the checker what a game leaves out, if there is a checker and that is anything.
func WriteLeftOut(what string) {
	if AreChecksumsWanted() && what != "" {
		// The directory may be on another machine.
		os.WriteFile(filepath.Join(os.Getenv(ChecksumsVariable), leftOutFile), []byte(what), 0o666)
	}
}

// ReadLeftOut returns what a game has given to [WriteLeftOut], or "".
func ReadLeftOut(dir string) string {
	what, _ := os.ReadFile(filepath.Join(dir, leftOutFile))
	return string(what)
}

// startFile has the tick of a stream's first line, in decimal.
const startFile = "start"

// WriteStart tells the checker that the stream starts from a loaded save, if there is a checker and it does.
func WriteStart(tick uint64) {
	if AreChecksumsWanted() && tick > 0 {
		os.WriteFile(filepath.Join(os.Getenv(ChecksumsVariable), startFile), strconv.AppendUint(nil, tick, 10), 0o666)
	}
}

// ReadStart returns what a game has given to [WriteStart], or 0.
func ReadStart(dir string) uint64 {
	digits, _ := os.ReadFile(filepath.Join(dir, startFile))
	tick, _ := strconv.ParseUint(string(digits), 10, 62)
	return tick
}
