package packed

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/base/fault"
)

var format = Format{Name: "sample", Magic: "SMPL"}

func open(data []byte) (*Reader, error) {
	file, err := format.Check(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	return file.Open(), nil
}

func sample(sections ...Section) []byte {
	return format.Pack(func(w *Writer) {
		w.Int(300)
		w.Bool(true)
		w.Uint64(1 << 60)
		w.Names([]string{"a", "bc"})
	}, sections...)
}

func TestReadingUndoesWriting(t *testing.T) {
	for version, sections := range map[byte][]Section{1: {{Number: 1}}, 2: {{Number: 1}, {Number: 200, Data: []byte("new")}}} {
		data := sample(sections...)
		r, err := open(data)
		if err != nil {
			t.Fatal(err)
		}
		found := r.Sections()
		got := fmt.Sprint(r.Int("n", 300), r.Bool("b"), r.Uint64(), r.Names("names", 2), r.End())
		if got != "300 true 1152921504606846976 [a bc] <nil>" || data[4] != version || len(found) != int(version)-1 {
			t.Errorf("version %d gives %s and %v", data[4], got, found)
		}
		r.Close()
	}
}

func TestAnyDamageIsRefused(t *testing.T) {
	data := sample()
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 4
		for _, damaged := range [][]byte{flipped, data[:i], append(data[:len(data):len(data)], data[i])} {
			if _, err := open(damaged); !errors.Is(err, fault.Malformed) {
				t.Errorf("%x gives %v", damaged, err)
			}
		}
	}
}

func TestBadContentIsRefused(t *testing.T) {
	for want, content := range map[string]string{
		"section 1 comes after section 2":   "\x02\x00\x01\x00",
		"the length of a section is":        "\x01\xff\xff\xff\xff\x07",
		"the number of names is 3, over":    "\x00\x03",
		"it ends too soon":                  "\x00\x01\x05ab",
		`the name "a\x1b" is not one print`: "\x00\x01\x02a\x1b",
		"there is more after the end":       "\x00\x00!",
	} {
		r, _ := open(format.PackContent([]byte(content)))
		r.Sections()
		r.Names("names", 2)
		if err := r.End(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", content, err, want)
		}
		r.Close()
	}
}
