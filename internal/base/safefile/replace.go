package safefile

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"io"

	"github.com/laige-go/laige/internal/base/fault"
)

// Replace fills a new file of some kind and moves it to path. On failure nothing
// is left, and an earlier file at path is untouched.
func Replace(path string, kind Kind, fill func(io.Writer) error) error {
	f, err := Prepare(path, kind, fill)
	if err != nil {
		return err
	}
	if err := f.Publish(); err != nil {
		f.Discard()
		return err
	}
	return nil
}

// WriteFile is [Replace] for contents that are at hand.
func WriteFile(path string, kind Kind, data []byte) error {
	return Replace(path, kind, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// CanReplace returns the error that [Replace] would start with, if any.
func CanReplace(path string, kind Kind) error {
	f, err := Prepare(path, kind, func(io.Writer) error { return nil })
	if err == nil {
		f.Discard()
	}
	return err
}

// Prepare is the first half of [Replace]: it fills the file, but leaves it to
// the caller to publish or discard it.
func Prepare(path string, kind Kind, fill func(io.Writer) error) (*File, error) {
	f, err := OS.newFile(path, kind)
	if err != nil {
		return nil, err
	}
	// The usual suffix alone will not do: the new contents may come from that file.
	f.path = f.target + "." + rand.Text()[:8] + TempSuffix
	f.file, err = f.open()
	if err != nil {
		return nil, cannotCreate(path, err)
	}
	w := bufio.NewWriter(f)
	err = fill(w)
	if err == nil {
		err = w.Flush()
	}
	if err != nil {
		f.Discard()
		return nil, err
	}
	return f, nil
}

// KeepEarlier moves the file that this one is to replace to a numbered name,
// unless the two are the same. [File.Moved] then has that name.
func (f *File) KeepEarlier() error {
	if !f.exists(f.target) {
		return nil
	}
	earlier, errEarlier := digest(f.home.locate(f.target))
	own, errOwn := digest(f.home.locate(f.path))
	if errEarlier == nil && errOwn == nil && bytes.Equal(earlier, own) {
		return nil
	}
	return fault.IO.Wrap(f.moveAside(f.target))
}

func digest(path string) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), err
}
