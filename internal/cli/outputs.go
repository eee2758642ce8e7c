package cli

import (
	"os"
	"path/filepath"
)

// protect is protectInputs for a file that is always replaced, which the
// target of a redirection must not be.
func (t *tool) protect(flag, output string, others ...string) error {
	if t.streamAt(output) != nil {
		return t.usageError("%s would replace this command's own stdout or stderr; choose another path", flag)
	}
	return t.protectInputs(flag, output, others...)
}

// streamAt returns stdout or stderr if that is where a path leads.
func (t *tool) streamAt(path string) *os.File {
	target, err := os.Stat(path)
	for _, stream := range []*os.File{t.realStdout, os.Stderr} {
		if info, unknown := stream.Stat(); err == nil && unknown == nil && os.SameFile(target, info) {
			return stream
		}
	}
	return nil
}

// protectInputs refuses an output flag that would replace one of the other
// files of the command. Empty paths are flags that were not given.
func (t *tool) protectInputs(flag, output string, others ...string) error {
	if output == "-" {
		return t.usageError("%s needs a file, not -", flag)
	}
	for _, other := range append(others, t.argv[0]) {
		if output != "" && other != "" && sameFile(output, other) {
			return t.usageError("%s would overwrite %s, which this command also uses; choose another path", flag, other)
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if b == "-" {
		infoB, errB = os.Stdin.Stat()
	}
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB) && infoA.Mode().IsRegular()
	}
	dirA, errA := os.Stat(filepath.Dir(a))
	dirB, errB := os.Stat(filepath.Dir(b))
	return errA == nil && errB == nil && os.SameFile(dirA, dirB) && filepath.Base(a) == filepath.Base(b)
}
