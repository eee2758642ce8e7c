//go:build !windows

package safefile

import (
	"io/fs"
	"os"
)

// openExclusive opens or creates a file, leaves its contents, and locks it.
func openExclusive(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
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
