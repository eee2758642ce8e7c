package safefile

import (
	"bytes"
	"io"
	"regexp"

	"github.com/laige-go/laige/internal/base/text"
)

// This file tells our kinds of file apart by how they start, so that no
// output replaces a file of another kind.

// A Kind is a sort of file, named as in a sentence.
type Kind string

// The kinds. A file that is none of ours is Other.
const (
	Other    Kind = ""
	Log      Kind = "a replay log"
	Save     Kind = "a save"
	Box      Kind = "a black box"
	Baseline Kind = "a baseline"
	Page     Kind = "an HTML page"
	Config   Kind = "a config"
	Input    Kind = "an input file"
)

// KindOf returns the kind of the file that r reads.
func KindOf(r io.Reader) Kind {
	head := make([]byte, 4096)
	n, _ := io.ReadFull(r, head) // Whatever could be read decides.
	head = head[:n]
	for magic, kind := range map[string]Kind{text.LogMagic: Log, text.SaveMagic: Save, text.BoxMagic: Box} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return kind
		}
	}
	decoded, _ := io.ReadAll(text.NewReader(bytes.NewReader(head)))
	if len(decoded) == 0 {
		return Other
	}
	for _, candidate := range []struct {
		kind    Kind
		pattern string
	}{
		{Baseline, `\A[ \t]*0 [0-9a-fA-F]{16}\b`},
		{Page, `(?s)\A<!doctype html>.*(Laige|default-src 'none')`},
		{Config, `(?s)\A\s*\{.*"(version|tick_rate_hz|entity_budget|churn_per_frame_budget|seed|determinism)"\s*:`},
		{Input, `\A(\s*#.*\n)*\s*[1-9][0-9]*[ \t]+([0-9a-fA-F]{2})+[ \t\r]*(\n|#|\z)`},
	} {
		if regexp.MustCompile(candidate.pattern).Match(decoded) {
			return candidate.kind
		}
	}
	return Other
}
