//go:build !windows

package safefile

import (
	"io/fs"
	"os"
)

// Open opens a file for reading.
func Open(path string) (*os.File, error) { return os.Open(path) }

func rename(from, to string) error { return os.Rename(from, to) }

// setPermissions overrides the umask. Some file systems have no permissions to set.
func setPermissions(f *os.File, mode fs.FileMode) { f.Chmod(mode) }

// openExclusive opens or creates a file, leaves its contents, and locks it.
func openExclusive(path string, mode fs.FileMode) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return nil, err
	}
	if heldElsewhere(f) {
		f.Close()
		return nil, errLocked
	}
	return f, nil
}

// stillAt reports whether an open file is the one at path. Its last holder
// may have renamed it between our open and our lock.
func stillAt(opened fs.FileInfo, path string) bool {
	now, err := os.Lstat(path)
	return err == nil && os.SameFile(opened, now)
}

func (d Disk) syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return d.Sync(dir)
}
