package blackbox

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/history/boxfile"
)

// Note adds a line of the game's own to the file, such as the map or a digest of
// the data files. A report shows the notes that differ between two boxes.
//
// A later note replaces one of the same name. Notes that differ always differ in the file: a name
// or a value of over 4,096 bytes is kept as its start and a digest, and all notes after the
// first 1,023 as one digest.
func (b *Box) Note(name, value string) {
	if b.isAttached() {
		b.notes.set(platform.Fact{Name: fitNote(name), Value: fitNote(value)})
	}
}

// notes holds what the game has noted.
type notes struct {
	kept []platform.Fact

	// rest has a hash of each note that found no room, by a hash of its name.
	rest map[uint64]uint64
}

func (n *notes) set(note platform.Fact) {
	switch i := slices.IndexFunc(n.kept, func(old platform.Fact) bool { return old.Name == note.Name }); {
	case i >= 0:
		n.kept[i] = note
	case len(n.kept) < boxfile.MaxNotes-1:
		n.kept = append(n.kept, note)
	default:
		if n.rest == nil {
			n.rest = map[uint64]uint64{}
		}
		name := xxh3.HashString(note.Name)
		n.rest[name] = xxh3.HashStringSeed(note.Value, name)
	}
}

// forFile returns a copy of the notes.
func (n *notes) forFile() []platform.Fact {
	if len(n.rest) == 0 {
		return slices.Clone(n.kept)
	}
	var digest uint64
	for _, hash := range n.rest {
		digest += hash
	}
	return append(slices.Clone(n.kept), platform.Fact{Name: "more-notes", Value: fmt.Sprintf("%d,%016x", len(n.rest), digest)})
}

// fitNote returns text that a file can hold, and that differs wherever s does.
func fitNote(s string) string {
	if !utf8.ValidString(s) {
		s = strconv.Quote(s)
	}
	if len(s) <= boxfile.MaxNoteBytes {
		return s
	}
	tail := fmt.Sprintf("...%d,%016x", len(s), xxh3.HashString(s))
	return strings.ToValidUTF8(s[:boxfile.MaxNoteBytes-len(tail)], "") + tail
}
