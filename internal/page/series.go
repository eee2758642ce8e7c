package page

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/state/fields"
)

// A series is the values of one field on one side. film.js reads it:
//
//	entry   the moments since the last entry, doubled, and 1 more for text; then a number or a text
//	number  the value in 65536ths, less where the last two numbers were heading, in zigzag form
//	text    a length and the bytes; none for a field that does not exist
//
// All are varints. A unit at a steady speed thus gives zeros, which compress to almost nothing.
type series struct {
	// initial is the value before the first entry.
	initial string
	entries []byte

	moment        int
	number, slope int64
}

// add appends a value, and returns how many bytes that took.
func (s *series) add(moment int, value fields.Value) int {
	before := len(s.entries)
	gap := uint64(moment - s.moment)
	s.moment = moment
	if number, ok := asFixed(value); ok {
		s.entries = binary.AppendVarint(binary.AppendUvarint(s.entries, 2*gap), number-s.number-s.slope)
		s.number, s.slope = number, number-s.number
	} else {
		printed := text.Printable(value.String())
		s.entries = append(binary.AppendUvarint(binary.AppendUvarint(s.entries, 2*gap+1), uint64(len(printed))), printed...)
	}
	return len(s.entries) - before
}

// asFixed returns a value in 65536ths, if that prints as the very same text.
func asFixed(value fields.Value) (int64, bool) {
	f, ok := value.Number()
	if !ok || !(math.Abs(f) < 1<<32) || f*65536 != math.Trunc(f*65536) || (f == 0 && math.Signbit(f)) {
		return 0, false
	}
	if value.Kind == fields.Int || value.Kind == fields.Uint {
		return int64(f * 65536), true
	}
	// A float prints with the fewest digits that identify it, and the page prints them all.
	exact := strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(f, 'f', 16, 64), "0"), ".")
	return int64(f * 65536), exact == value.String()
}
