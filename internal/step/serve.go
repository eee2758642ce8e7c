// Package step implements both ends of the step protocol, with which a
// checker holds two scenarios at the tick where they part and asks for their
// state. docs/formats.md specifies it.
package step

import (
	"bufio"
	"io"
	"os"

	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/fields"
	"github.com/laige-go/laige/internal/hashstream"
	"github.com/laige-go/laige/internal/text"
	"github.com/laige-go/laige/sim"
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

// Serve plays the scenario's end for an engine at tick 0. input returns each
// tick's input, and io.EOF after the last.
func Serve(e *sim.Engine, input func() ([]byte, error), commands io.Reader, out *bufio.Writer) error {
	var trace fields.Trace
	trace.Setup(e)
	lines := text.NewLines(commands, 64)
	out.WriteString(Greeting + "\n")
	for w := e.World(); ; {
		out.Write(hashstream.AppendLine(out.AvailableBuffer(), w.Tick(), w.DeepHash()))
		if err := out.Flush(); err != nil {
			return err
		}
		command, err := lines.Next()
		switch {
		case err == io.EOF:
			return nil
		case string(command) == Dump:
			return writeDump(out, &trace)
		case string(command) != Next:
			return fault.Malformed.Errorf("%s is set, so stdin must say %q or %q, not %s", Variable, Next, Dump, text.Quote(command))
		}
		frame, err := input()
		if err == io.EOF {
			return nil
		} else if err == nil {
			err = trace.Step(e, frame)
		}
		if err != nil {
			return err
		}
	}
}

func writeDump(out *bufio.Writer, trace *fields.Trace) error {
	for section := range trace.Sections() {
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
