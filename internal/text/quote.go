package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Quote returns the start of s, escaped and in quotes, for an error message.
func Quote[T string | []byte](s T) string {
	const most = 64
	if len(s) > most {
		return strconv.Quote(string(s[:most])) + "..."
	}
	return strconv.Quote(string(s))
}

// IsWord reports whether s can stand bare in a report: it is printable, not
// empty, and has no spaces or quotes.
func IsWord(s string) bool {
	return s != "" && utf8.ValidString(s) && !strings.ContainsFunc(s, func(c rune) bool {
		return c == ' ' || c == '"' || !unicode.IsPrint(c)
	})
}

// Word returns s, quoted unless it is a word.
func Word(s string) string {
	if IsWord(s) {
		return s
	}
	return strconv.Quote(s)
}

// Printable escapes the characters in s that would break a line of a report
// or control a terminal.
func Printable(s string) string {
	var b strings.Builder
	for _, c := range s {
		if unicode.IsGraphic(c) {
			b.WriteRune(c)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(c), "'"))
		}
	}
	return b.String()
}
