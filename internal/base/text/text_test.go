package text

import (
	"io"
	"strings"
	"testing"
)

func TestOnlyAMarkChoosesTheEncoding(t *testing.T) {
	for file, want := range map[string]string{
		"a\u00e9":                       "a\u00e9",
		"\ufeffa":                       "a",
		"\xff\xfea\x00\x3d\xd8\x00\xde": "a\U0001F600",
		"\xfe\xff\x00a":                 "a",
		// These stay as they are, and their readers refuse them.
		"a\x00b\x00":    "a\x00b\x00",
		"\ufeff\ufeffa": "\ufeffa",
		"a\xe9":         "a\xe9",
	} {
		if got, err := io.ReadAll(NewReader(strings.NewReader(file))); string(got) != want || err != nil {
			t.Errorf("%q: got %q and %v, want %q", file, got, err, want)
		}
	}
}
