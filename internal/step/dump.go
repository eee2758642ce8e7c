package step

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/laige-go/laige/internal/fields"
	"github.com/laige-go/laige/internal/text"
)

// Limits on a dump, so that an endless one is refused.
const (
	MaxLine     = 4096
	maxSections = 1024
	maxFields   = 1 << 24 // in one section
)

// ErrNoDump reports a scenario that exited without answering [Dump].
var ErrNoDump = errors.New(`it did not answer "dump"`)

// A DumpReader parses the answer to [Dump] as it arrives.
type DumpReader struct {
	Lines *text.Lines
	Err   error // check it after using Sections
}

// Sections yields each section. Use up its fields before taking the next.
func (r *DumpReader) Sections(yield func(fields.Section) bool) {
	for n := 0; r.Err == nil; n++ {
		line, err := r.Lines.Next()
		label, ok := bytes.CutPrefix(line, []byte("step "))
		switch {
		case err == io.EOF && n > 0:
			return
		case err == io.EOF:
			r.Err = ErrNoDump
		case err != nil:
			r.Err = err
		case !ok || len(label) == 0:
			r.Err = fmt.Errorf(`want "step <label>", got %s`, text.Quote(line))
		case n == maxSections:
			r.Err = fmt.Errorf("the dump has over %d sections", maxSections)
		case !yield(fields.Section{Label: string(label), Fields: r.fields}):
			return
		}
	}
}

func (r *DumpReader) fields(yield func(name, value string) bool) {
	for n := 0; r.Err == nil; n++ {
		line, err := r.Lines.Next()
		name, value, _ := bytes.Cut(line, []byte(" "))
		switch {
		case err == io.EOF:
			r.Err = errors.New("the dump ends inside a section; end each with an empty line")
		case err != nil:
			r.Err = err
		case len(line) == 0:
			return
		case len(name) == 0 || len(value) == 0:
			r.Err = fmt.Errorf(`want "<name> <value>", got %s`, text.Quote(line))
		case n == maxFields:
			r.Err = fmt.Errorf("a section has over %d fields", maxFields)
		case !yield(string(name), string(value)):
			return
		}
	}
}
