package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/laige-go/laige/internal/base/fault"
)

// newFile finds out where a path leads, and refuses to replace what is there
// unless that is an ordinary file, and not one of ours of another kind.
func (d Disk) newFile(path string, kind Kind) (*File, error) {
	if path == "" {
		return nil, fault.Invalid.Errorf("the path is empty")
	}
	info, err := os.Stat(path)
	switch {
	case os.IsPathSeparator(path[len(path)-1]), err == nil && info.IsDir():
		return nil, fault.IO.Errorf("%s is a directory; name a file in it", path)
	case err == nil && !info.Mode().IsRegular():
		return nil, fault.IO.Errorf("%s is a device or a pipe; name an ordinary file", path)
	}
	if found := KindAt(path); kind != Other && found != Other && found != kind {
		return nil, fault.Invalid.Errorf("%s is %s, which %s must not replace; choose another path, or delete it first", path, found, kind)
	}
	target, err := followLinks(path)
	return &File{disk: d, target: target, home: currentHome()}, err
}

// KindAt returns the kind of the ordinary file at a path, if there is one.
func KindAt(path string) Kind {
	// Opening a pipe could block, and reading it would take what it holds.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return Other
	}
	file, err := Open(path)
	if err != nil {
		return Other
	}
	defer file.Close()
	return KindOf(file)
}

// followLinks returns the path that a symbolic link leads to, even if no file
// is there yet. A rename would replace the link itself.
func followLinks(path string) (string, error) {
	const maxLinks = 40
	target := path
	for range maxLinks {
		next, err := os.Readlink(target)
		if err != nil {
			return target, nil
		}
		if !filepath.IsAbs(next) {
			dir, _ := filepath.Split(target)
			next = dir + next
		}
		target = next
	}
	return "", fault.IO.Errorf("cannot write %s: its symbolic links go round in a circle", path)
}

// directory is like filepath.Dir, but leaves each ".." alone: after a symbolic
// link, it does not cancel the name before it.
func directory(path string) string {
	dir, _ := filepath.Split(path)
	return dir + "."
}

// A home is the working directory at the time that a path was given, or "" if
// that is unknown.
type home string

func currentHome() home {
	dir, _ := os.Getwd()
	return home(dir)
}

func (h home) isCurrent() bool { return h == currentHome() }

// locate returns a path that means the same as when it was given.
func (h home) locate(path string) string {
	// On Windows, \a and C:a are neither absolute nor relative to a directory.
	rooted := runtime.GOOS == "windows" && (os.IsPathSeparator(path[0]) || filepath.VolumeName(path) != "")
	if h == "" || filepath.IsAbs(path) || rooted || h.isCurrent() {
		return path
	}
	return string(h) + string(filepath.Separator) + path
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
