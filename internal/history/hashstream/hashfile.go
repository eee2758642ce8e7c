package hashstream

import (
	"bufio"
	"io"
	"sync"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/safefile"
)

// This file writes the hash stream of a run to its file. Like a log, the
// file replaces an older one only after a finished run, so that a log and its
// baseline stay a pair.

// A File takes a hash stream. Any goroutine may use it. End it with one call
// of Publish, Salvage, Discard or Follow.
type File struct {
	mu     sync.Mutex
	buffer *bufio.Writer

	// staged is nil for a pipe or a terminal, which there is no replacing.
	staged *safefile.File
}

// An FileError is a failure of the hash file, as opposed to the log beside it.
type FileError struct{ Err error }

func (e *FileError) Error() string { return e.Err.Error() }

func (e *FileError) Unwrap() error { return e.Err }

func wrap(err error) error {
	if err == nil {
		return nil
	}
	return &FileError{fault.IO.Wrap(err)}
}

// ClaimFile starts the file for a path, as [safefile.Disk.Claim] does.
func ClaimFile(disk safefile.Disk, path string) (*File, error) {
	staged, err := disk.Claim(path, safefile.Baseline)
	if err != nil {
		return nil, wrap(err)
	}
	return &File{buffer: bufio.NewWriter(staged), staged: staged}, nil
}

// OnStream returns a File that writes to w, and leaves it open.
func OnStream(w io.Writer) *File { return &File{buffer: bufio.NewWriter(w)} }

func (f *File) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, err := f.buffer.Write(p)
	return n, wrap(err)
}

// Flush writes what is buffered. Its error sticks.
func (f *File) Flush() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return wrap(f.buffer.Flush())
}

// Publish moves the file to its path.
func (f *File) Publish() error { return f.end((*safefile.File).Publish) }

// Salvage moves the file to the name for a run that failed.
func (f *File) Salvage() error { return f.end((*safefile.File).Salvage) }

// MakeWay must come before the log is published: it writes out the stream, and
// retires the earlier baseline, which the new log must never stand beside.
func (f *File) MakeWay() error {
	if err := f.Flush(); err != nil {
		return err
	}
	return wrap(f.staged.Retire())
}

// Follow ends the file in the way that its log has ended.
func (f *File) Follow(log *safefile.File) error {
	if log.Path() == "" {
		f.Discard()
		return nil
	}
	return f.end(func(staged *safefile.File) error { return staged.Follow(log) })
}

// Discard deletes the file.
func (f *File) Discard() {
	if f.staged != nil {
		f.staged.Discard()
	}
}

func (f *File) end(move func(*safefile.File) error) error {
	err := f.Flush()
	switch {
	case f.staged == nil:
		return err
	case err != nil:
		f.staged.Leave()
		return err
	}
	return wrap(move(f.staged))
}
