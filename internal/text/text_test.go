package text

import (
	"io"
	"strings"
	"testing"
)

func TestUTF16NeedsWholeCharacters(t *testing.T) {
	const start = "\xff\xfea\x00"
	for _, c := range []struct {
		name, file, want string
		err              error
	}{
		{"a surrogate pair", start + "\x3d\xd8\x00\xde", "a\U0001F600", nil},
		{"a replacement character", start + "\xfd\xff", "a\ufffd", nil},
		{"a first half at the end", start + "\x3d\xd8", "a", errBrokenUTF16},
		{"a first half before a letter", start + "\x3d\xd8b\x00", "a", errBrokenUTF16},
		{"a second half alone", start + "\x00\xdeb\x00", "a", errBrokenUTF16},
		{"an odd byte", start + "b", "a", errBrokenUTF16},
	} {
		got, err := io.ReadAll(NewReader(strings.NewReader(c.file)))
		if string(got) != c.want || err != c.err {
			t.Errorf("%s: got %q and %v, want %q and %v", c.name, got, err, c.want, c.err)
		}
	}
}
