package boxfile_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/source"
	"github.com/laige-go/laige/internal/state/fields"
)

// The file takes one box apart for people, and this holds it to the reader.
func TestTheTinyBox(t *testing.T) {
	listing, err := os.ReadFile("testdata/tiny.txt")
	if err != nil {
		t.Fatal(err)
	}
	var content []byte
	for _, line := range regexp.MustCompile(`(?m)^(?:[0-9a-f]{2,} )+`).FindAllString(string(listing), -1) {
		data, err := hex.DecodeString(strings.ReplaceAll(line, " ", ""))
		if err != nil {
			t.Fatal(err)
		}
		content = append(content, data...)
	}
	file := boxfile.Format.PackContent(content)
	box, err := boxfile.Check(bytes.NewReader(file), int64(len(file)), boxfile.UntrustedLimits)
	if err != nil {
		t.Fatal(err)
	}
	for entry := range box.Match.Parts[0].Entries {
		state, err := source.StateAt(box, entry.Tick)
		if err != nil {
			t.Fatal(err)
		}
		want := []string{"5", "7"}[entry.Tick]
		if got := maps.Collect(fields.Printed(state.Fields()))["n"]; got != want || state.Checksum() != entry.Checksum {
			t.Errorf("tick %d has n=%s, and the checksum %x", entry.Tick, got, binary.LittleEndian.AppendUint64(nil, state.Checksum()))
		}
	}
	if box.Match.Parts[0].Last != 1 {
		t.Errorf("got %+v", box.Match)
	}
}
