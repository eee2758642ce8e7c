package hashstream

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/laige-go/laige/internal/base/fault"
	"github.com/laige-go/laige/internal/base/text"
)

func readAll(r *Reader) (hashes []uint64, err error) {
	for {
		hash, err := r.Next()
		if err == io.EOF {
			return hashes, nil
		} else if err != nil {
			return hashes, err
		}
		hashes = append(hashes, hash)
	}
}

func live(r io.Reader) *Reader { return NewLive(text.NewLines(r, MaxLine)) }

const zero, one = "0 00000000000000ab", "1 ffffffffffffffff"

var cases = []struct {
	stream      string
	live, saved string // the error, if any
}{
	{zero + "\n" + one + "\n", "", ""},
	{zero + "\r\n" + one + "\r", "", ""},
	{"\ufeff" + zero + "\n" + one, "malformed line 1", ""},
	{zero + "\n" + strings.ToUpper(one), "malformed line 2", ""},
	{zero + " \n" + one, "malformed line 1", ""},
	{zero + "\n" + one + "\n\r\n\n", "malformed line 3", ""},
	{zero + "\n\n" + one, "malformed line 2", "a blank line may only come at the end"},
	{zero + "\r" + one + "\r", "malformed line 1", "bare carriage return"},
	{zero + "\n0" + one, "malformed line 2", "malformed line 2"},
	{zero + "\n+" + one, "malformed line 2", "malformed line 2"},
	{zero + "0", "malformed line 1", "malformed line 1"},
	{zero[:17], "malformed line 1", "malformed line 1"},
	{zero + "\n" + zero, "tick sequence violation at line 2", "tick sequence violation at line 2"},
	{strings.Repeat("0", 64), "want", "want"},
	{strings.Repeat("0", 65), "unbounded", "unbounded"},
	{zero + strings.Repeat("\n", 2000), "malformed line 2", "a blank line"},
}

func TestReaders(t *testing.T) {
	for _, c := range cases {
		for r, want := range map[*Reader]string{live(strings.NewReader(c.stream)): c.live, NewSaved(strings.NewReader(c.stream)): c.saved} {
			hashes, err := readAll(r)
			if (want == "" && (err != nil || !slices.Equal(hashes, []uint64{0xab, 1<<64 - 1}))) || (want != "" && (err == nil || !strings.Contains(err.Error(), want))) {
				t.Errorf("%.50q, saved=%t: got %x and %v, want %q", c.stream, r.saved, hashes, err, want)
			}
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, c := range cases {
		f.Add([]byte(c.stream))
	}
	f.Add([]byte("\xff\xfe0\x00 \x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		strict, errStrict := readAll(live(bytes.NewReader(data)))
		slow, errSlow := readAll(live(iotest.OneByteReader(bytes.NewReader(data))))
		saved, errSaved := readAll(NewSaved(bytes.NewReader(data)))
		for _, err := range []error{errStrict, errSaved} {
			if err != nil && !errors.Is(err, fault.Malformed) {
				t.Fatalf("a refusal without its code: %v", err)
			}
		}
		if !slices.Equal(strict, slow) || (errStrict == nil) != (errSlow == nil) {
			t.Fatalf("the size of the reads matters: %v, %v", errStrict, errSlow)
		}
		if errStrict != nil {
			return
		}
		var again []byte
		for tick, hash := range strict {
			again = AppendLine(again, uint64(tick), hash)
		}
		plain := bytes.TrimSpace(bytes.ReplaceAll(data, []byte("\r"), nil))
		if !bytes.Equal(bytes.TrimSpace(again), plain) || errSaved != nil || !slices.Equal(saved, strict) {
			t.Fatalf("an accepted stream does not come back: %q (%v)", again, errSaved)
		}
	})
}

func TestTapeSpills(t *testing.T) {
	var tape Tape
	defer tape.Close()
	const n = 200_000
	for tick := range uint64(n) {
		if err := tape.Append(tick * tick); err != nil {
			t.Fatal(err)
		}
	}
	for i := range uint64(2 * n) {
		tick := i
		if i >= n { // then jump about
			tick = i / 100 * 7919 % n
		}
		if got, err := tape.At(tick); got != tick*tick || err != nil || tape.Len() != n {
			t.Fatalf("At(%d) = %d, %v", tick, got, err)
		}
	}
}
