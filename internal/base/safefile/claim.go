package safefile

import (
	"errors"
	"os"

	"github.com/laige-go/laige/internal/base/fault"
)

var errLocked = errors.New("locked")

// Claim starts a file of some kind for path, at path plus [TempSuffix], and
// locks out other writers until it is ended. What an earlier writer left at that
// name, or salvaged, moves to a numbered name.
func (d Disk) Claim(path string, kind Kind) (*File, error) {
	f, err := d.newFile(path, kind)
	if err != nil {
		return nil, err
	}
	f.path = f.target + TempSuffix
	// Only other writers can keep filling the name again.
	const maxAttempts = 100
	for attempt := 0; f.file == nil; attempt++ {
		err := f.tryClaim()
		if errors.Is(err, errLocked) || attempt == maxAttempts {
			return nil, fault.IO.Errorf("another run is writing %s; give each its own path, or %w", path, fault.RunInTurn)
		}
		if err != nil {
			return nil, cannotCreate(path, err)
		}
	}
	if crash := f.target + CrashSuffix; f.exists(crash) {
		if err := f.moveAside(crash); err != nil {
			f.Discard()
			return nil, cannotCreate(path, err)
		}
	}
	return f, nil
}

// tryClaim sets f.file, unless the name had to be cleared first.
func (f *File) tryClaim() error {
	if info, err := os.Lstat(f.path); err == nil && !info.Mode().IsRegular() {
		return errors.New(f.path + " is in the way and is not an ordinary file; remove it")
	}
	file, err := f.open()
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil && stillAt(info, f.path) {
		if info.Size() == 0 {
			f.file = file
			return nil
		}
		err = f.moveAside(f.path)
	}
	file.Close()
	return err
}
