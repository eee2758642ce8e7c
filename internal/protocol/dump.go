package protocol

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"strings"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/base/platform"
	"github.com/laige-go/laige/internal/base/safefile"
	"github.com/laige-go/laige/internal/base/text"
	"github.com/laige-go/laige/internal/history/boxfile"
	"github.com/laige-go/laige/internal/history/journal"
	"github.com/laige-go/laige/internal/state/fields"
)

// Limits on a dump, so that an endless one is refused.
const (
	MaxLine     = 4096
	maxSections = 1024
	maxFields   = 1 << 24 // in one section
	maxJournal  = 4 << 30 // bytes

	// maxNames is how many names of a section are watched for repeats.
	maxNames = 1 << 20
)

// ErrNoDump reports a scenario that exited without answering [Dump].
var ErrNoDump = errors.New(`it did not answer "dump"`)

// ReadJournal reads the answer to [Dump] in version 3.
func ReadJournal(lines *text.Lines) (journal.Transition, platform.Build, error) {
	var store safefile.SpoolBuffer
	defer store.Close()
	if err := readBase64(&store, lines); err != nil {
		return journal.Transition{}, nil, err
	}
	file, err := boxfile.Check(&store, store.Size(), boxfile.TrustedLimits)
	if err != nil {
		return journal.Transition{}, nil, err
	}
	r, err := file.Read()
	if err != nil {
		return journal.Transition{}, nil, err
	}
	defer r.Close()
	tick, err := r.Next()
	return journal.Transition{State: r.State, Tick: tick}, file.Build, err
}

// readBase64 reads up to an empty line. It returns io.EOF for the line End.
func readBase64(store io.Writer, lines *text.Lines) error {
	var chunk []byte
	for size := int64(0); size < maxJournal; size += int64(len(chunk)) {
		line, err := lines.Next()
		if err == io.EOF {
			return ErrNoDump
		}
		if err != nil || len(line) == 0 {
			return err
		}
		if bytes.HasPrefix(line, []byte(End)) {
			return io.EOF
		}
		chunk, err = base64.StdEncoding.AppendDecode(chunk[:0], line)
		if err != nil {
			return fmt.Errorf("line %d: want base64, got %s", lines.Count, text.Quote(line))
		}
		if _, err := store.Write(chunk); err != nil {
			return err
		}
	}
	return fmt.Errorf("the dump has over %d bytes", int64(maxJournal))
}

// A DumpReader parses the answer to [Dump] in version 1, as it arrives.
type DumpReader struct {
	Lines *text.Lines

	// Err is set while Sections runs, so check it afterwards.
	Err error

	label string

	// fromLaige is set if the first label is one that a Go game starts with.
	// Some names then have a meaning.
	fromLaige bool

	// seen has the hashes of the section's names.
	seen map[uint64]bool
	seed maphash.Seed
}

func (r *DumpReader) failf(format string, args ...any) {
	r.Err = fmt.Errorf("line %d: %s", r.Lines.Count, fmt.Sprintf(format, args...))
}

// Sections yields each section. Use up its fields before taking the next.
func (r *DumpReader) Sections(yield func(fields.Section) bool) {
	r.seen, r.seed = map[uint64]bool{}, maphash.MakeSeed()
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
			r.failf(`want "step <label>", got %s`, text.Quote(line))
		case n == maxSections:
			r.failf("the dump has over %d sections", maxSections)
		default:
			r.label = string(label)
			r.fromLaige = r.fromLaige || (n == 0 && (r.label == explain.StepStart || r.label == explain.StepSetup))
			clear(r.seen)
			if !yield(fields.Section{Step: r.label, Fields: r.fields}) {
				return
			}
		}
	}
}

func (r *DumpReader) fields(yield func(fields.Field) bool) {
	for n := 0; r.Err == nil; n++ {
		line, err := r.Lines.Next()
		name, value, _ := strings.Cut(string(line), " ")
		switch {
		case err == io.EOF:
			r.Err = errors.New("the dump ends inside a section; end each with an empty line")
		case errors.Is(err, text.ErrLongLine):
			r.failf("the line has over %d bytes; split the value over several fields", MaxLine)
		case err != nil:
			r.Err = err
		case len(line) == 0:
			return
		case name == "" || value == "":
			r.failf(`want "<name> <value>", got %s`, text.Quote(line))
		case n == maxFields:
			r.failf("a section has over %d fields", maxFields)
		case r.isRepeated(name):
			r.failf("the name %s comes twice in step %s; give each field its own name, which ends at the first space", text.Quote(name), text.Word(r.label))
		case !yield(fields.Field{Path: fields.ParsePath(name), Value: fields.Value{Kind: fields.Untyped, Text: value}, Role: r.roleOf(name)}):
			return
		}
	}
}

func (r *DumpReader) isRepeated(name string) bool {
	key := maphash.String(r.seed, name)
	isRepeated := r.seen[key]
	if len(r.seen) < maxNames {
		r.seen[key] = true
	}
	return isRepeated
}

// roleOf knows only the names that the protocol, or a Go game, gives a meaning.
func (r *DumpReader) roleOf(name string) fields.Role {
	switch {
	case r.fromLaige && r.label == explain.StepStart && (name == "input" || strings.HasPrefix(name, "input+")):
		return fields.Input
	case r.fromLaige && (strings.HasPrefix(name, "free[") || strings.HasPrefix(name, "archetype[")):
		return fields.Order
	case strings.HasSuffix(name, ".draws") && !(r.fromLaige && strings.HasPrefix(name, "entity[")):
		return fields.Draws
	}
	return fields.Plain
}
