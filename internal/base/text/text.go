// Package text reads text files as people save them, and makes what they hold
// safe to quote in a message.
package text

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns the text in r as UTF-8. It drops a byte order mark, and
// decodes the UTF-16 that Windows PowerShell writes after one.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
