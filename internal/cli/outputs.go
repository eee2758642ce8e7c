package cli

import (
	"bufio"
	"cmp"
	"os"
	"path/filepath"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/safefile"
)

// protect refuses an output flag that would replace one of the other files of
// the command. Empty paths are flags that were not given.
func (t *tool) protect(flag, output string, others ...string) error {
	if output == "-" {
		return t.usageError("%s needs a file, not -", flag)
	}
	for _, other := range append(others, t.argv[0]) {
		if output != "" && other != "" && sameFile(output, other) {
			return t.usageError("%s would overwrite %s, which this command also uses; choose another path", flag, other)
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if b == "-" {
		infoB, errB = os.Stdin.Stat()
	}
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB) && infoA.Mode().IsRegular()
	}
	dirA, errA := os.Stat(filepath.Dir(a))
	dirB, errB := os.Stat(filepath.Dir(b))
	return errA == nil && errB == nil && os.SameFile(dirA, dirB) && filepath.Base(a) == filepath.Base(b)
}

// A hashFile is the target of --hashes. Like a log, it replaces the old file
// only after a finished run, so that the two always belong together.
type hashFile struct {
	*bufio.Writer
	staged *safefile.File
	device *os.File // in place of staged, for a pipe or a terminal
}

func createHashFile(path string) (*hashFile, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		return &hashFile{Writer: bufio.NewWriter(device), device: device}, fault.IO.Wrap(err)
	}
	staged, err := safefile.OS.Claim(path)
	return &hashFile{Writer: bufio.NewWriter(staged), staged: staged}, err
}

// An ending is what becomes of a run's files.
type ending int

const (
	discard ending = iota
	salvage
	publish
)

func (h *hashFile) end(how ending) error {
	err := fault.IO.Wrap(h.Flush())
	switch {
	case h.device != nil:
		return cmp.Or(err, fault.IO.Wrap(h.device.Close()))
	case how == discard || err != nil:
		h.staged.Discard()
		return err
	case how == salvage:
		return h.staged.Salvage()
	}
	return h.staged.Publish()
}
