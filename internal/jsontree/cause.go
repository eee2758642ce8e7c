package jsontree

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/laige-go/laige/internal/text"
)

// guessCause guesses which habit from another format led to a syntax error,
// given the text before the offending character and the text from it on. The
// first case that fits wins, so the more specific ones come first.
func guessCause(before, rest []byte, syntax error) string {
	c, _ := utf8.DecodeRune(rest)
	trimmed := bytes.TrimSpace(before)
	last, _ := utf8.DecodeLastRune(trimmed)
	touching := len(before) > 0 && !unicode.IsSpace(rune(before[len(before)-1]))
	// Package json tells its syntax errors apart only by their text.
	says := func(phrase string) bool { return strings.Contains(syntax.Error(), phrase) }
	switch {
	case len(trimmed) == 0 && len(rest) == 0:
		return "the file is empty; the least config is {}"
	case len(rest) == 0:
		return "the JSON is cut off; close every brace, bracket and quote"
	case len(trimmed) == 0 && text.Identify(rest) != "":
		return "this is not JSON but " + text.Identify(rest)
	case says("exceeded max depth"):
		return tooDeep
	case says("escape"):
		return `a backslash in a string must be doubled; in paths, use / or \\`
	case says("in string literal"):
		return "a string holds a line break or control character; close the quote or escape it"
	case c == '/' || c == '#':
		return "JSON has no comments; remove this one"
	case (c == '}' || c == ']') && last == ',':
		return fmt.Sprintf("trailing comma before %q; remove it", c)
	case strings.ContainsRune("'‘’“”„", c):
		return fmt.Sprintf(`JSON needs straight double quotes ("), not %c`, c)
	case c > unicode.MaxASCII && !unicode.IsLetter(c) || unicode.IsControl(c):
		return fmt.Sprintf("stray character %U; remove it, or type a plain space", c)
	case says("after top-level value"):
		return "there is more text after the JSON value; a config is one object in braces"
	case bytes.HasPrefix(rest, []byte("NaN")), bytes.HasPrefix(rest, []byte("Inf")):
		return "JSON has no NaN or Infinity; give a finite number"
	case (c == 'x' || c == 'X') && last == '0':
		return "JSON has no hex numbers; write it in decimal"
	case touching && unicode.IsDigit(last) && (c == '_' || unicode.IsDigit(c)),
		touching && last == ',' && unicode.IsDigit(c):
		return "write numbers without separators or leading zeros, and with a point for decimals"
	case says("object key string"):
		return "a key needs double quotes"
	case c == '"' && (says("after object key:value") || says("after array element")):
		return "a comma is missing before this"
	case len(trimmed) == 0:
		return "this is not JSON; a config is one object in braces"
	case says("looking for beginning of value") && unicode.IsLetter(c), says("in literal"):
		return "a string needs double quotes, and true, false and null are lower case"
	}
	return syntax.Error()
}
