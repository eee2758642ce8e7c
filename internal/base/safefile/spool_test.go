//go:build !js

package safefile

import (
	"errors"
	"io"
	"os"
	"testing"

	"github.com/laige-go/laige/internal/base/fault"
)

// openPiped opens standard input, which it has made a pipe with some content.
func openPiped(t *testing.T, content string, pipeCap int64) (Spooled, error) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	w.WriteString(content)
	w.Close()
	stdin := os.Stdin
	defer func() { os.Stdin = stdin }()
	os.Stdin = r
	return Spool("-", pipeCap)
}

func TestAPipeMayFillItsCapExactly(t *testing.T) {
	in, err := openPiped(t, "12345", 5)
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	if got, err := io.ReadAll(in.Reader()); string(got) != "12345" || err != nil {
		t.Errorf("read %q and %v", got, err)
	}
	if _, err := openPiped(t, "123456", 5); !errors.Is(err, fault.Malformed) {
		t.Errorf("one byte over the cap gave %v", err)
	}
}
