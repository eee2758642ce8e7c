// Package step implements both ends of the step protocol, with which a
// checker holds two scenarios at the tick where they part and asks for their
// state. docs/formats.md specifies it.
package step

import (
	"bufio"
	"io"
	"iter"
	"os"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/fields"
	"github.com/laige-go/laige/internal/hashstream"
	"github.com/laige-go/laige/internal/text"
)

// The protocol's words.
const (
	Variable = "LAIGE_STEP"
	Greeting = "laige-step 1"
	Next     = "next"
	Dump     = "dump"
)

// Requested reports whether a checker has asked this process to step.
func Requested() bool { return os.Getenv(Variable) == "1" }

// A Scenario is a run that a checker can step.
type Scenario interface {
	// Hash returns the hash of the latest tick.
	Hash() uint64

	// Step runs the next tick, or returns io.EOF after the last.
	Step() error

	// Sections yields the state after each step of the latest tick.
	Sections() iter.Seq[fields.Section]
}

// Serve plays the scenario's end of the protocol.
func Serve(s Scenario, commands io.Reader, out *bufio.Writer) error {
	lines := text.NewLines(commands, 64)
	out.WriteString(Greeting + "\n")
	for tick := uint64(0); ; tick++ {
		out.Write(hashstream.AppendLine(out.AvailableBuffer(), tick, s.Hash()))
		if err := out.Flush(); err != nil {
			return err
		}
		command, err := lines.Next()
		switch {
		case err == io.EOF:
			return nil
		case string(command) == Dump:
			return writeDump(out, s.Sections())
		case string(command) != Next:
			return fault.Malformed.Errorf("%s is set, so stdin must say %q or %q, not %s", Variable, Next, Dump, text.Quote(command))
		}
		err = s.Step()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func writeDump(out *bufio.Writer, sections iter.Seq[fields.Section]) error {
	for section := range sections {
		out.WriteString("step " + section.Label + "\n")
		WriteFields(out, section.Fields)
		if err := out.WriteByte('\n'); err != nil {
			return err
		}
	}
	return out.Flush()
}

// WriteFields writes a "<name> <value>" line for each field. Errors stick in out.
func WriteFields(out *bufio.Writer, list fields.List) {
	for name, value := range list {
		out.WriteString(name)
		out.WriteByte(' ')
		out.WriteString(value)
		if out.WriteByte('\n') != nil {
			return
		}
	}
}
