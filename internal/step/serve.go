// Package step implements both ends of the step protocol, with which a
// checker holds two scenarios at the tick where they part and asks for their
// state. docs/formats.md specifies it.
//
// It builds on the mechanisms journal, fields, hashstream, spool and text. It
// does not import sim, because the checker's end must not.
package step

import (
	"bufio"
	"encoding/base64"
	"io"
	"iter"
	"os"
	"slices"
	"strconv"

	"github.com/laige-go/laige/explain"
	"github.com/laige-go/laige/internal/fault"
	"github.com/laige-go/laige/internal/fields"
	"github.com/laige-go/laige/internal/hashstream"
	"github.com/laige-go/laige/internal/journal"
	"github.com/laige-go/laige/internal/platform"
	"github.com/laige-go/laige/internal/text"
	"github.com/laige-go/laige/internal/tracing"
)

// The protocol's words.
const (
	// Variable is "1" for a scenario that is to step. Released programs take no
	// other value, so a checker offers version 2 in Offer.
	Variable = "LAIGE_STEP"
	Offer    = "LAIGE_STEP_MAX"

	// Greeting1 starts version 1, in which a dump is text.
	Greeting1 = "laige-step 1"
	// Greeting2 starts version 2, which sends checksums, and a journal as its dump.
	Greeting2 = "laige-step 2"

	Next = "next"
	Dump = "dump"
)

// Requested reports whether a checker has asked this process to step.
func Requested() bool { return os.Getenv(Variable) == "1" }

// A World is a *sim.World.
type World interface {
	journal.Holder
	DeepHash() uint64
}

// Serve plays the scenario's end of the protocol. The function advance runs the
// world's next tick, or returns io.EOF after the last.
func Serve(w World, advance func() error, commands io.Reader, stdout io.Writer) error {
	var j journal.Journal
	j.Follow(w)
	defer j.Stop()
	greeting, hash, dump := Greeting1, w.DeepHash, writeText
	if offer, _ := strconv.Atoi(os.Getenv(Offer)); offer >= 2 {
		greeting, hash, dump = Greeting2, j.Checksum, writeJournal
	}
	lines, out := text.NewLines(commands, 64), bufio.NewWriter(stdout)
	out.WriteString(greeting + "\n")
	for tick := uint64(0); ; tick++ {
		out.Write(hashstream.AppendLine(out.AvailableBuffer(), tick, hash()))
		if err := out.Flush(); err != nil {
			return err
		}
		command, err := lines.Next()
		switch {
		case err == io.EOF:
			return nil
		case string(command) == Dump:
			tracing.Tell(tick, tracing.Dump)
			dump(out, j.Rewound())
			return out.Flush()
		case string(command) != Next:
			return fault.Malformed.Errorf("%s is set, so stdin must say %q or %q, not %s", Variable, Next, Dump, text.Quote(command))
		}
		err = advance()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func writeText(out *bufio.Writer, run journal.Run) {
	sections := run.Sections()
	if !run.Tick.Ran {
		sections = slices.Values([]fields.Section{{Label: explain.StepSetup, Fields: run.State.Fields()}})
	}
	for section := range sections {
		out.WriteString("step " + section.Label + "\n")
		WriteFields(out, fields.Pairs(section.Fields))
		if out.WriteByte('\n') != nil {
			return
		}
	}
}

// writeJournal sends the tick as a black box would hold it. It is in lines of
// base64, because a launcher may pass only text.
func writeJournal(out *bufio.Writer, run journal.Run) {
	file := journal.Pack(journal.Header{Build: platform.Here()}, run.State, [][]byte{run.Tick.AppendRecord(nil)})
	for chunk := range slices.Chunk(file, base64.StdEncoding.DecodedLen(MaxLine)) {
		out.WriteString(base64.StdEncoding.EncodeToString(chunk) + "\n")
	}
	out.WriteByte('\n')
}

// WriteFields writes a "<name> <value>" line for each field. Errors stick in out.
func WriteFields(out *bufio.Writer, list iter.Seq2[string, string]) {
	for name, value := range list {
		out.WriteString(name)
		out.WriteByte(' ')
		out.WriteString(value)
		if out.WriteByte('\n') != nil {
			return
		}
	}
}
