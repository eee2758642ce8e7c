package proc

import (
	"fmt"
	"io"
	"os"
	"strings"
)

// A Transcript keeps the stderr of a run that repeats an earlier one, and so is of
// interest only if it fails. Close it. A nil transcript keeps nothing.
type Transcript struct{ file *os.File }

// NewTranscript returns nil if there is no temporary directory. A failure then has one clue less.
func NewTranscript() *Transcript {
	file, err := os.CreateTemp("", "laige-stderr-")
	if err != nil {
		return nil
	}
	return &Transcript{file}
}

// File returns the file for [Command.Stderr].
func (t *Transcript) File() *os.File {
	if t == nil {
		return nil
	}
	return t.file
}

// Reset forgets what has been printed. No child may be running.
func (t *Transcript) Reset() {
	if t != nil {
		t.file.Truncate(0)
		t.file.Seek(0, io.SeekStart)
	}
}

// LastWords returns a clause with the end of what has been printed, or "" if that is nothing.
func (t *Transcript) LastWords() string {
	if t == nil {
		return ""
	}
	const mostBytes = 600
	printed, _ := os.ReadFile(t.file.Name())
	words := strings.TrimSpace(string(printed))
	// A Go program that dies gives the reason first, and then pages of stacks.
	words, _, _ = strings.Cut(words, "\n\ngoroutine ")
	if words == "" {
		return ""
	}
	if len(words) > mostBytes {
		words = "..." + words[len(words)-mostBytes:]
	}
	return fmt.Sprintf(", after it printed %q", words)
}

// Explain adds the last words to an error, if there is one.
func (t *Transcript) Explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w%s", err, t.LastWords())
}

// Close deletes the file.
func (t *Transcript) Close() {
	if t != nil {
		t.file.Close()
		os.Remove(t.file.Name())
	}
}
