package safefile

import (
	"errors"
	"io/fs"
	"os"
	"strconv"

	"github.com/laige-go/laige/internal/fault"
)

var errLocked = errors.New("locked")

// Claim starts a file for path at path plus [TempSuffix], and locks out other
// writers until it is ended. What an earlier writer left at that name, or
// salvaged, moves to a numbered name.
func (d Disk) Claim(path string) (*File, error) {
	target, err := resolve(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: target + TempSuffix, disk: d, target: target}
	for attempt := 0; f.file == nil; attempt++ {
		err := f.tryClaim()
		if errors.Is(err, errLocked) || attempt == 100 {
			return nil, fault.IO.Errorf("another run is writing %s; give each its own path, or %s", path, fault.RunInTurn)
		} else if err != nil {
			return nil, cannotCreate(path, err)
		}
	}
	if _, err := os.Lstat(target + CrashSuffix); err == nil {
		if err := f.moveAside(target + CrashSuffix); err != nil {
			f.Discard()
			return nil, cannotCreate(path, err)
		}
	}
	return f, nil
}

// tryClaim sets f.file, unless the name had to be cleared first.
func (f *File) tryClaim() error {
	if info, err := os.Lstat(f.Path); err == nil && !info.Mode().IsRegular() {
		return errors.New(f.Path + " is in the way and is not an ordinary file; remove it")
	}
	file, err := openExclusive(f.Path)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil && stillAt(info, f.Path) {
		if info.Size() == 0 {
			f.file = file
			return nil
		}
		err = f.moveAside(f.Path)
	}
	file.Close()
	return err
}

func (f *File) moveAside(path string) error {
	for n := 1; ; n++ {
		numbered := path + "." + strconv.Itoa(n)
		if _, err := os.Lstat(numbered); errors.Is(err, fs.ErrNotExist) {
			f.Moved = append(f.Moved, numbered)
			return f.disk.Rename(path, numbered)
		} else if err != nil {
			return err
		}
	}
}
