package cli

import (
	"os"
	"path/filepath"

	"github.com/laige-go/laige/internal/base/safefile"
)

// ProtectOutput refuses, before any work is done, an output of some kind that
// could not be written or would replace one of the command's other files.
func (t *Tool) ProtectOutput(output *Value[string], kind safefile.Kind, others ...string) error {
	if !output.Given(t) {
		return nil
	}
	if err := t.Protect(output, others...); err != nil {
		return err
	}
	return InStage(output.Name(), safefile.CanReplace(output.Get(t), kind))
}

// Protect is [Tool.ProtectInputs] for an output that is always replaced, which
// the target of a redirection must not be.
func (t *Tool) Protect(output *Value[string], others ...string) error {
	if t.StreamAt(output.Get(t)) != nil {
		return t.UsageError("--%s would replace this command's own stdout or stderr; choose another path", output.Name())
	}
	return t.ProtectInputs(output, others...)
}

// ProtectInputs refuses an output flag that would replace one of the other
// files of the command. Empty paths are flags that were not given.
func (t *Tool) ProtectInputs(output *Value[string], others ...string) error {
	path := output.Get(t)
	switch path {
	case "":
		return nil
	case "-":
		return t.UsageError("--%s needs a file, not -", output.Name())
	}
	for _, other := range append(others, t.Argv[0]) {
		if other != "" && sameFile(path, other) {
			return t.UsageError("--%s would overwrite %s, which this command also uses; choose another path", output.Name(), other)
		}
	}
	return nil
}

// StreamAt returns stdout or stderr if that is where a path leads.
func (t *Tool) StreamAt(path string) *os.File {
	target, err := os.Stat(path)
	if err != nil {
		return nil
	}
	for _, stream := range []*os.File{t.Stdout.File, os.Stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(target, info) {
			return stream
		}
	}
	return nil
}

// sameFile reports whether two paths name one ordinary file, or would once it
// is created. The second may be "-", for standard input.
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
