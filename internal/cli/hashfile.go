package cli

import (
	"bufio"
	"os"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/safefile"
)

// A hashFile is the target of --hashes. Like a log, it replaces the old file
// only after a finished run, so that the two always belong together.
type hashFile struct {
	*bufio.Writer
	staged *safefile.File // nil for a pipe or a terminal, which stays open until the exit
}

func (t *tool) createHashFile(path string) (*hashFile, error) {
	if stream := t.streamAt(path); stream != nil {
		return &hashFile{Writer: bufio.NewWriter(stream)}, nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		return &hashFile{Writer: bufio.NewWriter(device)}, fault.IO.Wrap(err)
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
	case h.staged == nil:
		return err
	case how == discard || err != nil:
		h.staged.Discard()
		return err
	case how == salvage:
		return h.staged.Salvage()
	}
	return h.staged.Publish()
}
