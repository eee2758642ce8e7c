// Package safefile writes files so that only a finished one appears at its
// path, and so that no earlier one is lost on the way.
package safefile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/laige-go/laige/internal/fault"
)

// Suffixes of the files that stand beside a claimed path.
const (
	TempSuffix  = ".tmp"
	CrashSuffix = ".crash"
)

// A Disk holds the calls that can fail part way, so that tests can make them.
type Disk struct {
	Write  func(*os.File, []byte) (int, error)
	Sync   func(*os.File) error
	Rename func(from, to string) error
}

// OS is the real disk.
var OS = Disk{(*os.File).Write, (*os.File).Sync, os.Rename}

// A File is on its way to a path. End it with one call of Publish, Salvage,
// Discard, Leave or Follow.
type File struct {
	Path  string   // where it is now; empty once discarded
	Moved []string // the new names of the earlier files that were in the way

	// Unsynced is set if the directory could not be synced after the rename.
	// The file is whole and in place, so this is not a failure.
	Unsynced error

	disk   Disk
	file   *os.File
	target string
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.disk.Write(f.file, p)
	return n, fault.IO.Wrap(err)
}

// Publish moves the file to its path. If that fails, it stays where it is.
func (f *File) Publish() error { return f.settle(f.target) }

// Salvage moves the file to its path plus [CrashSuffix].
func (f *File) Salvage() error { return f.settle(f.target + CrashSuffix) }

func (f *File) settle(path string) error {
	defer f.Leave() // last, because closing lets go of the lock
	if err := f.disk.Sync(f.file); err != nil {
		return fault.IO.Wrap(err)
	}
	if err := f.disk.Rename(f.Path, path); err != nil {
		return fault.IO.Wrap(err)
	}
	f.Path = path
	f.Unsynced = f.disk.syncDir(filepath.Dir(path))
	return nil
}

// Follow ends the file in the way that another has ended.
func (f *File) Follow(other *File) error {
	switch other.Path {
	case other.target:
		return f.Publish()
	case other.target + CrashSuffix:
		return f.Salvage()
	case "":
		f.Discard()
	default:
		f.Leave()
	}
	return nil
}

// Discard deletes the file.
func (f *File) Discard() {
	os.Remove(f.Path)
	f.Path = ""
	f.Leave()
}

// Leave closes the file under its temporary name.
func (f *File) Leave() { f.file.Close() }

// Replace fills a new file and moves it to path. On failure nothing is left,
// and an earlier file at path is untouched.
func Replace(path string, fill func(io.Writer) error) error {
	f, err := startReplacement(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	if err = fill(w); err == nil {
		err = w.Flush()
	}
	if err == nil {
		err = f.Publish()
	}
	if err != nil {
		f.Discard()
	}
	return err
}

// CanReplace returns the error that [Replace] would start with, if any.
func CanReplace(path string) error {
	f, err := startReplacement(path)
	if err == nil {
		f.Discard()
	}
	return err
}

func startReplacement(path string) (*File, error) {
	target, err := resolve(path)
	if err != nil {
		return nil, err
	}
	// Not the usual suffix alone: the new contents may come from that file.
	temp := target + "." + rand.Text()[:8] + TempSuffix
	file, err := openExclusive(temp)
	if err != nil {
		return nil, cannotCreate(path, err)
	}
	return &File{Path: temp, disk: OS, file: file, target: target}, nil
}

// resolve follows links, and refuses a target that a rename should not replace.
func resolve(path string) (string, error) {
	if path == "" {
		return "", fault.Invalid.Errorf("the path is empty")
	}
	info, err := os.Stat(path)
	switch {
	case os.IsPathSeparator(path[len(path)-1]), err == nil && info.IsDir():
		return "", fault.IO.Errorf("%s is a directory; name a file in it", path)
	case err != nil:
		return path, nil // creating the file will tell
	case !info.Mode().IsRegular():
		return "", fault.IO.Errorf("%s is a device or a pipe; name an ordinary file", path)
	}
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		path, err = filepath.EvalSymlinks(path)
		return path, fault.IO.Wrap(err)
	}
	return path, nil
}

func cannotCreate(path string, err error) error {
	switch dir := filepath.Dir(path); {
	case errors.Is(err, fs.ErrNotExist):
		return fault.IO.Errorf("cannot write %s: the directory %s does not exist; create it first", path, dir)
	case errors.Is(err, fs.ErrPermission):
		return fault.IO.Errorf("cannot write %s: no permission to create files in %s; choose another directory", path, dir)
	}
	return fault.IO.Errorf("cannot write %s: %w", path, err)
}
