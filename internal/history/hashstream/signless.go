package hashstream

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
)

// Compilers disagree on whether an enum or a wchar_t has a sign, and laige_hash counts that.
// Stored hashes must stay as they are, so a program that uses laige.h leaves a second hash
// for the checker, in which every whole number that fits counts as signed.

// signlessFile has two u64s for each line of the stream: its hash, and that second one.
const signlessFile = "signless"

// LoadSignless appends those second hashes to a tape, if a program has left one in dir for each of its hashes.
func LoadSignless(dir string, hashes, signless *Tape) error {
	file, err := os.Open(filepath.Join(dir, signlessFile))
	if err != nil {
		return nil
	}
	defer file.Close()
	in := bufio.NewReader(file)
	for line := range hashes.Len() {
		want, err := hashes.At(line)
		if err != nil {
			return err
		}
		var pair [16]byte
		if _, err := io.ReadFull(in, pair[:]); err != nil || le.Uint64(pair[:]) != want {
			// The file is of another run, as it may be if the scenario is a script.
			signless.Close()
			*signless = Tape{}
			return nil
		}
		if err := signless.Append(le.Uint64(pair[8:])); err != nil {
			return err
		}
	}
	return nil
}
