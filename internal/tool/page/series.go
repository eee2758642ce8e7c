package page

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/laige-go/laige/internal/text"
)

// A series is the values of one field on one side. film.js reads it:
//
//	entry   the moments since the last entry, doubled, and 1 more for text; then a number or a text
//	number  the value in 65536ths, less where the last two numbers were heading, in zigzag form
//	text    a length and so many bytes; none for a field that does not exist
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
func (s *series) add(moment int, value string) int {
	before := len(s.entries)
	gap := uint64(moment - s.moment)
	s.moment = moment
	if number, ok := asFixed(value); ok {
		s.entries = binary.AppendVarint(binary.AppendUvarint(s.entries, 2*gap), number-s.number-s.slope)
		s.number, s.slope = number, number-s.number
	} else {
		value = text.Printable(value)
		s.entries = append(binary.AppendUvarint(binary.AppendUvarint(s.entries, 2*gap+1), uint64(len(value))), value...)
	}
	return len(s.entries) - before
}

// asFixed returns a value in 65536ths, if that prints as the very same text.
func asFixed(value string) (int64, bool) {
	f, err := strconv.ParseFloat(value, 64)
	if err != nil || !(math.Abs(f) < 1<<32) || f*65536 != math.Trunc(f*65536) || value == "-0" {
		return 0, false
	}
	exact := strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(f, 'f', 16, 64), "0"), ".")
	return int64(f * 65536), exact == value
}
