package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"
)

// Open opens a file for reading. Unlike [os.Open], it does not keep anyone from
// renaming the file or publishing a new one in its place.
func Open(path string) (*os.File, error) {
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	file, err := createFile(path, windows.GENERIC_READ, shareAll, windows.OPEN_EXISTING)
	if err != nil {
		// Package os knows more kinds of path, such as directories and very long ones.
		return os.Open(path)
	}
	return file, nil
}

// openExclusive opens or creates a file, leaves its contents, and locks it.
// The share mode is the lock: it allows readers and a rename, but no writer.
func openExclusive(path string, _ fs.FileMode) (*os.File, error) {
	file, err := createFile(path, windows.GENERIC_READ|windows.GENERIC_WRITE, windows.FILE_SHARE_READ|windows.FILE_SHARE_DELETE, windows.OPEN_ALWAYS)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil, errLocked
	}
	return file, err
}

func createFile(path string, access, share, disposition uint32) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(name, access, share, nil, disposition, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

// rename tries for up to two seconds, because a virus scanner or an indexer may
// hold either file for a moment.
func rename(from, to string) error {
	deadline := time.Now().Add(2 * time.Second)
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		err := os.Rename(from, to)
		inUse := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if inUse && renameOverReaders(from, to) == nil {
			return nil
		}
		if !inUse || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

// renameOverReaders renames within a directory as POSIX does, where Windows can.
// That replaces a file even while a reader from [Open] has it.
func renameOverReaders(from, to string) error {
	root, err := os.OpenRoot(filepath.Dir(from))
	if err != nil {
		return err
	}
	defer root.Close()
	return root.Rename(filepath.Base(from), filepath.Base(to))
}

// setPermissions does nothing, because a new file inherits its directory's permissions.
func setPermissions(*os.File, fs.FileMode) {}

// stillAt is true because opening and locking are one step here.
func stillAt(fs.FileInfo, string) bool { return true }

// Windows cannot sync a directory.
func (Disk) syncDir(string) error { return nil }
