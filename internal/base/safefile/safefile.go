// Package safefile writes files so that only a finished one appears at its
// path, and so that no earlier one is lost on the way. Every output goes
// through it.
package safefile

import (
	"io"
	"os"
	"strconv"

	"github.com/laige-go/laige/internal/base/fault"
)

// Suffixes of the files that stand beside a claimed path.
const (
	TempSuffix  = ".tmp"
	CrashSuffix = ".crash"
	OldSuffix   = ".old"
)

// A Disk holds the calls that can fail part way, so that tests can make them.
type Disk struct {
	Write  func(*os.File, []byte) (int, error)
	Sync   func(*os.File) error
	Rename func(from, to string) error
}

// OS is the real disk.
var OS = Disk{Write: (*os.File).Write, Sync: (*os.File).Sync, Rename: rename}

// A File is on its way to a path. End it with one call of Publish, Salvage,
// Discard, Leave or Follow.
type File struct {
	// Moved holds the new names of the earlier files that were in the way.
	Moved []string

	// Unsynced is set if the directory could not be synced after the rename.
	// The file is whole and in place, so this is not a failure.
	Unsynced error

	disk Disk
	file *os.File

	// path is where the file is now, or "" once it is discarded. Like target it
	// is relative to home, whatever the working directory has become since.
	path, target string
	home         home

	// retired is where Retire has put the earlier file at the target.
	retired string
}

// Path returns where the file is now, or "" if it was discarded.
func (f *File) Path() string {
	if f.path == "" || f.home.isCurrent() {
		return f.path
	}
	return f.home.locate(f.path)
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.disk.Write(f.file, p)
	return n, fault.IO.Wrap(err)
}

// Rewind makes the next write go to the start of the file.
func (f *File) Rewind() error {
	_, err := f.file.Seek(0, io.SeekStart)
	return fault.IO.Wrap(err)
}

// Publish moves the file to its path. If that fails, it stays where it is.
func (f *File) Publish() error {
	if err := f.settle(f.target); err != nil {
		return err
	}
	if f.retired != "" {
		os.Remove(f.home.locate(f.retired))
	}
	return nil
}

// Salvage moves the file to its path plus [CrashSuffix].
func (f *File) Salvage() error { return f.settle(f.target + CrashSuffix) }

func (f *File) settle(path string) error {
	// Closing lets go of the lock, so it comes last.
	defer f.Leave()
	if err := f.disk.Sync(f.file); err != nil {
		return fault.IO.Wrap(err)
	}
	if err := f.rename(f.path, path); err != nil {
		return fault.IO.Wrap(err)
	}
	f.path = path
	f.Unsynced = f.syncDir()
	return nil
}

func (f *File) rename(from, to string) error {
	return f.disk.Rename(f.home.locate(from), f.home.locate(to))
}

func (f *File) syncDir() error { return f.disk.syncDir(directory(f.home.locate(f.target))) }

// Retire moves the earlier file at the path to a name with [OldSuffix], where
// Publish deletes it. Two files cannot be replaced at one stroke. But if the
// second is retired before the first is published, no moment shows a new one
// beside an old one.
func (f *File) Retire() error {
	if !f.exists(f.target) {
		return nil
	}
	name := f.target + OldSuffix
	if f.exists(name) {
		name = f.freeName(name)
	}
	if err := f.rename(f.target, name); err != nil {
		return fault.IO.Wrap(err)
	}
	f.retired = name
	// After a power cut, too, this rename must not come out as the later one.
	f.syncDir()
	return nil
}

// Follow ends the file in the way that another has ended. If that was not
// published, a file that was retired comes back.
func (f *File) Follow(other *File) error {
	if other.path == other.target {
		return f.Publish()
	}
	if f.retired != "" && f.rename(f.retired, f.target) == nil {
		f.retired = ""
	}
	switch other.path {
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
	if f.path != "" {
		os.Remove(f.home.locate(f.path))
	}
	f.path = ""
	f.Leave()
}

// Leave closes the file under its temporary name.
func (f *File) Leave() { f.file.Close() }

func (f *File) exists(path string) bool {
	_, err := os.Lstat(f.home.locate(path))
	return err == nil
}

// freeName returns the path with the lowest number after it that no file has.
func (f *File) freeName(path string) string {
	for n := 1; ; n++ {
		if numbered := path + "." + strconv.Itoa(n); !f.exists(numbered) {
			return numbered
		}
	}
}

func (f *File) moveAside(path string) error {
	numbered := f.freeName(path)
	if err := f.rename(path, numbered); err != nil {
		return err
	}
	f.Moved = append(f.Moved, numbered)
	return nil
}

// open opens the file at its temporary name, and locks it. It gets the
// permissions of the file that it is to replace, so a private log stays private.
func (f *File) open() (*os.File, error) {
	earlier, err := os.Stat(f.home.locate(f.target))
	if err != nil {
		return openExclusive(f.home.locate(f.path), 0o666)
	}
	file, err := openExclusive(f.home.locate(f.path), earlier.Mode().Perm()|0o200)
	if err == nil {
		setPermissions(file, earlier.Mode().Perm())
	}
	return file, err
}
