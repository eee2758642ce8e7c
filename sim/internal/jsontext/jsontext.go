// Package jsontext reads the JSON of a value that has a text form, without linking
// package json.
package jsontext

import (
	"encoding"
	"strconv"
	"strings"
)

// Unmarshal gives a value the text of a JSON string or number.
//
// It leaves the value alone for null, as package json does, and for {}, which
// games have stored for these types with releases that gave them no JSON form.
func Unmarshal(data []byte, value encoding.TextUnmarshaler) error {
	text := strings.Join(strings.Fields(string(data)), "")
	if text == "null" || text == "{}" {
		return nil
	}
	// No text of ours needs an escape that JSON has and Go lacks.
	if unquoted, err := strconv.Unquote(string(data)); err == nil {
		text = unquoted
	}
	return value.UnmarshalText([]byte(text))
}
