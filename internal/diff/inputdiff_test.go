package diff

import (
	"errors"
	"io"
	"reflect"
	"testing"
)

// recording has a tick for each letter, and fails at a "!".
func recording(start uint64, letters string) Recording {
	return Recording{Start: start, Inputs: func(yield func([]byte, error) bool) {
		for _, letter := range []byte(letters) {
			if letter == '!' {
				yield(nil, io.ErrUnexpectedEOF)
				return
			}
			if !yield([]byte{letter}, nil) {
				return
			}
		}
	}}
}

func TestFirst(t *testing.T) {
	for name, c := range map[string]struct {
		a, b Recording
		want *InputDifference
		err  error
	}{
		"equal":                  {a: recording(0, "abc"), b: recording(0, "abc")},
		"one is longer":          {a: recording(0, "abc"), b: recording(0, "abcd")},
		"a joiner agrees":        {a: recording(0, "abcd"), b: recording(2, "cd")},
		"no tick in common":      {a: recording(5, "x"), b: recording(0, "ab")},
		"the first of two":       {a: recording(0, "abc"), b: recording(0, "axy"), want: &InputDifference{2, []byte("b"), []byte("x")}},
		"a joiner differs":       {a: recording(2, "cx"), b: recording(0, "abcd"), want: &InputDifference{4, []byte("x"), []byte("d")}},
		"an error before a join": {a: recording(0, "!"), b: recording(2, "c"), err: io.ErrUnexpectedEOF},
	} {
		if got, err := FirstInputDifference(c.a, c.b); !reflect.DeepEqual(got, c.want) || !errors.Is(err, c.err) {
			t.Errorf("%s: got %v and %v, want %v and %v", name, got, err, c.want, c.err)
		}
	}
}
